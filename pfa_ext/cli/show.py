"""`pfa-ext show`: a saved model as text."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Any

import typer

from pfa_ext.cli.inputs import ModelFile
from pfa_ext.cli.output import plain, print_fields, print_table, remark
from pfa_ext.core.errors import require_count

if TYPE_CHECKING:
    from pfa_ext.automaton.weighted import WeightedDFA
    from pfa_ext.grammar import Grammar
    from pfa_ext.passive.model import LearnedModel


def command(
    model: ModelFile,
    limit: Annotated[
        int, typer.Option(help="The most transitions or rules to list; 0 lists all.")
    ] = 200,
) -> None:
    """Print a model's size, and its transitions or rules."""
    from pfa_ext.formats import load
    from pfa_ext.formats.kinds import kind_of_model

    shown = slice(require_count("--limit", limit) or None)
    loaded = load(model, on_note=remark)
    kind = kind_of_model(loaded)
    if kind == "grammar":
        print_fields(_grammar_fields(loaded))
        rows: list[Any] = str(loaded).splitlines()
        print("", *map(plain, rows[shown]), sep="\n")
    else:
        is_learned = kind == "learned-model"
        print_fields(learned_fields(loaded) if is_learned else _automaton_fields(loaded))
        header, rows = _counted_rows(loaded) if is_learned else _weighted_rows(loaded)
        print()
        print_table(header, rows[shown])
    if limit and len(rows) > limit:
        remark(f"left out {len(rows) - limit:,} lines; --limit 0 lists all")


def learned_fields(model: LearnedModel) -> dict[str, object]:
    """Return what a reader first asks of a learned model."""
    return {
        "method": model.method,
        "sequences": model.sequences,
        **_sizes(model.automaton),
        "free energy": f"{model.free_energy:.1f}",
    }


def _sizes(automaton: WeightedDFA) -> dict[str, object]:
    table = automaton.table
    transitions = sum(map(len, table.rows))
    return {"symbols": len(table.alphabet), "states": len(table), "transitions": transitions}


def _automaton_fields(automaton: WeightedDFA) -> dict[str, object]:
    return {
        "kind": type(automaton).__name__,
        "weights": automaton.table.kind.name.lower(),
        **_sizes(automaton),
        "initial state": automaton.initial_state,
    }


def _grammar_fields(grammar: Grammar) -> dict[str, object]:
    return {
        "kind": "Grammar",
        "start": grammar.start,
        "nonterminals": len(grammar.nonterminals),
        "terminals": len(grammar.terminals),
        "rules": len(grammar.rules),
        "termination probability": f"{grammar.termination_probability():.12g}",
    }


def _counted_rows(model: LearnedModel) -> tuple[list[str], list[Any]]:
    transitions, rows = model.automaton.transitions, []
    for state, row in model.counts.items():
        total = sum(row.values())
        for symbol, count in sorted(row.items(), key=lambda item: -item[1]):
            target = transitions[state].get(symbol, "")
            rows.append((state, symbol, target, f"{count / total:.4g}", count))
    return ["state", "symbol", "to", "probability", "count"], rows


def _weighted_rows(automaton: WeightedDFA) -> tuple[list[str], list[Any]]:
    from pfa_ext.core.alphabet import END
    from pfa_ext.core.weights import brief

    table, rows = automaton.table, []
    for name, row, final in zip(table.names, table.rows, table.finals, strict=True):
        for code, (target, weight) in row.items():
            rows.append((name, table.alphabet.symbols[code], table.names[target], brief(weight)))
        if final:
            rows.append((name, END, "", brief(final)))
    return ["state", "symbol", "to", "weight"], rows
