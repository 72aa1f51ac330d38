"""PRISM's language, which Storm reads too: an SDFA as a Markov chain with exact probabilities."""

from __future__ import annotations

import re

from pfa_ext.automaton.table import Table
from pfa_ext.core.weights import Weight, weight_text
from pfa_ext.formats.exchange import exact_distribution
from pfa_ext.formats.notes import Tell


def render(table: Table, tell: Tell) -> str:
    """Return a chain whose variables are the state and the number of the symbol last read."""
    table = exact_distribution(table, tell)
    end, symbols = len(table), table.alphabet.symbols
    lines = [
        "dtmc",
        "",
        "module sdfa",
        f"  state : [0..{end}] init {table.initial};",
        f"  symbol : [0..{max(len(symbols), 1)}] init 0;",
    ]
    for state, (row, final) in enumerate(zip(table.rows, table.finals, strict=True)):
        steps = [(weight, target, symbol + 1) for symbol, (target, weight) in row.items()]
        steps += [(final, end, 0)] if final else []
        updates = (f"{_number(w)} : (state'={to}) & (symbol'={a})" for w, to, a in steps)
        lines.append(f"  [] state={state} -> {' + '.join(updates)};")
    lines += [f"  [] state={end} -> true;", "endmodule", "", f'label "stopped" = state={end};']
    # A symbol appears only in a comment, escaped, since a label has to be an identifier.
    lines += [f'label "read_{n}" = symbol={n}; // {a!a}' for n, a in enumerate(symbols, 1)]
    lines += ["", 'rewards "length"', "  symbol>0 : 1;", "endrewards", ""]
    return "\n".join(lines)


def _number(weight: Weight) -> str:
    """Write a fraction. A long integer becomes a real, since PRISM's integers have 32 bits."""
    return re.sub(r"\d{10,}", r"\g<0>.0", weight_text(weight))
