"""The ways in which several files may fail to be one log."""

from __future__ import annotations

import re
from pathlib import PurePath

import numpy as np
import pandas as pd

from pfa_ext.core.arrays import Ints
from pfa_ext.formats.samples.reading import FILE_ORDER, LENIENT, option
from pfa_ext.formats.samples.rows import Rows
from pfa_ext.formats.samples.table import FILE, Table

_UNSORTABLE_DATE = re.compile(
    r"(?i)(?<!\d)\d\d?[-_.]\d\d?[-_.]20\d\d"
    r"|(?<![a-z])(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
)


def require_one_numbering(table: Table, cases: Ints, steps: Ints, events: Ints, name: str) -> None:
    """Ask where cases mostly begin anew in another file, as if each file numbered its own."""
    parts = pd.DataFrame({"case": cases, "file": table.files, "step": steps}).iloc[events]
    parts = parts.drop_duplicates(["case", "file"])
    is_later = parts.duplicated("case")
    if is_later.any() and parts.duplicated(["case", "step"]).sum() > 0.5 * is_later.sum():
        raise table.error(
            parts.index[is_later][0],
            f"this id is in another file too; pass {option('case', FILE, name)} if they are "
            f"different cases, or {option('case', name)} if they are one",
        )


def without_overlap(rows: Rows, events: Ints) -> Ints:
    """Refuse, or leave out, the timed rows that an earlier file has too."""
    frame = rows.table.frame
    cells = frame if FILE in (rows.reading.case or ()) else frame.drop(columns=FILE)
    keys = pd.Series(pd.util.hash_pandas_object(cells.astype(str), index=False).to_numpy())
    is_copy = rows.table.files > pd.Series(rows.table.files).groupby(keys).transform("min")
    if not rows.reading.lenient:
        message = f"an earlier file has this row too; pass {LENIENT} to read such rows once"
        rows.refuse(np.asarray(is_copy), message)
    rows.leave_out(np.asarray(is_copy), "row", " that an earlier file has too")
    return events[rows.is_used[events]]


def require_names_in_order(table: Table, cases: Ints, events: Ints) -> None:
    """Ask where only the files order a case, and their names hold dates that do not sort."""
    spans = (np.diff(cases[events]) == 0) & (np.diff(table.files[events]) != 0)
    if spans.any() and all(_UNSORTABLE_DATE.search(PurePath(n).name) for n in table.origins):
        raise table.error(
            events[spans.argmax() + 1],
            "this case spans files, and has no times; list the files from the oldest to the "
            f"newest, and pass {FILE_ORDER}",
        )
