"""The shape of grammar that the chart kernels read: lexical, binary and acyclic unary rules."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from pfa_ext.core.arrays import Codes
from pfa_ext.core.errors import ArgumentError
from pfa_ext.core.indices import MAX_CODES, checked_indices


@dataclass(frozen=True, eq=False)
class ChartRules:
    """Rules over the symbols `0 .. size - 1`, none of which derives the empty word.

    Weights and counts travel beside it as one vector: lexical rules, then binary, then unary.
    """

    size: int
    start: int
    lexical: Codes
    """Rows of (parent, terminal)."""
    binary: Codes
    """Rows of (parent, left, right)."""
    unary: Codes
    """Rows of (parent, child). Every rule of a child comes before any rule that uses the child."""

    def __post_init__(self) -> None:
        for name, width in (("lexical", 2), ("binary", 3), ("unary", 2)):
            rows = checked_indices(f"{name} rules", getattr(self, name), MAX_CODES, dtype=np.int32)
            if rows.shape[1:] != (width,):
                raise ArgumentError(f"{name} rules are rows of {width}, not of shape {rows.shape}")
            object.__setattr__(self, name, rows)
        for symbols in (self.start, self.lexical[:, 0], self.binary, self.unary):
            checked_indices("the symbols of the rules", symbols, min(self.size, MAX_CODES))

    def __reduce__(self) -> tuple[Any, ...]:
        return ChartRules, (self.size, self.start, self.lexical, self.binary, self.unary)

    def __len__(self) -> int:
        return len(self.lexical) + len(self.binary) + len(self.unary)
