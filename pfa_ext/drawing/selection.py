"""Choosing what to show of a large model: the busiest part that hangs together from its start."""

from __future__ import annotations

import heapq
import itertools
import math
from collections.abc import Callable, Hashable, Iterable, Iterator
from numbers import Real
from typing import NamedTuple, TypeVar

from pfa_ext.core.errors import ArgumentError

Item = TypeVar("Item")

DEFAULT_COVERAGE = 0.97


class Budget(NamedTuple):
    """When a picture has enough: at a share of the traffic, or when a page is full."""

    coverage: float
    items: float = math.inf
    nodes: float = math.inf

    @classmethod
    def of(cls, coverage: float | None, is_small: bool, *, items: int, nodes: int) -> Budget:
        """Honour a stated coverage; by default show a small model whole, and a page of others."""
        if coverage is None:
            return cls(1.0) if is_small else cls(DEFAULT_COVERAGE, items, nodes)
        return cls(checked_coverage(coverage))


def checked_coverage(coverage: float) -> float:
    """Refuse a coverage that is not a share."""
    if not isinstance(coverage, Real) or not 0 < coverage <= 1:
        raise ArgumentError(
            f"coverage is a share of the traffic, above 0 and at most 1, not {coverage!r}"
        )
    return coverage


def busiest_first(
    start: Hashable,
    leaving: Callable[[Hashable], Iterable[Item]],
    traffic: Callable[[Item], float],
    targets: Callable[[Item], Iterable[Hashable]],
) -> Iterator[Item]:
    """Yield transitions or rules, always the busiest that leaves a node reached so far.

    Ties go to the one seen first, so a model without traffic is walked breadth first.
    """
    frontier: list[tuple[float, int, Item]] = []
    reached: set[Hashable] = set()
    order = itertools.count()
    arrivals: Iterable[Hashable] = [start]
    while True:
        for node in arrivals:
            if node not in reached:
                reached.add(node)
                for item in leaving(node):
                    heapq.heappush(frontier, (-traffic(item), next(order), item))
        if not frontier:
            return
        item = heapq.heappop(frontier)[2]
        yield item
        arrivals = targets(item)
