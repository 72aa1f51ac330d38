"""One word a line, as tokens between spaces or as characters. A blank line is the empty word."""

from __future__ import annotations

import re
import reprlib
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, count, islice

import numpy as np

from pfa_ext.core.arrays import offsets_of
from pfa_ext.core.printable import counted
from pfa_ext.core.sample import Sample
from pfa_ext.formats.reading import Reading, option
from pfa_ext.formats.text import split_lines

_INNER_SPACE = re.compile(r"\S[^\S\n]+\S")


def read(text: str, reading: Reading) -> Sample:
    """Return the word of each line."""
    lines = split_lines(text)
    has_spaces = _INNER_SPACE.search(text) is not None
    if not has_spaces:
        lines = list(map(str.strip, lines))
        if reading.symbols is None:
            _require_single_characters(lines, reading)
    numbers = _word_lines(lines, reading)
    words = lines if numbers is None else [lines[number - 1] for number in numbers]
    return Sample(words if reading.symbols == "characters" else token_sample(words), ids=numbers)


def _word_lines(lines: list[str], reading: Reading) -> list[int] | None:
    """Return the numbers of the lines that are words, or `None` for all.

    Blank lines that only trail the last word are taken for an editor's; any other is meant.
    """
    is_filled = np.fromiter(map(bool, map(str.strip, lines)), bool, len(lines))
    if is_filled.all():
        return None
    first = int(is_filled.argmin())
    blank = f"{counted(int((~is_filled).sum()), 'blank line')} from line {first + 1} on"
    if reading.blank_lines == "skip":
        reading.note(f"left out {blank}")
    elif reading.blank_lines is None and first and not is_filled[first:].any():
        reading.warn(f"left out {blank}; {option('blank_lines', 'words')} reads empty words there")
    else:
        reading.note(f"read {blank} as empty words; {option('blank_lines', 'skip')} skips them")
        return None
    numbers: list[int] = (np.flatnonzero(is_filled) + 1).tolist()
    return numbers


def token_sample(lines: Sequence[str]) -> Sample:
    """Split each line at its spaces. No line's tokens outlive their coding, which saves memory."""
    index: defaultdict[str, int] = defaultdict(count().__next__)
    index["\n"]  # code 0 ends a line; no token holds a space
    tokens = chain.from_iterable([*line.split(), "\n"] for line in lines)
    codes = np.fromiter(map(index.__getitem__, tokens), np.int32)
    lengths = np.diff(np.flatnonzero(codes == 0), prepend=-1) - 1
    symbols = list(islice(index, 1, None))
    return Sample.from_codes(symbols, codes[codes > 0] - 1, offsets_of(lengths))


def _require_single_characters(lines: list[str], reading: Reading) -> None:
    for number, line in enumerate(lines, 1):
        if len(line) > 1:
            raise reading.error(
                number,
                f"no line has a space, so {reprlib.repr(line)} may be {len(line)} characters or "
                f"one token; pass {option('symbols', 'characters')} or "
                f"{option('symbols', 'tokens')}",
            )
