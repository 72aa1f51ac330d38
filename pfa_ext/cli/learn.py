"""`pfa-ext learn`: a model from sequences, with its picture and how well it predicts."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Any

import typer

from pfa_ext.cli.options import Data, read_data, reads_data
from pfa_ext.cli.output import print_fields, remark
from pfa_ext.cli.targets import require_targets

_TRAINING_SHARE = 0.8
_LEAST_TO_HOLD_OUT = 5


@reads_data
def command(
    data: Data,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Save the model; .json holds all of it.")
    ] = None,
    draw: Annotated[Path | None, typer.Option(help="Draw it: .svg, .png or .pdf.")] = None,
    method: Annotated[str, typer.Option(help="bayes, alergia, mdi, ngram or blend.")] = "bayes",
    max_states: Annotated[int | None, typer.Option(help="At most this many states.")] = None,
    alpha: Annotated[float | None, typer.Option(help="The threshold of alergia or mdi.")] = None,
    order: Annotated[int | None, typer.Option(help="The n of ngram or blend.")] = None,
    held_out: Annotated[
        bool, typer.Option(help="Learn again on 80% of the sequences, to score the rest.")
    ] = True,
    **reading: Any,
) -> None:
    """Learn a stochastic automaton from all the sequences in a file."""
    from pfa_ext.cli.show import learned_fields
    from pfa_ext.drawing import draw as draw_model
    from pfa_ext.drawing.render import format_of
    from pfa_ext.formats.models import format_to_save, save
    from pfa_ext.passive.learn import learn

    require_targets([output, draw], data)
    if output is not None:
        format_to_save("learned-model", output)
    if draw is not None:
        format_of(draw)
    sample = read_data(data, **reading)
    options: dict[str, Any] = {"max_states": max_states, "alpha": alpha, "order": order}
    model = learn(sample, method, **options)  # type: ignore[arg-type]
    if output is not None:
        save(model, output, on_note=remark)
    if draw is not None:
        draw_model(model, draw)
    fields = learned_fields(model)
    if held_out and len(sample) >= _LEAST_TO_HOLD_OUT:
        training, rest = sample.split(_TRAINING_SHARE, seed=0)
        bits = learn(training, method, **options).bits_per_symbol(rest)  # type: ignore[arg-type]
        fields["held-out bits a symbol"] = f"{bits:.4f}"
    print_fields(fields)
