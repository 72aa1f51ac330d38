"""Whether two automata give every word the same weight, and a word where they do not.

This is Hopcroft and Karp's (1971) union-find test, with a ratio on each link: a prefix that
leads to states q and r claims that the suffix weights from q are a fixed multiple of those
from r. It needs neither normalisation nor a finite mass, and takes nearly linear time.
"""

from __future__ import annotations

import math
from dataclasses import replace
from operator import attrgetter
from typing import NamedTuple

from pfa_ext.automaton.mass import normalize, total_mass
from pfa_ext.automaton.reachability import exits, trim, witness
from pfa_ext.automaton.table import Table, aligned
from pfa_ext.core.alphabet import Word
from pfa_ext.core.errors import require_tolerance
from pfa_ext.core.linear import is_infinite
from pfa_ext.core.weights import Kind, Weight, same_weight, simplified


class _Claim(NamedTuple):
    """The suffix weights from `left` are `ratio` times those from `right`."""

    left: int
    right: int
    ratio: Weight
    parent: int  # the claim whose prefix, followed by `symbol`, made this one
    symbol: int


class _Proportions:
    """Classes of states whose suffix weights are claimed to be proportional."""

    def __init__(self, one: Weight) -> None:
        self._one = one
        self._links: dict[int, tuple[int, Weight]] = {}

    def find(self, state: int) -> tuple[int, Weight]:
        """Return the root of a state's class, and the state's weights over the root's."""
        path = []
        while state in self._links:
            path.append(state)
            state = self._links[state][0]
        scale = self._one
        for member in reversed(path):
            scale = _scaled(self._links[member][1], scale, self._one)
            self._links[member] = (state, scale)
        return state, scale

    def join(self, root: int, other_root: int, ratio: Weight) -> None:
        """Record that the weights from one root are `ratio` times those from another."""
        self._links[root] = (other_root, ratio)


def _scaled(value: Weight, numerator: Weight, denominator: Weight) -> Weight:
    return value if numerator == denominator else simplified(value * numerator / denominator)


def counterexample(first: Table, second: Table, tolerance: float = 0.0) -> Word | None:
    """Return a short word whose weights differ by more than a relative tolerance, or `None`."""
    require_tolerance(tolerance)
    if _are_alike(first, second):
        return None
    both, right_start = _side_by_side(first, second, literal=not tolerance)
    codes = _search(both, right_start, tolerance)
    if codes is not None and both.kind is Kind.FLOAT:
        weights = both.weight(codes), both.weight(codes, right_start)
        if all(weights) and same_weight(*weights, tolerance):  # a ratio left the range of floats
            codes = _search(both.converted(Kind.EXACT), right_start, tolerance)
    return None if codes is None else both.alphabet.decode(codes)


def _are_alike(first: Table, second: Table) -> bool:
    """Tell whether two tables agree entry by entry, as copies do."""
    fields = attrgetter("initial", "alphabet", "finals", "rows")
    return bool(fields(first) == fields(second))


def _side_by_side(first: Table, second: Table, *, literal: bool) -> tuple[Table, int]:
    """Put the live parts of two tables in one, and return where the second one starts."""
    kind = max(first.kind, second.kind)
    if literal and kind is Kind.FLOAT:
        kind = Kind.EXACT  # a float is a fraction, and rounding must not decide equality
    first, second = aligned(trim(first.converted(kind)), trim(second.converted(kind)))
    shift = len(first)
    moved = [{a: (to + shift, w) for a, (to, w) in row.items()} for row in second.rows]
    rows, finals = [*first.rows, *moved], [*first.finals, *second.finals]
    return replace(first, rows=rows, finals=finals, names=range(len(rows))), second.initial + shift


def _search(both: Table, right_start: int, tolerance: float) -> list[int] | None:
    one = both.kind.one
    classes = _Proportions(one)
    claims = [_Claim(both.initial, right_start, one, -1, -1)]
    for index, (left, right, ratio, _, _) in enumerate(claims):
        left_root, left_scale = classes.find(left)
        right_root, right_scale = classes.find(right)
        root_ratio = _scaled(ratio, right_scale, left_scale)
        if left_root == right_root:
            if same_weight(root_ratio, one, tolerance):
                continue
            found = _refuted(both, claims, index, tolerance)
            if found is None:  # the cycle is off only by errors that are each within tolerance
                continue
            return found
        classes.join(left_root, right_root, root_ratio)
        if not same_weight(both.finals[left], _scaled(both.finals[right], ratio, one), tolerance):
            return _prefix(claims, index)
        left_row, right_row = both.rows[left], both.rows[right]
        if left_row.keys() != right_row.keys():
            symbol = min(left_row.keys() ^ right_row.keys())
            target, _ = left_row.get(symbol) or right_row[symbol]
            return [*_prefix(claims, index), symbol, *witness(exits(both), target)]
        for symbol, (left_target, left_weight) in left_row.items():
            right_target, right_weight = right_row[symbol]
            next_ratio = _scaled(ratio, right_weight, left_weight)
            claims.append(_Claim(left_target, right_target, next_ratio, index, symbol))
    return None


def _refuted(both: Table, claims: list[_Claim], last: int, tolerance: float) -> list[int] | None:
    """Find the false claim on a cycle whose ratios disagree: any live suffix exposes one."""
    suffix = witness(exits(both), claims[last].left)

    def weight_from(start: int) -> Weight:
        return both.weight(suffix, start)

    for index in range(last, -1, -1):
        left, right, ratio, _, _ = claims[index]
        if not same_weight(weight_from(left), ratio * weight_from(right), tolerance):
            return _prefix(claims, index) + suffix
    return None


def _prefix(claims: list[_Claim], index: int) -> list[int]:
    codes = []
    while index:
        codes.append(claims[index].symbol)
        index = claims[index].parent
    return codes[::-1]


def is_close(first: Table, second: Table, tolerance: float) -> bool:
    """Tell whether the masses, and the chances of each next step after each prefix, are close.

    Where a mass is 0 or infinite there are no such chances, and word weights are compared.
    """
    require_tolerance(tolerance)
    first, second = aligned(first.converted(Kind.FLOAT), second.converted(Kind.FLOAT))
    masses = [total_mass(first), total_mass(second)]
    if not all(masses) or any(map(is_infinite, masses)):
        return counterexample(first, second, tolerance) is None
    return same_weight(masses[0], masses[1], tolerance) and _rows_are_close(
        normalize(first), normalize(second), tolerance
    )


def _rows_are_close(first: Table, second: Table, tolerance: float) -> bool:
    pairs = [(first.initial, second.initial)]
    seen = set(pairs)
    for left, right in pairs:
        if math.fabs(first.finals[left] - second.finals[right]) > tolerance:
            return False
        left_row, right_row = first.rows[left], second.rows[right]
        for symbol in left_row.keys() | right_row.keys():
            left_target, left_weight = left_row.get(symbol, (0, 0.0))
            right_target, right_weight = right_row.get(symbol, (0, 0.0))
            if math.fabs(left_weight - right_weight) > tolerance:
                return False
            if left_weight and right_weight and (left_target, right_target) not in seen:
                seen.add((left_target, right_target))
                pairs.append((left_target, right_target))
    return True
