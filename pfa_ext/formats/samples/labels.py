"""A column of names as its different values, and a code for each row."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pfa_ext.core.alphabet import normalized
from pfa_ext.core.arrays import Flags, Ints


class Labels(NamedTuple):
    """Values in order of first appearance. The code of an empty cell is -1."""

    codes: Ints
    values: list[Any]

    @classmethod
    def of(cls, column: pd.Series[Any], as_text: bool = True) -> Labels:
        """Number a column's values, taking those that are written alike for one."""
        try:
            codes, values = column.factorize()
        except (TypeError, NotImplementedError):  # lists or records, as JSON has them
            codes, values = column.map(str, na_action="ignore").factorize()
        if values.dtype.kind in "iu":
            return cls(codes, list(map(str, values.tolist())) if as_text else values.tolist())
        written = values.tolist()
        names = [
            normalized(value).strip() or None if isinstance(value, str) else _name(value, as_text)
            for value in written
        ]
        return cls(codes, names) if names == written else cls(codes, names).merged()

    def merged(self) -> Labels:
        """Give equal values one code, and `None` the code -1."""
        codes, values = pd.factorize(np.fromiter(self.values, object))
        return Labels(np.append(codes, -1)[self.codes], values.tolist())

    def where(
        self, test: Callable[[Any], object], empty: bool = False, among: Flags | None = None
    ) -> Flags:
        """Flag the rows whose value passes a test, which only the rows `among` need take."""
        passes = np.append(np.zeros(len(self.values), bool), empty)
        codes = range(len(self.values)) if among is None else set(self.codes[among].tolist()) - {-1}
        passes[[code for code in codes if test(self.values[code])]] = True
        return passes[self.codes] if among is None else passes[self.codes] & among

    def joined(self, other: Labels) -> Labels:
        """Write `a+b` for the rows where both have a value, as XES classifiers do."""
        width = len(other.values) + 1
        codes, pairs = pd.factorize(self.codes * width + other.codes + 1)
        firsts, seconds = [*self.values, None], [None, *other.values]
        parts = [(firsts[pair // width], seconds[pair % width]) for pair in pairs.tolist()]
        return Labels(codes, [a if None in (a, b) else f"{a}+{b}" for a, b in parts]).merged()


def _name(value: Any, as_text: bool) -> Any:
    """Write a value as a file has it. A float too long to be exact shows that, as in 4.5E+12."""
    if not as_text:
        return value
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if not (isinstance(value, float) and value.is_integer()):
        return str(value)
    is_rounded = abs(value) >= 1e15 or (abs(value) >= 1e11 and float(f"{value:.5E}") == value)
    return np.format_float_scientific(value).upper() if is_rounded else str(int(value))
