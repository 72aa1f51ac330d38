"""The account of a table's rows: each is an event, or is left out for a reason that is told."""

from __future__ import annotations

import re

import numpy as np

from pfa_ext.core.arrays import Flags, Ints
from pfa_ext.core.printable import counted
from pfa_ext.formats.samples.columns import NO_HEADER, key
from pfa_ext.formats.samples.labels import Labels
from pfa_ext.formats.samples.reading import LENIENT, Reading, option
from pfa_ext.formats.samples.table import FILE, Table

_STROKES = "-=_+:─ "
_RULE = re.compile(f"[{_STROKES}]{{2,}}")
_FIGURE = re.compile(r"[\d.,]+( \w+s)?")
_TOTAL = re.compile(r"(?i)\b((sub)?totals?|sum|count)\b")
_DIGITS, _WORDS = re.compile(r"\d+"), re.compile(r"[^\W\d]+")
_LONGEST_FOOTER, _LOOK_BACK = 10, 200


class Rows:
    """The rows that are still in use."""

    def __init__(self, table: Table, reading: Reading) -> None:
        self.table, self.reading = table, reading
        self.is_used = np.ones(len(table.frame), bool)
        self.ends_come_first = False  # in a lifecycle, which shows that the file runs backward

    def leave_out(self, flags: Flags, noun: str, why: str = "", is_loss: bool = True) -> None:
        """Stop using some rows, and say so."""
        if count := int(np.count_nonzero(flags & self.is_used)):
            self.reading.note(f"left out {counted(count, noun)}{why}", is_loss=is_loss)
            self.is_used &= ~flags

    def refuse(self, flags: Flags, message: str) -> None:
        """Raise an error at the first of these rows that is in use."""
        if (flags & self.is_used).any():
            raise self.table.error((flags & self.is_used).argmax(), message)

    def require(self, field: str, is_empty: Flags, mend: str = "") -> None:
        """Refuse, or leave out, the events that lack a field."""
        if not self.reading.lenient:
            hint = " (pandas takes the text NA for missing, unless keep_default_na=False)"
            self.refuse(
                is_empty,
                f"the event has no {field}; fill it in, or pass {mend}{LENIENT} to leave out such "
                f"events{hint * (self.table.origins == ['row'])}",
            )
        self.leave_out(is_empty, "event", f" with no {field}")

    def keep_events(self, cases: Labels, activities: Labels, case: str, activity: str) -> None:
        """Pass over what stands around the events: empty rows, headers, rules and footers."""
        is_empty = activities.codes < 0
        if is_empty.any():
            cells = self.table.frame[is_empty].drop(columns=FILE, errors="ignore")
            texts = cells.astype("string").fillna("").map(lambda text: text.strip(_STROKES + "|"))
            is_empty[is_empty.copy()] = (texts.map(str.strip) == "").all(axis=1)
        self.leave_out(is_empty, "empty row", is_loss=False)
        is_header = activities.where(lambda name: key(str(name)) == key(activity))
        if case:
            is_header = cases.where(lambda name: key(name) == key(case), among=is_header)
        self.leave_out(is_header, "repeated header", is_loss=False)
        is_rule = activities.where(lambda name: _RULE.fullmatch(str(name)), empty=bool(case))
        is_rule = cases.where(_RULE.fullmatch, among=is_rule) if case else is_rule
        self.leave_out(is_rule, "rule", is_loss=False)
        is_figure = activities.where(lambda name: _FIGURE.fullmatch(str(name)), empty=True)
        if 2 * np.count_nonzero(is_figure) > len(is_figure) + 1:  # the activities are codes
            is_figure = (activities.codes < 0) | cases.where(_TOTAL.match, among=is_figure)
        self.leave_out(self._footer(cases, activities, is_figure), "row", " as a footer")
        if self.reading.footer != 0:
            self.leave_out(cases.where(_TOTAL.search, among=is_figure), "row", " of totals")
        if case in cases.values:
            is_name = cases.codes == cases.values.index(case)
            self.refuse(is_name, f"{case!r} is both a column's name and a case; {NO_HEADER}")

    def _footer(self, cases: Labels, activities: Labels, is_figure: Flags) -> Flags:
        """Flag the last rows of each file that are like no row above, in their id or activity."""
        is_footer, uses = np.zeros_like(self.is_used), np.bincount(activities.codes + 1)
        used = np.flatnonzero(self.is_used)
        for rows in np.split(used, np.flatnonzero(np.diff(self.table.files[used])) + 1):
            size = self.reading.footer
            if size is None:
                size = _odd_rows(cases, activities, uses, rows)
                if size and not is_figure[rows[-size:]].all():
                    raise self.table.error(
                        rows[-size],
                        f"this may be a footer or an event; pass {option('footer', size)} to leave "
                        f"out the rows from here on, or {option('footer', 0)} to read them",
                    )
            is_footer[rows[max(0, len(rows) - size) :]] = True
        return is_footer


def _odd_rows(cases: Labels, activities: Labels, uses: Ints, rows: Ints) -> int:
    """Count the last rows that hold no event, or a lone activity with an id of an unknown form."""
    last = rows[-_LOOK_BACK:]
    ids = [cases.values[code] if code >= 0 else "" for code in cases.codes[last]]
    forms = [_DIGITS.sub("0", _WORDS.sub("a", name)) for name in ids]

    def is_odd(at: int, size: int) -> bool:
        code = activities.codes[last[at]]
        if code >= 0 and (uses[code + 1] > 1 or not ids[at]):
            return False
        is_new = forms[at] not in forms[:-size] and ids.count(ids[at]) == 1
        is_total = code >= 0 and _TOTAL.fullmatch(str(activities.values[code])) is not None
        return is_new or (is_total and ids[at] != ids[at - 1]) or not ids[at]

    sizes = range(min(_LONGEST_FOOTER, len(rows) - 1), 0, -1)
    return next((n for n in sizes if all(is_odd(at, n) for at in range(-n, 0))), 0)
