"""The header of an event table, and the columns that its names or the user's options nominate."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache

from pfa_ext.core.alphabet import normalized
from pfa_ext.core.errors import FormatError
from pfa_ext.formats.samples.reading import Reading, listed, option

MAX_TITLE_LINES = 50
"""How far down the header may be."""

DELIMITERS = "\t;|,"
"""What may part a table's cells, the rarest within a column's name first."""

NO_HEADER = (
    f"if there is no header, name the first columns, as in {option('columns', 'case', 'activity')}"
)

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
    "time": ("timetimestamp eventtimetimestamp",),
    "lifecycle_column": ("lifecycletransition eventlifecycletransition", "lifecycle"),
}


@lru_cache(2**12)
def key(name: str) -> str:
    """Return what counts in a name: its letters and digits, in any case."""
    return re.sub(r"[\W_]", "", normalized(name).casefold())


def _matches(names: Sequence[str], role: str, given: str | None = None) -> list[str]:
    if given in names:
        return [name for name in names if name == given]
    keys = list(map(key, names))
    for tier in _USUAL_NAMES[role] if given is None else (key(given),):
        if found := [name for name, own in zip(names, keys, strict=True) if own in tier.split()]:
            return found
    return []


def is_header(names: Sequence[str], reading: Reading) -> bool:
    """Tell whether a row names both the case and the activity."""
    return _roles_named(names, reading) == 2


def is_spaced(line: str, reading: Reading) -> bool:
    """Tell a header whose few names are parted by spaces alone."""
    is_short = re.fullmatch(r" *([\w:]++ *+){2,6}", line) is not None
    return is_short and reading.case is not False and is_header(line.split(), reading)


def _roles_named(names: Sequence[str], reading: Reading) -> int:
    return sum(
        given is False or any(_matches(names, role, name) for name in [*(given or ()), None])
        for role, given in (("case", reading.case), ("activity", reading.activity))
    )


def header_row(rows: Sequence[Sequence[str]], reading: Reading) -> int:
    """Return the row below the titles: the widest of those that name the case and the activity."""

    filled = [[cell for cell in row if cell.strip()] for row in rows]
    widths = [
        len(cells) + (cells[:1] not in ([], [row[0]]))
        for row, cells in zip(rows, filled, strict=True)
    ]
    ranked = sorted(range(len(rows)), key=lambda row: -widths[row])  # an index has no name
    return next((row for row in ranked if is_header(filled[row], reading)), ranked[0])


def named(names: Sequence[str], role: str, reading: Reading) -> list[str]:
    """Return the columns that an option names. A model's choice yields where they are absent."""
    wanted = getattr(reading, role) or []
    if role in reading.recalled and not any(_matches(names, role, name) for name in wanted):
        return []
    return [_only(names, role, name, reading) for name in wanted]


def usual(names: Sequence[str], role: str) -> list[str]:
    """Return the columns with the most usual name for a role."""
    return _matches(names, role)


def required(names: Sequence[str], role: str, reading: Reading) -> list[str]:
    """Return the columns that an option names, else the one with the usual name."""
    return named(names, role, reading) or [_only(names, role, None, reading)]


def _only(names: Sequence[str], role: str, given: str | None, reading: Reading) -> str:
    found, flag = _matches(names, role, given), f"{role}= (--{role.replace('_', '-')})"
    if len(found) == 1:
        return found[0]
    if found:
        raise FormatError(
            f"{reading.source}: the {role} may be in {listed(found, ' or ')}; choose with {flag}"
        )
    fault = f"no column is named {given!r}" if given else f"no column has a usual {role} name"
    stream = ", or pass case=False (--case none) for one long stream" * (role == "case")
    raise FormatError(
        f"{reading.source}: {fault}; the columns are {listed(names)}; name one with {flag}{stream}"
        + f"; {NO_HEADER}" * (not given and not _roles_named(names, reading))
    )
