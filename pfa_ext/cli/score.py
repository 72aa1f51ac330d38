"""`pfa-ext score`: how likely and how strange each sequence is, and where it went wrong."""

from __future__ import annotations

import math
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from pfa_ext.cli.inputs import ModelFile, load_distribution, read_to_judge
from pfa_ext.cli.options import Data, read_data, reads_data
from pfa_ext.cli.output import remark, write_csv
from pfa_ext.core.errors import ArgumentError, require_threshold
from pfa_ext.core.printable import counted

if TYPE_CHECKING:
    from pfa_ext.core.sample import Sample
    from pfa_ext.grammar import Grammar

_COLUMNS = ["id", "log_probability", "anomaly_score", "position", "symbol"]


@reads_data
def command(
    model: ModelFile,
    data: Data,
    normal: Annotated[
        Path | None,
        typer.Option(help="Normal sequences that the model has not seen, to set the threshold."),
    ] = None,
    false_alarm_rate: Annotated[
        float | None, typer.Option(help="The share of normal sequences to flag.  [default: 0.01]")
    ] = None,
    threshold: Annotated[float | None, typer.Option(help="Flag the scores above this.")] = None,
    only_flagged: Annotated[
        bool, typer.Option("--only-flagged", help="Print the flagged sequences alone.")
    ] = False,
    **reading: Any,
) -> None:
    """Print CSV: each sequence's log probability, anomaly score and most surprising step.

    Positions count from 0. With --normal or --threshold, a last column says which are flagged.
    """
    from pfa_ext.formats.kinds import kind_of_model
    from pfa_ext.passive.anomalies import calibrated_threshold

    if normal is not None and threshold is not None:
        raise ArgumentError("--normal sets the threshold; give either that or --threshold")
    if normal is None and (false_alarm_rate is not None or (only_flagged and threshold is None)):
        raise ArgumentError("flagging needs a threshold; give --normal with normal sequences")
    if threshold is not None:
        require_threshold(threshold)
    scorer = load_distribution(model)
    is_grammar = kind_of_model(scorer) == "grammar"
    rows_of = _grammar_rows if is_grammar else _automaton_rows
    if normal is not None:
        scores = [row[2] for row in rows_of(scorer, read_data(normal, like=scorer, **reading))]
        threshold = calibrated_threshold(
            scores, 0.01 if false_alarm_rate is None else false_alarm_rate
        )
    header = [*_COLUMNS, "reason" if is_grammar else "expected"]
    sample = read_to_judge(scorer, data, **reading)
    if new := [symbol for symbol in sample.alphabet if symbol not in scorer.alphabet.index]:
        remark(f"the model has never seen {counted(len(new), 'symbol')}, such as {new[0]!r}")
    rows = list(rows_of(scorer, sample))
    if threshold is None:
        write_csv(header, rows)
        return
    judged = [(*row, row[2] > threshold) for row in rows]
    write_csv([*header, "flagged"], (row for row in judged if row[-1] or not only_flagged))
    flagged = sum(row[-1] for row in judged)
    remark(f"flagged {flagged:,} of {len(rows):,} sequences, with scores above {threshold:.6g}")


def _automaton_rows(model: Any, sample: Sample) -> Iterator[tuple[Any, ...]]:
    from pfa_ext.passive.anomalies import automaton_steps, findings

    is_learned = hasattr(model, "anomalies")
    found = (
        model.anomalies(sample) if is_learned else findings(sample, automaton_steps(model, sample))
    )
    for *numbers, symbol, expected in found:
        options = "; ".join(f"{outcome} {chance:.0%}" for outcome, chance in expected.items())
        yield *numbers, str(symbol), options


def _grammar_rows(grammar: Grammar, sample: Sample) -> Iterator[tuple[Any, ...]]:
    """A grammar has no steps, so its anomaly score is the mean surprise of a symbol."""
    logs = grammar.log_probabilities(sample).tolist()
    for name, word, log in zip(sample.ids, sample, logs, strict=True):
        reason = grammar.why_not(word) if log == -math.inf else ""
        yield name, log, -log / (len(word) + 1), "", "", reason
