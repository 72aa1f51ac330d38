"""A file's format, from its ending or else from its first lines."""

from __future__ import annotations

import re

from pfa_ext.core.errors import FormatError
from pfa_ext.core.files import PathLike
from pfa_ext.formats.samples import abbadingo
from pfa_ext.formats.samples.columns import DELIMITERS, MAX_TITLE_LINES, is_header, is_spaced
from pfa_ext.formats.samples.reading import Reading, option
from pfa_ext.formats.text import file_name

ENDINGS = {
    "lines": (),
    "csv": (".csv",),
    "tsv": (".tsv", ".tab"),
    "xlsx": (".xlsx", ".xlsm"),
    "parquet": (".parquet", ".pq"),
    "jsonl": (".jsonl", ".ndjson"),
    "xes": (".xes",),
    "fasta": (".fa", ".fasta", ".fna", ".faa", ".fas"),
    "dbn": (".dbn",),
    "fastq": (".fastq", ".fq"),
    "stockholm": (".sto", ".stk", ".stockholm"),
    "abbadingo": (".abbadingo",),
    "pautomac": (".pautomac", ".pautomac.train", ".pautomac.test"),
    "trees": (".trees", ".mrg", ".ptb", ".prd"),
}
_NOT_SAMPLES = (".json", ".att", ".sdfa", ".pcfg", ".lt", ".xls")
_SIGNATURES = {
    "xes": rb"(\xef\xbb\xbf)?\s*<(\?xml|log[\s>])",
    "parquet": rb"PAR1\x15",
    "xlsx": rb"PK\x03\x04",
}
_STARTS = {
    "xes": r"<\?xml",
    "jsonl": r'\{\s*"[^"]*"\s*:',
    "stockholm": r"# STOCKHOLM",
    "fastq": r"@.*\n[A-Za-z.]+\n\+",
    "dbn": r"#Name:|>.*\n[A-Za-z]+\n[.(]+[][(){}<>.A-Za-z]*\s",
    "fasta": r"(;.*\n\s*)*>.*\n\s*[A-Za-z*.-]+[ \t]*(\n|$)",
    "trees": r"(\(\s*)?\((\w[^\s()]*\s*|[A-Z][^()]*)\(\w[^\s()]*\s",
}
_DELIMITER = f"[{DELIMITERS}]"
_STAMP = re.compile(r"\d{4}-\d\d-\d\d|\d\d?[./]\d\d?[./]\d{4}|\d:\d\d:\d\d")


def format_by_name(path: PathLike) -> str | None:
    """Return the format that a file's ending names, if it names one."""
    name = file_name(path)
    if name.endswith(_NOT_SAMPLES):
        raise FormatError(
            f"by its ending {path} is not a file of sequences; give lines of text, CSV, XES or "
            f"FASTA, or name the format, as in {option('format', 'lines')}"
        )
    return next((format for format, endings in ENDINGS.items() if name.endswith(endings)), None)


def format_by_signature(data: bytes) -> str | None:
    """Return the format that the first bytes show, before any text is decoded."""
    return next((name for name, start in _SIGNATURES.items() if re.match(start, data)), None)


def format_by_content(text: str, reading: Reading) -> str:
    """Return the format of a text. Lines that look like a table with no header are a question."""
    head = text[: 2**20].lstrip()
    if found := next((name for name, start in _STARTS.items() if re.match(start, head)), None):
        return found
    lines = [line for line in head.split("\n", MAX_TITLE_LINES)[:MAX_TITLE_LINES] if line.strip()]
    options = ("case", "activity", "time", "columns")
    is_told = any(getattr(reading, name) and name not in reading.recalled for name in options)
    is_told = is_told or (len(lines) > 1 and not reading.symbols and is_spaced(lines[0], reading))
    if is_told or any(is_header(re.split(_DELIMITER, line[:4096]), reading) for line in lines):
        return "csv"
    if found := abbadingo.detect(text, reading):
        return found
    is_settled = reading.delimiter or (reading.symbols and "symbols" not in reading.recalled)
    return "csv" if len(lines) > 1 and not is_settled and _is_table(lines) else "lines"


def _is_table(lines: list[str]) -> bool:
    """Tell rows that each hold a time, or as many cells of which the first is an id that recurs."""
    if all(map(_STAMP.search, lines[1:])):
        return True
    marks = _DELIMITER if re.search(_DELIMITER, lines[0]) else " +"
    rows = [re.split(marks, line.strip()) for line in lines]
    ids, rest = [row[0] for row in rows], {cell for row in rows for cell in row[1:]}
    is_keyed = len(set(ids)) < len(ids) and all(re.search(r"\d", name) for name in ids[1:])
    has_names = any(cell.replace(" ", "").isalpha() for cell in rest)
    return len(set(map(len, rows))) == 1 and is_keyed and has_names and rest.isdisjoint(ids)
