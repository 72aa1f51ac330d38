"""One word a line, as tokens between spaces or as characters. A blank line is the empty word."""

from __future__ import annotations

import re
import reprlib
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from itertools import chain, count, islice

import numpy as np

from pfa_ext.core.arrays import offsets_of
from pfa_ext.core.printable import counted
from pfa_ext.core.sample import Sample
from pfa_ext.formats.samples.reading import Reading, option
from pfa_ext.formats.text import split_lines

_SEPARATORS = ("\t", ";", ",", "|", "->", "→", " > ", " - ")
_TOKENS_A_SEPARATOR = 8  # prose has more
_INNER_SPACE = re.compile(r"\S[^\S\n]+\S")


def read(text: str, reading: Reading) -> Sample:
    """Return the word of each line."""
    lines = split_lines(text)
    numbers = _word_lines(lines, reading)
    if reading.comment is None and "#" in text:
        _require_no_comments(lines, reading)
    if reading.comment:
        kept = [
            number
            for number in numbers
            if not lines[number - 1].lstrip().startswith(reading.comment)
        ]
        reading.note(f"left out {counted(len(numbers) - len(kept), 'comment line')}")
        numbers = kept
    if len(numbers) < len(lines):
        lines = [lines[number - 1] for number in numbers]
        text = "\n".join(lines)
    if reading.delimiter is None and (reading.symbols is None or "symbols" in reading.recalled):
        _require_spaces_between_symbols(lines, numbers, reading)
    if reading.delimiter is None and _INNER_SPACE.search(text) is None:
        lines = list(map(str.strip, lines))
        if reading.symbols is None:
            _require_single_characters(lines, numbers, reading)
    is_text = reading.symbols == "characters" and reading.delimiter is None
    return Sample(lines if is_text else token_sample(lines, reading.delimiter), ids=numbers)


def _require_no_comments(lines: list[str], reading: Reading) -> None:
    marked = [number for number, line in enumerate(lines, 1) if line.lstrip().startswith("#")]
    is_symbol = sum("#" in line for line in lines) > len(marked) or "#" in reading.vocabulary
    if 0 < len(marked) < len(lines) and (marked[0] == 1 or not is_symbol):
        raise reading.error(
            marked[0],
            f"this may be a comment; pass {option('comment', '#')} to leave out such lines, or "
            f"{option('comment', '')} to read them",
        )


def _require_spaces_between_symbols(
    lines: list[str], numbers: Sequence[int], reading: Reading
) -> None:
    """Ask where a mark stands between most tokens, so that it seems to part the symbols."""
    glance = "\n".join(map(str.strip, lines[:1000]))[: 2**16]
    tokens = len(glance.split())
    for mark in _SEPARATORS:
        if mark in reading.vocabulary or _TOKENS_A_SEPARATOR * glance.count(mark) < tokens:
            continue
        for number, line in zip(numbers, glance.split("\n"), strict=False):
            if line.split() != _pieces(line, mark) and (mark in line or mark == "\t"):
                raise reading.error(
                    number,
                    f"{mark!r} may stand between the symbols of {reprlib.repr(line)}; pass "
                    f"{option('delimiter', mark)} if so, or else {option('symbols', 'tokens')} or "
                    f"{option('symbols', 'characters')}",
                )


def _word_lines(lines: list[str], reading: Reading) -> Sequence[int]:
    """Return the numbers of the lines that are words.

    Blank lines that only trail the last word are taken for an editor's; any other is meant.
    """
    is_filled = np.fromiter(map(bool, map(str.strip, lines)), bool, len(lines))
    if is_filled.all():
        return range(1, len(lines) + 1)
    first = int(is_filled.argmin())
    blank = f"{counted(int((~is_filled).sum()), 'blank line')} from line {first + 1} on"
    if reading.blank_lines == "skip":
        reading.note(f"left out {blank}")
    elif reading.blank_lines is None and first and not is_filled[first:].any():
        mend = f"{option('blank_lines', 'words')} reads empty words there"
        reading.note(f"left out {blank}; {mend}", is_loss=True)
    else:
        reading.note(f"read {blank} as empty words; {option('blank_lines', 'skip')} skips them")
        return range(1, len(lines) + 1)
    numbers: list[int] = (np.flatnonzero(is_filled) + 1).tolist()
    return numbers


def _pieces(line: str, delimiter: str) -> list[str]:
    pieces = re.findall(
        f'\\s*"([^"]*)"\\s*(?:{re.escape(delimiter)}|$)|(.*?)(?:{re.escape(delimiter)}|$)', line
    )
    return [piece for piece in map(str.strip, map("".join, pieces)) if piece]


def token_sample(lines: Sequence[str], delimiter: str | None = None) -> Sample:
    """Split each line at its spaces. No line's tokens outlive their coding, which saves memory."""
    index: defaultdict[str, int] = defaultdict(count().__next__)
    index["\n"]  # code 0 ends a line; no token holds a line end
    split = str.split if delimiter is None else partial(_pieces, delimiter=delimiter)
    tokens = chain.from_iterable([*split(line), "\n"] for line in lines)
    codes = np.fromiter(map(index.__getitem__, tokens), np.int32)
    lengths = np.diff(np.flatnonzero(codes == 0), prepend=-1) - 1
    symbols = list(islice(index, 1, None))
    return Sample.from_codes(symbols, codes[codes > 0] - 1, offsets_of(lengths))


def _require_single_characters(lines: list[str], numbers: Sequence[int], reading: Reading) -> None:
    for number, line in zip(numbers, lines, strict=True):
        if len(line) > 1:
            raise reading.error(
                number,
                f"no line has a space, so {reprlib.repr(line)} may be {len(line)} characters or "
                f"one token; pass {option('symbols', 'characters')} or "
                f"{option('symbols', 'tokens')}",
            )
