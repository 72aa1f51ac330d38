"""Abbadingo and PAutomaC samples: a header `words symbols`, then `[label] length symbol...`."""

from __future__ import annotations

import re
from collections import Counter

import numpy as np

from pfa_ext.core.arrays import offsets_of
from pfa_ext.core.errors import LimitError
from pfa_ext.core.printable import counted
from pfa_ext.core.sample import Sample
from pfa_ext.formats.samples.lines import token_sample
from pfa_ext.formats.samples.reading import LENIENT, Reading, option
from pfa_ext.formats.text import split_lines

MAX_CLAIM = 2**31
"""The most words or symbols that a header may claim."""

_TITLE = r"(?:\s*+[^\s0-9].*\n){0,50}+"
_HEADER = re.compile(rf"{_TITLE}\s*([0-9]+)(?::\S+)?[ \t]+([0-9]+)(?::\S+)?[ \t]*(?:\n|$)")
_PREFIXES = {"pautomac": 1, "abbadingo": 2}  # fields before the symbols; the last is the length
_LINES_TO_TELL = 200


def detect(text: str, reading: Reading) -> str | None:
    """Name the format where there is a header, and most of the first lines state their length."""
    header = _HEADER.match(text)
    if header is None:
        return None
    lines = _body(text[: header.end() + 2**20], header).split("\n")[:_LINES_TO_TELL]
    rows = list(filter(None, map(str.split, lines)))
    fits = {
        name: sum(row[prefix - 1 : prefix] == [str(len(row) - prefix)] for row in rows)
        for name, prefix in _PREFIXES.items()
    }
    is_counted = float(header[1]) == text[header.end(2) :].rstrip().count("\n")
    needed = len(rows) * (0.5 if is_counted else 0.9)  # a log of small numbers fits some by chance
    best = [name for name, fit in fits.items() if fit == max(fits.values()) >= needed > 0]
    if len(best) > 1:
        choices = " or ".join(option("format", name) for name in (*best, "lines"))
        raise reading.error(2, f"the first number may be a label or a length; pass {choices}")
    return best[0] if best else None


def _body(text: str, header: re.Match[str]) -> str:
    """Return the words without FlexFringe's extras: `symbol:attributes/data`."""
    body = text[header.end() :]
    if ":" in text[header.start(1) : header.end()]:
        return re.sub(r"(?<=\S)[:/]\S*", "", body)
    has_data = "/" in body and not re.search(r"(?m)^ *\S+ +\d+(?: +\S+)*? +(?![^\s/]+/)\S", body)
    return re.sub(r"(?<=\S)/\S*", "", body) if has_data else body


def read_pautomac(text: str, reading: Reading) -> Sample:
    """Return the words of a PAutomaC training or test file."""
    return _read(text, reading, _PREFIXES["pautomac"])


def read_abbadingo(text: str, reading: Reading) -> Sample:
    """Return the words of an Abbadingo file: the positive ones, if it has others too."""
    return _read(text, reading, _PREFIXES["abbadingo"])


def _read(text: str, reading: Reading, prefix: int) -> Sample:
    header = _HEADER.match(text)
    if header is None:
        raise reading.error(1, "the header must be two numbers: of words and of symbols")
    line = text.count("\n", 0, header.start(1)) + 1
    if text[: header.start(1)].strip():
        reading.note(f"left out the title above the header on line {line}")
    size, symbols = map(float, header.groups())
    if max(size, symbols) > MAX_CLAIM:
        raise LimitError(
            f"{reading.source}, line {line}: the header claims more than the limit of "
            f"{MAX_CLAIM:,} words or symbols; correct it"
        )
    fields = token_sample(split_lines(_body(text, header)))
    rows = np.flatnonzero(fields.lengths)
    lines = (rows + header[0].count("\n") + 1).tolist()
    fields = fields.select(rows)
    _require_stated_lengths(fields, prefix, lines, reading)
    names, starts = fields.alphabet.symbols, fields.offsets[:-1]
    is_symbol = np.ones(len(fields.codes), bool)
    is_symbol[starts[:, None] + np.arange(prefix)] = False
    words = Sample.from_codes(
        names, fields.codes[is_symbol], offsets_of(fields.lengths - prefix), ids=lines
    )
    _check_header(int(size), int(symbols), words, line, reading)
    if prefix == 1:
        return words
    wanted = _wanted([names[code] for code in fields.codes[starts].tolist()], reading)
    return words.part(np.flatnonzero(wanted))


def _require_stated_lengths(
    fields: Sample, prefix: int, lines: list[int], reading: Reading
) -> None:
    numbers = [float(name) if name.isdecimal() else np.nan for name in fields.alphabet]
    positions = np.minimum(fields.offsets[:-1] + prefix, fields.offsets[1:]) - 1
    wrong = np.flatnonzero(np.take(numbers, fields.codes[positions]) != fields.lengths - prefix)
    if len(wrong):
        row = int(wrong[0])
        stated = fields.alphabet.symbols[fields.codes[positions[row]]]
        found = counted(max(0, int(fields.lengths[row]) - prefix), "symbol")
        raise reading.error(
            lines[row],
            f"the length is given as {stated[:20]!r}, but the line has {found}; correct it, or "
            f"pass {option('format', 'lines')} if every number is a symbol",
        )


def _check_header(size: int, symbols: int, words: Sample, line: int, reading: Reading) -> None:
    if size == len(words) and symbols >= len(words.alphabet):
        return
    fault = (
        f"the header promises {counted(size, 'word')} over {counted(symbols, 'symbol')}, but the "
        f"file has {len(words):,} over {len(words.alphabet):,}"
    )
    if not reading.lenient:
        raise reading.error(
            line,
            f"{fault}; pass {LENIENT} to read the words that are there, or "
            f"{option('format', 'lines')} if this is no header",
        )
    reading.note(fault)


def _wanted(labels: list[str], reading: Reading) -> list[bool]:
    """Choose words by label. In Abbadingo 1 is in the language, 0 is not, and -1 is not known."""
    counts = Counter(labels)
    label = reading.label
    if label == "all" or (label is None and len(counts) <= 1):
        return [True] * len(labels)
    if label is None and counts.keys() <= {"1", "0", "-1"}:
        label = "1"
    if label is None or label not in counts:
        raise reading.error(
            2,
            f"the words have the labels {sorted(counts)[:10]}; choose one, such as "
            f"{option('label', min(counts, default='1'))}, or {option('label', 'all')}",
        )
    others = counted(len(labels) - counts[label], "word")
    remark = f"left out {others} not labelled {label}; {option('label', 'all')} keeps them"
    reading.note(remark, is_loss=not reading.label)
    return [each == label for each in labels]
