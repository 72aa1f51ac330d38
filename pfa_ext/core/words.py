"""Words as Python programs hold them, checked for the slips that would pass for other words."""

from __future__ import annotations

import re
import reprlib
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import chain, count
from typing import Any

import numpy as np
from frozendict import frozendict

from pfa_ext.core.alphabet import Symbol, Word, require_symbol, require_word
from pfa_ext.core.arrays import Codes, Ints
from pfa_ext.core.errors import ArgumentError, WordError, require_count

_ACTIVITY = re.compile("activit|event|action|task|step|concept:name", re.IGNORECASE)


def entries_of(words: Any) -> tuple[list[Word], Ints, list[Any] | None]:
    """Return the words, how often each occurs, and the ids that a pandas Series gives them."""
    if isinstance(words, str | bytes):
        raise WordError(
            f"a sample is a collection of words, not the string {reprlib.repr(words)}; "
            "write [word] for one word, text.split() for several, or read_sample(path) for a file"
        )
    if not isinstance(words, Iterable):
        raise WordError(
            "a sample is an iterable of words, a mapping of word to count or a frame of events, "
            f"not a {type(words).__name__}; use read_sample for a file"
        )
    if isinstance(words, Mapping):
        counted = {w: require_count(f"the count of {w!r}", n) for w, n in words.items()}
        if sum(counted.values()) >= 2**53:
            raise ArgumentError("the counts add up to more than 2**53; scale them down")
        entries = [word for word, n in counted.items() if n]
        counts = np.array([n for n in counted.values() if n], dtype=np.int64)
    else:
        entries = list(words)
        counts = np.ones(len(entries), np.int64)
    if not set(map(type, entries)) <= {str, tuple, list}:
        entries = list(map(_as_word, entries))
    if not hasattr(words, "iloc"):
        return entries, counts, None
    _require_no_events(words, entries)
    return entries, counts, words.index.tolist()  # type: ignore[attr-defined]


def _require_no_events(column: Any, entries: list[Word]) -> None:
    """Refuse a frame's column of activities, whose letters would be learned."""
    if column.name is None or set(map(type, entries)) != {str}:
        return
    if column.index.name is not None and column.index.is_unique and column.index.dtype.kind != "M":
        return  # grouped by case
    if _ACTIVITY.search(str(column.name)) or 2 * len(set(entries)) <= len(entries):
        raise WordError(
            f"the column {column.name!r} seems to hold events, such as {entries[0]!r}, not words; "
            f"pass the whole frame, as in read_sample(frame, activity={column.name!r}), or "
            "list(column) if each value is a word of characters"
        )


def _as_word(word: Any) -> Word:
    require_word(word)
    if getattr(word, "shape", ())[1:] == (1,):  # a column, as hmmlearn takes a sequence
        word = np.asarray(word)[:, 0]
    if hasattr(word, "tolist"):
        word = word.tolist()
    return word if isinstance(word, str | tuple | list) else tuple(word)


def coded(entries: list[Any], *, all_text: bool) -> tuple[list[Symbol], Codes]:
    """Number the symbols in any order, and return them with the flat codes."""
    if all_text:
        points = np.frombuffer("".join(entries).encode("utf-32-le", "surrogatepass"), np.int32)
        is_used = np.bincount(points) > 0
        codes = (np.cumsum(is_used, dtype=np.int32) - 1).take(points)
        return list(map(chr, np.flatnonzero(is_used).tolist())), codes
    index: defaultdict[Symbol, int] = defaultdict(count().__next__)
    try:
        codes = np.fromiter(map(index.__getitem__, chain.from_iterable(entries)), np.int32)
    except TypeError as error:
        _require_plain(next(chain.from_iterable(entries)))
        raise WordError(f"a symbol must be hashable ({error}); use tuples, not lists") from None
    for symbol in index:
        if not isinstance(symbol, str | int):
            _require_plain(symbol)
    for filler in index.keys() & {None, ""}:
        _require_no_padding(filler, (codes == index[filler]), entries)
    return [_composed(symbol, index) for symbol in index], codes


def _require_plain(symbol: object) -> None:
    if isinstance(symbol, Mapping) and not isinstance(symbol, frozendict):
        raise WordError(
            "each symbol is a whole event with its attributes; pass the events as a frame, such "
            "as pm4py.convert_to_dataframe(log), or take the activity out of each"
        )
    if not isinstance(symbol, np.ndarray):
        require_symbol(symbol)


def _require_no_padding(filler: object, is_filler: Any, entries: list[Any]) -> None:
    if len(entries) > 1 and len(set(map(len, entries))) == 1:
        steps = np.diff(is_filler.reshape(len(entries), -1).astype(np.int8))
        if steps.any() and ((steps >= 0).all() or (steps <= 0).all()):
            raise WordError(
                f"{filler!r} pads the words to one length; leave it out, as in "
                f"[[symbol for symbol in row if symbol != {filler!r}] for row in rows]"
            )


def _composed(symbol: Symbol, symbols: Mapping[Symbol, int]) -> Symbol:
    """Make one symbol of a token that comes with its accents both composed and apart."""
    twin = unicodedata.normalize("NFC", symbol) if isinstance(symbol, str) else symbol
    return twin if twin in symbols else symbol
