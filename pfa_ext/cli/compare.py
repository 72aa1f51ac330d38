"""`pfa-ext compare`: the distances and divergences between two models or sets of data."""

from __future__ import annotations

import json
import math
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from pfa_ext.cli import options
from pfa_ext.cli.output import print_table, remark
from pfa_ext.cli.targets import require_targets
from pfa_ext.core.errors import ArgumentError

if TYPE_CHECKING:
    from pfa_ext.automaton.distance import Distance

_EXACT_STATES = 40  # two such automata can have 1,600 pairs of states, an exact solve of seconds

Side = Annotated[Path, typer.Argument(help="An automaton, a learned model or a file of data.")]


@options.reads_data
def command(
    first: Side,
    second: Side,
    orders: Annotated[
        list[str] | None,
        typer.Option("--order", help="1, 2, 3, ... or inf; repeat it. Default: 1, 2 and inf."),
    ] = None,
    tolerance: Annotated[
        float | None, typer.Option(help="Stop a search once its bounds are this near.")
    ] = None,
    max_steps: Annotated[
        int | None, typer.Option(help="Stop a search after this many prefixes.")
    ] = None,
    exact: Annotated[
        bool, typer.Option("--exact", help="Use fractions, however large the automata.")
    ] = False,
    draw: Annotated[
        Path | None, typer.Option(help="Draw where they differ most: .svg, .png or .pdf.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the results as JSON.")] = False,
    **reading: Any,
) -> None:
    """Measure how far apart two distributions over sequences are.

    Data counts as its frequencies, and a learned model as its automaton, without smoothing.
    """
    from pfa_ext.automaton.distance import MAX_STEPS, distance
    from pfa_ext.automaton.estimation import distribution_tables
    from pfa_ext.automaton.information import kl_divergence
    from pfa_ext.automaton.sdfa import SDFA
    from pfa_ext.formats.models import is_model_file

    require_targets([draw], [first, second])
    wanted = list(map(_order, orders or ("1", "2", "inf")))
    models = {path: _model(path, exact) for path in (first, second) if is_model_file(path)}
    model = next(iter(models.values()), None)
    read = partial(options.read_data, like=model)
    sides = [models[path] if path in models else read(path, **reading) for path in (first, second)]
    a, b = map(SDFA.from_table, distribution_tables(*sides))
    if draw is not None:
        from pfa_ext.drawing import draw as draw_model

        draw_model(a, draw, against=b)
    is_equal = a == b
    sizes = [len(side.table) for side, path in ((a, first), (b, second)) if path in models]
    if not (exact or is_equal) and a.is_exact and b.is_exact and max([0, *sizes]) > _EXACT_STATES:
        remark("computing in floats, since the automata are large; --exact keeps fractions")
        a, b = a.to_float(), b.to_float()
    steps = MAX_STEPS if max_steps is None else max_steps
    found = [distance(a, b, order, tolerance=tolerance, max_steps=steps) for order in wanted]
    divergences = kl_divergence(a, b), kl_divergence(b, a)
    (_print_json if as_json else _print_table)(is_equal, found, divergences)


def _order(text: str) -> float:
    if text.lower() in ("inf", "infinity"):
        return math.inf
    if not (text.isdecimal() and len(text) < 10):
        raise ArgumentError(f"--order is a small whole number or inf, not {text!r}")
    return int(text)


def _model(path: Path, exact: bool) -> Any:
    from pfa_ext.automaton.sdfa import SDFA
    from pfa_ext.formats import load

    model = load(path, exact=exact, on_note=remark)
    if not isinstance(getattr(model, "automaton", model), SDFA):
        raise ArgumentError(
            f"{path} holds a {type(model).__name__}, and compare needs a stochastic automaton; "
            "a weighted one has normalize(), and a grammar has approximate()"
        )
    return model


def _name(order: float) -> str:
    return "d-infinity" if order == math.inf else f"d{order}"


def _print_table(is_equal: bool, found: list[Distance], divergences: tuple[float, float]) -> None:
    rows = [("equal", "yes" if is_equal else "no", "")]
    for each in found:
        detail = [f"exactly {each.formula}"] if each.formula else []
        if each.witness is not None:
            word = each.witness
            detail.append(f"at {word if isinstance(word, str) else list(word)!r}")
        value = str(each) if each.power is None else f"{float(each):.10g}"
        rows.append((_name(each.order), value, ", ".join(detail)))
    names = ("KL(first || second)", "KL(second || first)")
    for name, nats in zip(names, divergences, strict=True):
        reason = "nats" if math.isfinite(nats) else "it has a sequence that the other lacks"
        rows.append((name, f"{nats:.10g}", reason))
    print_table(["measure", "value", "note"], rows)


def _print_json(is_equal: bool, found: list[Distance], divergences: tuple[float, float]) -> None:
    from pfa_ext.core.weights import weight_text

    distances = {
        _name(each.order): {
            "value": float(each),
            "lower": float(each.lower),
            "upper": float(each.upper),
            "power": None if each.power is None else weight_text(each.power),
            "witness": each.witness,
        }
        for each in found
    }
    nats = [value if math.isfinite(value) else "inf" for value in divergences]  # JSON has no inf
    document = {"equal": is_equal, **distances, "kl": nats[0], "kl_reverse": nats[1]}
    print(json.dumps(document, indent=2, default=str))
