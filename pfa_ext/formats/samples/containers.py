"""Excel, Parquet and JSON Lines as tables: one call of pandas each."""

from __future__ import annotations

import io
import json
import re
import zipfile

import pandas as pd

from pfa_ext.core.errors import FormatError, LimitError, PfaError
from pfa_ext.formats.samples.columns import MAX_TITLE_LINES, header_row, is_header
from pfa_ext.formats.samples.reading import Reading, listed, option
from pfa_ext.formats.samples.table import Table
from pfa_ext.formats.text import decode, unpacked_limit


def read(data: bytes, format: str, reading: Reading) -> Table:
    """Return the table in a file."""
    try:
        if format == "xlsx":
            return _workbook(data, reading)
        if format == "parquet":
            frame = Table.of_frame(pd.read_parquet(io.BytesIO(data))).frame
        else:
            records = re.sub(
                r"}(?=\s*\n\s*{)", "},", decode(data, reading.source, reading.encoding)
            )
            frame = pd.json_normalize(json.loads(f"[{records}]"))
    except ImportError:
        raise FormatError(
            f"reading {reading.source} needs pfa-ext's extra 'tables'; in the clone, run: "
            'pip install -e ".[tables]"'
        ) from None
    except (PfaError, MemoryError):
        raise
    except Exception as error:  # each library has errors of its own for a damaged file
        raise FormatError(f"{reading.source} is not {format} ({error}); export it again") from None
    return Table.of(frame.set_axis(range(1, len(frame) + 1)), f"{reading.source}, record")


def _workbook(data: bytes, reading: Reading) -> Table:
    packed = zipfile.ZipFile(io.BytesIO(data)).infolist()
    if sum(member.file_size for member in packed) > unpacked_limit(len(data)):
        raise LimitError(f"{reading.source} unpacks past the limit for its size; save it as CSV")
    sheets = pd.read_excel(io.BytesIO(data), None, header=None, dtype=object, na_filter=False)
    tops = {
        name: [list(map(str, row)) for row in sheet.to_numpy()[:MAX_TITLE_LINES]]
        for name, sheet in sheets.items()
        if sheet.size and reading.sheet in (None, name)
    }
    logs = [name for name, top in tops.items() if any(is_header(row, reading) for row in top)]
    if len(logs or tops) != 1:
        choice = option("sheet", (logs or list(sheets))[0])
        raise FormatError(
            f"{reading.source} has the sheets {listed(sheets)}; choose, as in {choice}"
        )
    [name] = logs or tops
    reading.note(f"sheet: {name!r}")
    if others := [each for each in tops if each != name]:
        reading.note(f"left out the sheets {listed(others)}, with no header", is_loss=True)
    top = -1 if reading.columns else header_row(tops[name], reading)
    frame = sheets[name].set_axis(sheets[name].index + 1).iloc[top + 1 :]
    names = [*(reading.columns or tops[name][top]), *[""] * frame.shape[1]][: frame.shape[1]]
    frame = frame.map(_as_stored).infer_objects()
    return Table.of(frame, f"{reading.source}, row", names)


def _as_stored(cell: object) -> object:
    """Undo pandas' whole numbers past the 15 digits that a spreadsheet keeps."""
    if isinstance(cell, int) and abs(cell) >= 1e15:
        return float(cell)
    return None if cell == "" else cell
