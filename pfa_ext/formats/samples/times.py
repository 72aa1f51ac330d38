"""A column of times as keys that sort in time order, for each way in which it can be read.

pandas does the parsing. Left to guess, it reads 01/02 and 13/02 in different ways and knows neither
`1/31/24` nor `2:05 PM`, so it is always given a format, spelled out from an example.
"""

from __future__ import annotations

import contextlib
import re
from datetime import datetime
from functools import reduce
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pfa_ext.core.errors import ArgumentError

Keys: TypeAlias = NDArray[Any]
"""Datetimes or numbers, with NaT or NaN where a cell is empty or cannot be read."""
Readings: TypeAlias = dict[str, Keys]
"""Keys by the `time_format` that gives them."""

NUMBER, UNIX, NATIVE = "number", "unix", "native"
GLANCE = 100
"""How many values, evenly spread, show what a column holds."""

_MONTHS = "january february march april june july august september october november december"
_DIRECTIVES = [  # applied in turn to an example, they leave its format
    (r"(mon|tues|wednes|thurs|fri|satur|sun)day", "%A"),
    (r"\b(mon|tue|wed|thu|fri|sat|sun)\b", "%a"),
    (_MONTHS.replace(" ", "|"), "%B"),
    (r"jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec", "%b"),
    (r"^(\D*)\d{4}([-/.年] ?)\d\d?([-/.月] ?)\d\d?", r"\1%Y\2%m\3%d"),
    (r"^(\D*)\d{4}([-/ ]%b[-/ ])\d\d?", r"\1%Y\2%d"),
    (r"^(\s*)\d{8}(?=[-t_ ]\d)", r"\1%Y%m%d"),
    (r"^(\D*)\d\d?([-/.] ?)\d\d?(\2)(?=\d)", r"\1%d\2%m\3"),
    (r"^(\s*)\d\d?([/.])\d\d?(?=\.?(\s|$))", r"\1%d\2%m"),
    (r"^(\D*)\d\d?((st|nd|rd|th|\.)?[-/ ]?%b)", r"\1%d\2"),
    (r"^(\D*%b\.? +)(?<!%d %b )\d\d?\b(?!:)|^(\D*%b\.? )\d\d?(?=st|nd|rd|th)", r"\1\2%d"),
    (r"(%[mb]\W*|%d(st|nd|rd|th)?,? |\s(?=\d{4}\s*$)(?<=[a-z] ))\d{4}", r"\1%Y"),
    (r"(%d.*%[mb]\W*)\d\d\b(?!:)", r"\1%y"),
    (r"(?<=%d[-t_ ])\d\d([-.:]?)\d\d\1\d\d", r"%H\1%M\1%S"),
    (r"(?<=%d[-t_ ])\d{4}", "%H%M"),
    (r"(?<![-+\d])\d\d?([:.h])\d\d", r"%H\1%M"),
    (r"(%M[:.])\d\d", r"\1%S"),
    (r"(%S[:.,])\d+", r"\1%f"),
    (r"(%[MSf]\D*?)([-+]\d\d(:?\d\d)?|z\b(?<![a-z]{2}z))", r"\1%z"),
    (r"(%H(\S*)|\d\d?)(\s?)[ap]m\b", r"%I\2\3%p"),
    (r"(?<=\s)\d{4}(?=\s*$)", "%Y"),
]
_ORDERS = [  # of a date such as 01/02/03: day, month or year first
    (r"^", ""),
    (r"%d(\W*)%m", r"%m\1%d"),
    (r"%d(\W*)%m(\W*)%y", r"%y\1%m\2%d"),
]
_ABBREVIATIONS = re.compile(
    r"(?i)(?<=[ap])\.\s?(?=m\b)|(?<=[ap]\.m)\.|(?<=[ap]\.\sm)\.|(?<=sep)t\b"
)
_SEPARATORS = r"%d(st|nd|rd|th|[Tt])|%Hh|%.|\bat\b|[年月日]"
_NUMERAL = re.compile(r"\s*[-+]?\d+([.,]\d*)?([eE][-+]?\d+)?\s*")
_DIGITS_ONLY = {
    6: ["%d%m%y", "%m%d%y", "%y%m%d"],
    8: ["%d%m%Y", "%m%d%Y", "%Y%m%d"],
    12: ["%Y%m%d%H%M", "%d%m%Y%H%M", "%m%d%Y%H%M", "%d%m%y%H%M%S", "%y%m%d%H%M%S"],
    14: ["%Y%m%d%H%M%S", "%d%m%Y%H%M%S", "%m%d%Y%H%M%S"],
}
_UNIX_SECONDS = 6e8, 2.6e9  # 1989 to 2052
_NAT = np.datetime64("NaT")
_MOST_SPELLINGS = 60


