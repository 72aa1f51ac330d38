"""From events, each with a case, an activity and perhaps a time, to one word a case."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pfa_ext.core.arrays import Ints, offsets_of
from pfa_ext.core.errors import ArgumentError, FormatError
from pfa_ext.core.timestamps import STAMP_WIDTH, Place, Stamps, shown, time_keys


class Labels(NamedTuple):
    """A column as its different values, in order of first appearance, and a code for each row."""

    codes: Ints
    values: list[Any]

    @classmethod
    def of(cls, column: Any) -> Labels:
        """Number the values of a column. A missing one gets -1."""
        codes, values = pd.factorize(column)
        return cls(codes, values.tolist())


class Traces(NamedTuple):
    """The arguments of `Sample.from_codes`."""

    symbols: list[Any]
    codes: Ints
    offsets: Ints
    ids: list[Any]


def traces(
    frame: pd.DataFrame, case: str, activity: str, time: str | None, day_first: bool | None
) -> Traces:
    """Return the word of each case in a frame, in order of the case's first row."""
    if not isinstance(frame, pd.DataFrame):
        raise ArgumentError(
            f"events come in a pandas DataFrame, not a {type(frame).__name__}; "
            "use read_sample for a file"
        )

    def place(row: int) -> str:
        return f"row {frame.index[row]}"

    def column(name: str) -> pd.Series[Any]:
        if list(frame.columns).count(name) != 1:
            raise ArgumentError(f"{name!r} must name one of the columns {list(frame.columns)}")
        missing = (frame[name].isna() | frame[name].isin([""])).to_numpy()
        if missing.any():
            raise FormatError(
                f"{place(int(missing.argmax()))} has no {name!r}; fill or drop such rows "
                "(pandas reads the text NA as missing, unless keep_default_na=False)"
            )
        return frame[name]

    cases, activities = Labels.of(column(case)), Labels.of(column(activity))
    times = None if time is None else _comparable(column(time))
    return grouped(cases, activities, times, place, day_first)


def _comparable(times: pd.Series[Any]) -> NDArray[Any]:
    """Return a frame's times as numbers, or as text to be read as a file's is."""
    if times.dtype.kind in "Mm":
        return times.to_numpy(f"{times.dtype.kind}8[{times.dt.unit}]").view(np.int64)
    if times.dtype.kind in "iuf":
        return times.to_numpy()
    return as_stamps(map(str, times.tolist()))


def as_stamps(texts: Iterable[str]) -> Stamps:
    """Return written times as the array that `grouped` takes."""
    return np.array([text.encode(errors="replace") for text in texts], f"S{STAMP_WIDTH}")


def grouped(
    cases: Labels,
    activities: Labels,
    times: NDArray[Any] | None,
    place: Place,
    day_first: bool | None,
) -> Traces:
    """Gather each case's activities in time order. Ties keep their order; no event is no symbol."""
    order = _sorted_by(cases.codes, np.arange(len(cases.codes)))
    if times is not None and len(times):
        readings = time_keys(times, place, day_first) if times.dtype.kind == "S" else [times]
        order, *others = (_in_time(cases.codes, keys, order) for keys in readings)
        for other in others:
            if (other != order).any():
                raise _ambiguous(times, int(order[(other != order).argmax()]), place)
    offsets = offsets_of(np.bincount(cases.codes, minlength=len(cases.values)))
    return Traces(activities.values, activities.codes[order], offsets, cases.values)


def _sorted_by(labels: Ints, rows: Ints) -> Ints:
    """Sort rows by label, stably: sorting packed integers is several times faster than argsort."""
    packed = labels[rows] << 32 | np.arange(len(rows))
    packed.sort()
    return rows.take(packed & (2**32 - 1))


def _in_time(cases: Ints, keys: NDArray[Any], file_order: Ints) -> Ints:
    case, key = cases[file_order], keys[file_order]
    if ((key[:-1] <= key[1:]) | (case[:-1] != case[1:])).all():
        return file_order
    ranks = np.unique(keys, return_inverse=True)[1]
    return _sorted_by(cases, _sorted_by(ranks, np.arange(len(keys))))


def _ambiguous(stamps: Stamps, row: int, place: Place) -> FormatError:
    return FormatError(
        f"{place(row)}: in {shown(stamps, row)} the day or the month may come first, and the order "
        "of events depends on it; pass day_first=True (--day-first) or day_first=False "
        "(--month-first), or write dates like 2024-01-31"
    )
