"""A frame of events, and where each of its rows came from."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from pfa_ext.core.alphabet import normalized
from pfa_ext.core.arrays import Ints
from pfa_ext.core.errors import FormatError, LimitError
from pfa_ext.formats.samples.columns import key
from pfa_ext.formats.samples.reading import Reading

MAX_COLUMNS = 20_000
MAX_PADDING = 10
"""How many cells a table may have for each character, once short rows are filled out."""

FILE = "(file)"
"""The column that numbers the files, where there are several."""

_FEW_CELLS = 10**7
_GLANCE = 100


@dataclass
class Table:
    """Rows of events. A row's place is the origin of its file, and then its label in the index."""

    frame: pd.DataFrame
    origins: list[str]
    files: Ints

    @classmethod
    def of(cls, frame: pd.DataFrame, origin: str, names: Iterable[Any] | None = None) -> Table:
        """Take a frame, with its columns' names as text. A repeated name gets a prime."""
        unique: dict[str, None] = {}
        for name in frame.columns if names is None else names:
            name = normalized(str(name)).strip() or f"column {len(unique) + 1}"
            while name in unique:
                name += "'"
            unique[name] = None
        return cls(frame.set_axis(list(unique), axis=1), [origin], np.zeros(len(frame), np.int64))

    @classmethod
    def of_frame(cls, frame: Any) -> Table:
        """Take the user's own frame, with the named levels of its index as columns."""
        frame = frame if isinstance(frame, pd.DataFrame) else frame.to_pandas()
        if isinstance(frame.index, pd.DatetimeIndex) and frame.index.name is None:
            frame = frame.rename_axis("(index)")
        levels = [name for name in frame.index.names if name is not None and name not in frame]
        return cls.of(frame.reset_index(levels) if levels else frame, "row")

    @classmethod
    def stacked(cls, tables: Sequence[Table]) -> Table:
        """Put the rows of several files below each other."""
        if len(tables) == 1:
            return tables[0]
        tables = [table for table in tables if len(table.frame)] or tables
        files = np.repeat(np.arange(len(tables)), [len(table.frame) for table in tables])
        spellings = {key(name): name for name in tables[0].names}
        spellings = spellings if len(spellings) == len(tables[0].names) else {}
        frames = (
            cls.of(each.frame, "", (spellings.get(key(name), name) for name in each.names)).frame
            for each in tables
        )
        frame = pd.concat(frames)
        frame[FILE] = files + 1
        return cls(frame, [table.origins[0] for table in tables], files)

    @property
    def names(self) -> list[str]:
        """The names of the columns."""
        return list(self.frame.columns)

    @cached_property
    def glance(self) -> dict[str, list[str]]:
        """Each column's different values as text, in the first rows and others evenly spread."""
        size = len(self.frame)
        rows = np.r_[: min(size, _GLANCE), _GLANCE : size : size // _GLANCE | 1]
        cells = self.frame.take(rows).to_numpy(object).T
        texts = ((str(cell).strip() for cell in column[~pd.isna(column)]) for column in cells)
        return dict(
            zip(
                self.names, (list(dict.fromkeys(filter(None, each))) for each in texts), strict=True
            )
        )

    def error(self, row: Any, message: str) -> FormatError:
        """Return the error for a fault in one row."""
        return FormatError(f"{self.origins[self.files[row]]} {self.frame.index[row]}: {message}")


def require_size(rows: int, width: int, characters: int, reading: Reading) -> None:
    """Refuse a wide header over empty rows, which pandas would fill out past all memory."""
    if width > MAX_COLUMNS or rows * width > MAX_PADDING * characters + _FEW_CELLS:
        raise LimitError(
            f"{reading.source} is past the limit of {MAX_PADDING} cells for each character, or of "
            f"{MAX_COLUMNS:,} columns; remove its empty rows and unused columns"
        )
