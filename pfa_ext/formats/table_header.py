"""Finding an event table's header, its delimiter, and the column that plays each role."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterator
from typing import NamedTuple

from pfa_ext.core.errors import FormatError, LimitError
from pfa_ext.core.timestamps import is_date
from pfa_ext.formats.reading import Reading

MAX_TITLE_LINES = 50
"""How far down the header may be."""

MAX_COLUMNS = 20_000
"""The widest table."""

_DELIMITERS = ",;\t|"

# Without case, spaces and punctuation. A name in an earlier string wins over those in a later one.
_USUAL_NAMES = {
    "case": (
        "caseconceptname",
        "caseid case caseidentifier casekey casename casenumber caseno casenr",
        "traceid trace processinstanceid instanceid sessionid session sequenceid",
    ),
    "activity": (
        "conceptname eventconceptname",
        "activity activityname activitylabel",
        "event eventname eventtype action task taskname activityid",
    ),
    "time": (
        "timetimestamp eventtimetimestamp timestamp datetime time date ts eventtime eventdate "
        "eventtimestamp completetimestamp completetime completiontime endtimestamp endtime "
        "enddate starttimestamp starttime startdate",
    ),
    "lifecycle": ("lifecycletransition eventlifecycletransition lifecycle",),
}


class Header(NamedTuple):
    """A table's row of column names."""

    line: int
    start: int
    """Where it starts in the text."""
    delimiter: str
    names: list[str]
    first_row: list[str]


class Columns(NamedTuple):
    """The position of each column that is read. A date and a time of day may be two columns."""

    case: int
    activity: int
    time: list[int]
    lifecycle: list[int]


def has_header(text: str, reading: Reading) -> bool:
    """Tell whether some early line names a case and an activity column, or tops one of dates."""
    return any(
        _roles_named(header, reading) == 2 or _tops_dates(header) for header in _candidates(text)
    )


def _tops_dates(header: Header) -> bool:
    names, row = header.names, header.first_row
    is_table = header.line == 1 and 3 <= len(names) == len(row) <= MAX_COLUMNS
    return is_table and any(map(is_date, row)) and not any(map(is_date, names))


def find_header(text: str, reading: Reading) -> Header:
    """Return the first line that names the columns; failing that, the likeliest one."""
    headers = list(_candidates(text))
    if not headers:
        raise FormatError(f"{reading.source} has no header; start it with the columns' names")
    whole = (header for header in headers if _roles_named(header, reading) == 2)
    header = next(whole, None) or max(
        headers, key=lambda h: (len(h.names) > 1, _roles_named(h, reading), len(h.names))
    )
    if len(header.names) > MAX_COLUMNS:
        raise LimitError(f"{reading.source} has more than the limit of {MAX_COLUMNS:,} columns")
    return header


def _candidates(text: str) -> Iterator[Header]:
    lines = text[: 2**20].split("\n", MAX_TITLE_LINES)[:MAX_TITLE_LINES]
    start = 0
    for number, line in enumerate(lines, 1):
        for delimiter in _DELIMITERS if line.strip() else ():
            names, *rows = _rows(lines[number - 1 :], delimiter)
            yield Header(number, start, delimiter, names, rows[0] if rows else [])
        start += len(line) + 1


def _rows(lines: list[str], delimiter: str) -> list[list[str]]:
    """Return the first row, and the next one that is not empty."""
    reader = csv.reader((f"{line}\n" for line in lines), delimiter=delimiter, skipinitialspace=True)
    rows = ([cell.strip() for cell in row] for row in reader)
    try:
        return [next(rows), next(filter(any, rows), [])]
    except csv.Error:
        return [[cell.strip() for cell in lines[0].split(delimiter)]]


def _key(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def _matches(names: list[str], role: str, given: str | None) -> list[int]:
    if given is not None and given in names:
        return [position for position, name in enumerate(names) if name == given]
    keys = list(map(_key, names))
    for tier in _USUAL_NAMES[role] if given is None else (_key(given),):
        wanted = tier.split()
        if found := [position for position, key in enumerate(keys) if key in wanted]:
            return found
    return []


def _roles_named(header: Header, reading: Reading) -> int:
    roles = (("case", reading.case), ("activity", reading.activity))
    return sum(bool(_matches(header.names, role, given)) for role, given in roles)


def find_columns(header: Header, reading: Reading) -> Columns:
    """Return the columns that the user named, else those with the usual names."""
    case = _only(header, "case", reading.case, reading)
    activity = _only(header, "activity", reading.activity, reading)
    columns = Columns(
        case, activity, _time(header, reading), _matches(header.names, "lifecycle", None)[:1]
    )
    if len({case, activity, *columns.time}) < 2 + len(columns.time):
        raise reading.error(header.line, "case, activity and time must be different columns")
    return columns


def _only(header: Header, role: str, given: str | None, reading: Reading) -> int:
    found = _matches(header.names, role, given)
    if len(found) == 1:
        return found[0]
    if found:
        raise _question(header, role, found, reading)
    fault = f"no column is named {given!r}" if given else f"no column has a usual {role} name"
    raise reading.error(
        header.line,
        f"{fault}; the columns are {_listed(header.names)}; name one with {role}= (--{role})",
    )


def _time(header: Header, reading: Reading) -> list[int]:
    if reading.time is False:
        return []
    if reading.time is not None:
        return [_only(header, "time", reading.time, reading)]
    found = _matches(header.names, "time", None) or [
        position for position, name in enumerate(header.names) if "timestamp" in _key(name)
    ]
    cells = enumerate(header.first_row[: len(header.names)])
    dated = [position for position, cell in cells if is_date(cell)]
    pair = sorted(found, key=lambda position: _key(header.names[position]))
    if [_key(header.names[p]) for p in pair] == ["date", "time"] and pair[1] not in dated:
        return pair
    if not set(found) & set(dated) and dated:  # a `time` beside dates may be a duration
        raise _question(header, "time", found + dated, reading)
    if len(found) > 1:
        raise _question(header, "time", found, reading)
    return found


def _question(header: Header, role: str, found: list[int], reading: Reading) -> FormatError:
    names = [header.names[position] for position in found]
    mend = f"choose with {role}= (--{role})" if len(set(names)) == len(names) else "rename one"
    if role == "time":
        mend += ", or keep file order with time=False (--time none)"
    return reading.error(header.line, f"the {role} may be in {_listed(names, ' or ')}; {mend}")


def _listed(names: list[str], joint: str = ", ") -> str:
    return joint.join(repr(name[:60]) for name in names[:100]) + ", ..." * (len(names) > 100)
