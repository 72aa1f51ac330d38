"""Rules from other descriptions: the paper's tensors, an automaton, a treebank."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import count
from typing import Any

import numpy as np

from pfa_ext.automaton.reachability import trim
from pfa_ext.automaton.table import Table
from pfa_ext.core.alphabet import Symbol
from pfa_ext.core.errors import ArgumentError, ModelError
from pfa_ext.core.weights import ROW_TOLERANCE, Weight, WeightLike, as_weight, brief
from pfa_ext.grammar.rule import Rule, Terminal, is_one
from pfa_ext.grammar.tree import Tree


def tensor_rules(
    a: Any, b: Any, branching: WeightLike, terminals: Sequence[Symbol] | None
) -> list[Rule]:
    """Return the rules of N0, N1, ..., which branch by `a[i][j][k]` and emit by `b[i][m]`."""
    pairs, letters = np.array(a, dtype=object), np.array(b, dtype=object)
    size = len(letters) if letters.ndim == 2 else 0
    if not size or pairs.shape not in ((size, size, size), (size, size * size)):
        raise ArgumentError(
            f"a must have shape (K, K, K) and b (K, M), not {pairs.shape} and {letters.shape}"
        )
    symbols = list(range(letters.shape[1]) if terminals is None else terminals)
    if not len(symbols) == len(set(symbols)) == letters.shape[1]:
        raise ArgumentError(f"b has {letters.shape[1]} columns; give as many different terminals")
    chance = as_weight(branching, "branching")
    if not chance < 1:
        raise ArgumentError(f"branching must be a probability below 1, not {brief(chance)}")
    names = [f"N{number}" for number in range(size)]
    bodies = [(left, right) for left in names for right in names]
    rules = []
    for i, parent in enumerate(names):
        for body, weight in zip(bodies, _distribution(pairs[i], f"a[{i}]"), strict=True):
            rules.append(Rule(parent, body, chance * weight))
        for symbol, weight in zip(symbols, _distribution(letters[i], f"b[{i}]"), strict=True):
            rules.append(Rule(parent, (Terminal(symbol),), (1 - chance) * weight))
    return rules


def _distribution(values: Any, place: str) -> list[Weight]:
    weights = [as_weight(value, f"an entry of {place}") for value in values.flat]
    total = sum(weights)
    if not is_one(total, ROW_TOLERANCE if isinstance(total, float) else 0):
        raise ModelError(f"{place} sums to {brief(total)}, not 1; normalise a and b apart")
    return weights


def automaton_rules(table: Table) -> list[Rule]:
    """Return a right-linear rule for each arc and an empty one for each stop, the start's first."""
    table = trim(table)
    names = [f"Q{name}" for name in table.names]
    if len(set(names)) < len(names):
        names = [f"Q{state}" for state in range(len(table))]
    rules = []
    for state in sorted(range(len(table)), key=lambda state: state != table.initial):
        for code, (target, weight) in table.rows[state].items():
            children = (Terminal(table.alphabet.symbols[code]), names[target])
            rules.append(Rule(names[state], children, weight))
        rules.append(Rule(names[state], (), table.finals[state]))
    return rules


def treebank_rules(trees: Iterable[Tree | str]) -> list[Rule]:
    """Return the rules in the trees, weighted by their counts, in an order of their own.

    The start's rules come first. Where the roots differ, a new start chooses among them.
    """
    if isinstance(trees, str | Tree) or not isinstance(trees, Iterable):
        raise ArgumentError("pass a list of trees: [tree] for one, or read_trees(path) for a file")
    counts: Counter[Any] = Counter()
    roots: Counter[str] = Counter()
    for given in trees:
        tree = given if isinstance(given, Tree) else Tree.from_string(str(given))
        roots[tree.label] += 1
        counts.update(rule[:2] for rule in tree.rules())
    if not roots:
        raise ArgumentError("there are no trees to count rules in")
    start = next(iter(roots))
    if len(roots) > 1:
        start = fresh_name("ROOT", {parent for parent, _ in counts})
        counts.update({(start, (root,)): number for root, number in roots.items()})
    rules = [Rule(parent, children, number) for (parent, children), number in counts.items()]
    return sorted(rules, key=lambda r: (r.parent != start, r.parent, -r.weight, r.production))


def fresh_name(stem: str, taken: set[str]) -> str:
    """Return a name that is not taken, the stem itself if possible, and mark it as taken."""
    name = next(n for n in (f"{stem}_{k}" if k else stem for k in count()) if n not in taken)
    taken.add(name)
    return name