def format_of(example: str) -> str | None:
    """Return the format of a written time, with the day before the month where either may be.

    >>> format_of("1/31/24 2:05 PM"), format_of("31/Jan/2024:14:05:00 +0100"), format_of("Value 1")
    ('%d/%m/%y %I:%M %p', '%d/%b/%Y:%H:%M:%S %z', None)
    """
    format = example[:100].replace("%", "?")
    for field, directive in _DIRECTIVES if len(example) < 100 else ():
        if not any(each in format and each in directive for each in ("%d", "%H", "%Y")):
            format = re.sub(field, directive, format, count=1, flags=re.IGNORECASE)
    is_whole = re.match(r"\s*%", format) and not re.search(r"\d", format)
    return format if is_whole and re.search("%[dHI]", format) else None


def readings(column: pd.Series[Any], day_first: bool | None = None) -> Readings:
    """Return the readings that fit most of a column's values."""
    if column.dtype.kind == "M":
        return {NATIVE: _parsed(column, None)}
    if getattr(column.dtype, "storage", None) == "pyarrow":
        with contextlib.suppress(ValueError):  # Arrow takes plain ISO 8601, many times faster
            for some in (column.iloc[:GLANCE], column):  # it tries every value before it fails
                stamps = some.astype("timestamp[us][pyarrow]")
            return {NATIVE: stamps.to_numpy("M8[us]", na_value=_NAT)}
    if column.dtype.kind == "m":
        return {NUMBER: pd.to_timedelta(column).to_numpy()}
    if column.dtype.kind in "iuf":
        found = _of_numbers(
            column.to_numpy(float, na_value=np.nan) if column.hasnans else np.asarray(column)
        )
    else:
        texts = _texts(column)
        examples = [text for text in texts[:: len(texts) // GLANCE + 1] if re.search(r"\d", text)]
        is_numeric = 2 * sum(bool(_NUMERAL.fullmatch(text)) for text in examples) > len(examples)
        found = _of_numbers(_numbers(texts)) if is_numeric else _of_texts(texts, day_first)
    if day_first is not None:
        found = {form: keys for form, keys in found.items() if _allows(form, day_first)} or found
    gaps = {form: np.isnan(keys).sum() for form, keys in found.items()}
    found = {form: keys for form, keys in found.items() if gaps[form] == min(gaps.values())}
    # Most dates such as 31/01/24 could start with the year too, but would then span decades.
    spans = {form: span(keys) for form, keys in found.items() if form != NUMBER}
    rivals = [size for form, size in spans.items() if not form.lstrip().startswith("%y")]
    return {
        form: keys
        for form, keys in found.items()
        if not (form.lstrip().startswith("%y") and rivals and spans[form] >= min(rivals))
    }


def in_format(columns: list[pd.Series[Any]], format: str) -> Keys:
    """Read columns, joined by spaces, in the user's format. Numbers get leading zeros back."""
    if format == NUMBER:
        return _numbers(_texts(columns[0]))
    parts = format.split(" ") if len(columns) > 1 else [format]
    texts = []
    for column, part in zip(columns, parts + [""] * len(columns), strict=False):
        if column.dtype.kind in "iuf":
            width = f"0{len(datetime(2000, 1, 1).strftime(part))}.{2 * ('.' in part)}f"
            column = column.map(f"{{:{width}}}".format, na_action="ignore")
        texts.append(column)
    try:
        return _parsed(joined(texts), format)
    except (ValueError, re.error) as error:
        raise ArgumentError(f"time_format={format!r} is no format of strptime: {error}") from None


def joined(columns: list[pd.Series[Any]]) -> pd.Series[str]:
    """Return the columns' text, with spaces between."""
    texts = (pd.Series(_texts(column)).str.strip() for column in columns)
    return reduce(lambda left, right: left + " " + right, texts)


def _allows(format: str, day_first: bool) -> bool:
    return re.search(r"%d\W*%m" if day_first else r"(?<!%y.)(?<!%y)%m\W*%d", format) is not None


def span(keys: Keys) -> Any:
    """Return the latest key minus the earliest, passing over gaps."""
    return np.fmax.reduce(keys) - np.fmin.reduce(keys)


def _parsed(values: Any, format: str | None) -> Keys:
    times = pd.to_datetime(values, format=format, errors="coerce", utc=True, cache=False)
    return pd.DatetimeIndex(times).tz_localize(None).to_numpy(copy=True)


def _texts(column: pd.Series[Any]) -> NDArray[np.object_]:
    is_text = isinstance(column.dtype, pd.StringDtype)
    texts = (column if is_text else column.astype(object)).to_numpy(object, na_value="")
    is_text = is_text or pd.api.types.infer_dtype(texts) == "string"
    return texts if is_text else np.array(list(map(str, texts)), object)


def _of_texts(texts: NDArray[np.object_], day_first: bool | None) -> Readings:
    if any(map(_ABBREVIATIONS.search, glance := texts[:: len(texts) // GLANCE + 1])):
        texts = np.array([_ABBREVIATIONS.sub("", text) for text in texts], object)
        glance = texts[:: len(texts) // GLANCE + 1]
    orders = _ORDERS if day_first is None else [_ORDERS[not day_first]]
    gaps = [np.isnan(_spelled(glance, order)[1]).sum() for order in orders]
    found: Readings = {}
    formats: list[str] = []
    for order, count in zip(orders, gaps, strict=True):
        if count == min(gaps) and (not found or any(re.search(order[0], f) for f in formats)):
            formats, keys = _spelled(texts, order)
            telling = max(
                formats, key=lambda form: bool(re.search(order[0] + "|%d.+%m", form)), default=""
            )
            found[re.sub(*order, telling)] = keys
    return found


def _spelled(texts: NDArray[np.object_], order: tuple[str, str]) -> tuple[list[str], Keys]:
    """Parse one spelling after another, each in the format of the first value that is left."""
    keys, formats = np.full(len(texts), "NaT", "M8[us]"), list[str]()
    left = np.arange(len(texts))
    for _ in range(_MOST_SPELLINGS):
        if not len(left):
            break
        format = format_of(texts[left[0]])
        if format and format not in formats and _clock(format) == _clock([*formats, format][0]):
            times = _parsed(
                texts[left] if len(left) < len(texts) else texts, re.sub(*order, format)
            )
            keys = keys.astype(np.result_type(keys, times), copy=False)
            formats, keys[left] = [*formats, format], times
            left = left[np.isnan(times)]
        else:
            left = left[texts[left] != texts[left[0]]]
    return formats, keys


def _clock(format: str) -> tuple[Any, ...]:
    """Return what times must share to be comparable: a date or none, and an offset or one zone."""
    words = re.findall(r"[^\W\d_]+", re.sub(_SEPARATORS, " ", format))
    zone = "UTC" if "%z" in format or words in (["UTC"], ["GMT"]) else words
    return zone, "%d" in format, "%y" in format.lower()


def _numbers(texts: NDArray[np.object_]) -> Keys:
    """Read numbers, with a decimal comma unless each comma may count thousands."""
    written = pd.Series(texts, dtype=object).str.strip()
    if not written[written.str.contains(",")].str.fullmatch(r"[1-9]\d{0,2},\d{3}").all():
        written = written.str.replace(",", ".")
    is_number = np.isfinite(pd.to_numeric(written, errors="coerce").to_numpy(float))
    return written.where(is_number, "nan").to_numpy(str).astype(np.longdouble)  # keeps nanoseconds


def _of_numbers(numbers: Keys) -> Readings:
    """Read Unix times in any mixture of units, and dates that are all digits, such as 310124."""
    is_set = np.isfinite(numbers) & (numbers != 0) & (numbers != -1)  # these stand for no time
    values = numbers[is_set]
    if not len(values) or values.min() < 1:
        return {NUMBER: numbers}
    units = 1000 ** np.searchsorted([1e11, 1e14, 1e17], values)
    seconds = values / units
    if _UNIX_SECONDS[0] < seconds.min() and seconds.max() < _UNIX_SECONDS[1]:
        keys = np.full(len(numbers), "NaT", "M8[ns]")
        keys[is_set] = (values * (10**9 // units)).astype(np.int64).view("M8[ns]")
        return {UNIX: keys}
    width = len(str(int(values.max())))
    formats = _DIGITS_ONLY.get(width + width % 2, []) if not (values % 1).any() else []
    if width <= 2 and (values % 1).any() and np.allclose(values.round(2), values, 0, 1e-9):
        formats = ["%d.%m", "%m.%d"]
    found = {NUMBER: numbers}
    codes, distinct = pd.factorize(numbers[: None if formats else 0].astype(float))
    for format in formats:
        for some in (distinct[:GLANCE], distinct):
            dates = in_format([pd.Series(some)], format)
            years = dates.astype("M8[Y]").astype(int) + 1970
            if not ((years >= 1900) & (years < 2100)).all():
                break
        else:
            found[format] = np.append(dates, _NAT)[codes]
    return found
