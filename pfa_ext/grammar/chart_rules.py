"""The shape of grammar that the chart kernels read: lexical, binary and acyclic unary rules."""

from __future__ import annotations

from dataclasses import dataclass

from pfa_ext.core.arrays import Codes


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

    def __len__(self) -> int:
        return len(self.lexical) + len(self.binary) + len(self.unary)
