"""A sample of words, held as flat integer arrays."""

from __future__ import annotations

import operator
import reprlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain, count, pairwise, repeat
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias, Union

import numpy as np
from numpy.typing import ArrayLike

from pfa_ext.core.alphabet import Alphabet, Symbol, Word, require_word
from pfa_ext.core.arrays import Codes, Flags, Floats, Ints, offsets_of, row_positions
from pfa_ext.core.errors import ArgumentError, WeightError, WordError, require_count
from pfa_ext.core.seeds import Seed, generator

if TYPE_CHECKING:
    import pandas as pd

SampleLike: TypeAlias = Union["Sample", Iterable[Word], Mapping[Any, int]]
Spelling: TypeAlias = Literal["tokens", "characters"]

_GLANCE = 10_000  # symbols, which mostly show a whole alphabet


class Distinct(NamedTuple):
    """A sample's different words, in an order that does not depend on the sample's own."""

    words: Sample
    """The words in lexicographic order, each as one entry with its count."""
    weights: Floats
    """The total weight of each: its count, unless weights were given."""
    inverse: Ints
    """For each entry of the original sample, the position of its word."""


class Sample:
    """Words with repeats, from an iterable of words or a mapping of word to count.

    Entry `i` is the word `codes[offsets[i]:offsets[i + 1]]` over `alphabet`, `counts[i]` times.

    >>> sample = Sample({"ab": 2, "": 1})
    >>> len(sample), list(sample)
    (3, ['ab', 'ab', ''])
    """

    alphabet: Alphabet
    codes: Codes
    offsets: Ints
    counts: Ints
    _is_text: Flags  # by entry: whether the word was given as a string
    _names: Sequence[Any] | None  # by word, repeats included

    def __init__(self, words: SampleLike = (), *, ids: Sequence[Any] | None = None) -> None:
        if isinstance(words, Sample):
            self._fill(words.alphabet, words.codes, words.offsets, words.counts, words._is_text)
            self._name(words._names if ids is None else ids)
            return
        entries, counts = _entries(words)
        is_text = np.fromiter(map(isinstance, entries, repeat(str)), bool, len(entries))
        alphabet, codes = _in_canonical_order(*_code(entries, all_text=bool(is_text.all())))
        offsets = offsets_of(np.fromiter(map(len, entries), np.int64, len(entries)))
        self._fill(alphabet, codes, offsets, counts, is_text)
        self._name(ids)

    @classmethod
    def from_codes(
        cls,
        symbols: Sequence[Symbol],
        codes: ArrayLike,
        offsets: ArrayLike,
        *,
        ids: Sequence[Any] | None = None,
        text: bool = False,
    ) -> Sample:
        """Build a sample from flat positions in `symbols`. With `text`, words are strings."""
        sample = cls.__new__(cls)
        bounds = np.asarray(offsets, dtype=np.int64)
        size = len(bounds) - 1
        alphabet, ordered = _in_canonical_order(symbols, np.asarray(codes, dtype=np.int32))
        sample._fill(alphabet, ordered, bounds, np.ones(size, np.int64), np.full(size, text))
        sample._name(ids)
        return sample

    @classmethod
    def from_events(
        cls,
        frame: pd.DataFrame,
        *,
        case: str,
        activity: str,
        time: str | None = None,
        day_first: bool | None = None,
    ) -> Sample:
        """Build one word a case from a table of events, in time order where `time` is given."""
        from pfa_ext.core.events import traces

        symbols, codes, offsets, ids = traces(frame, case, activity, time or None, day_first)
        return cls.from_codes(symbols, codes, offsets, ids=ids)

    def _fill(
        self, alphabet: Alphabet, codes: Codes, offsets: Ints, counts: Ints, is_text: Flags
    ) -> None:
        self.alphabet, self.codes, self.offsets = alphabet, codes, offsets
        self.counts, self._is_text, self._names = counts, is_text, None

    def _name(self, ids: Sequence[Any] | None) -> None:
        if ids is not None and len(ids) != len(self):
            raise ArgumentError(f"there are {len(ids)} ids for {len(self)} words; give one a word")
        self._names = ids

    def __len__(self) -> int:
        return int(self.counts.sum())

    def __iter__(self) -> Iterator[Word]:
        return chain.from_iterable(map(repeat, self.entries(), self.counts.tolist()))

    def __getitem__(self, position: int) -> Word:
        entry = int(np.searchsorted(self._ends, range(self._size)[position], side="right"))
        return self.entry(entry)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Sample):
            return NotImplemented
        return list(map(tuple, self)) == list(map(tuple, other))

    def __repr__(self) -> str:
        return f"<Sample of {len(self):,} words over {len(self.alphabet):,} symbols>"

    @cached_property
    def _ends(self) -> Ints:
        return np.cumsum(self.counts)

    @cached_property
    def _size(self) -> int:
        return len(self)

    @cached_property
    def ids(self) -> list[str]:
        """The name of each word: its case id or FASTA name, else its line number."""
        return list(map(str, range(1, len(self) + 1) if self._names is None else self._names))

    @property
    def lengths(self) -> Ints:
        """The length of each entry."""
        return np.diff(self.offsets)

    @property
    def symbols(self) -> Spelling:
        """Whether the words are strings of characters or sequences of tokens."""
        return "characters" if self._is_text.all() else "tokens"

    def entry(self, index: int) -> Word:
        """Return the word of one entry."""
        codes = self.codes[self.offsets[index] : self.offsets[index + 1]].tolist()
        symbols = [self.alphabet.symbols[code] for code in codes]
        return "".join(symbols) if self._is_text[index] else tuple(symbols)

    def entries(self) -> Iterator[Word]:
        """Yield the word of each entry, once whatever its count."""
        symbols = np.fromiter(self.alphabet, object, len(self.alphabet))[self.codes].tolist()
        spans = pairwise(self.offsets.tolist())
        for (start, end), is_text in zip(spans, self._is_text.tolist(), strict=True):
            yield "".join(symbols[start:end]) if is_text else tuple(symbols[start:end])

    def codes_in(self, alphabet: Alphabet) -> Codes:
        """Return `codes` in a model's alphabet, refusing the slips that `encode` refuses."""
        strings = np.flatnonzero(self._is_text & (self.lengths > 0))
        if len(strings):
            alphabet.encode(self.entry(int(strings[0])))
        if alphabet == self.alphabet:
            return self.codes
        return np.array(alphabet.encode(self.alphabet.symbols), dtype=np.int32).take(self.codes)

    def per_word(self, values: Floats) -> Floats:
        """Spread one value an entry to one a word, repeats included."""
        return np.repeat(values, self.counts)

    def select(self, entries: Ints, counts: Ints | None = None) -> Sample:
        """Return the sample of the given entries, over the same alphabet and without ids."""
        positions, offsets = row_positions(self.offsets, entries)
        counts = self.counts[entries] if counts is None else counts
        part = Sample.__new__(Sample)
        part._fill(self.alphabet, self.codes[positions], offsets, counts, self._is_text[entries])
        return part

    def distinct(self, weights: ArrayLike | None = None) -> Distinct:
        """Group equal words. `weights` gives each word of the sample a fractional count."""
        order, is_new = _lexicographic(self.codes, self.offsets, len(self.alphabet))
        inverse = np.empty_like(order)
        inverse[order] = np.cumsum(is_new) - 1
        firsts = np.flatnonzero(is_new)
        counts = np.add.reduceat(self.counts[order], firsts)
        words = self.select(order[firsts], counts)
        if weights is None:
            return Distinct(words, counts.astype(float), inverse)
        values, owners = self._checked(weights), np.repeat(inverse, self.counts)
        ascending = np.argsort(values)  # a float sum depends on its order
        totals = np.bincount(owners[ascending], values[ascending], len(counts)).astype(float)
        return Distinct(words, totals, inverse)

    def _checked(self, weights: ArrayLike) -> Floats:
        try:
            values = np.asarray(weights, dtype=float)
        except (TypeError, ValueError):
            raise WeightError("weights must be a sequence of numbers, one a word") from None
        if values.shape != (len(self),):
            raise WeightError(f"there are {values.size} weights for {len(self)} words")
        bad = np.flatnonzero(~(np.isfinite(values) & (values >= 0)))
        if len(bad):
            raise WeightError(
                f"the weight of word {self.ids[bad[0]]} is {values[bad[0]]}; "
                "a weight must be finite and not negative"
            )
        return values

    def split(self, fraction: float, *, seed: Seed = None) -> tuple[Sample, Sample]:
        """Deal the words at random into a part of the given fraction, and the rest.

        Which words go where does not depend on their order, and each part keeps that order.

        >>> [len(part) for part in Sample({"a": 6, "b": 4}).split(0.8, seed=0)]
        [8, 2]
        """
        if not 0 <= fraction <= 1:
            raise ArgumentError(f"the fraction must be between 0 and 1, not {fraction}")
        entries = np.repeat(np.arange(len(self.counts)), self.counts)
        ranked = np.argsort(self.distinct().inverse[entries], kind="stable")
        dealt = generator(seed).permutation(ranked)
        first, second = np.split(dealt, [round(fraction * len(self))])
        return self._part(np.sort(first), entries), self._part(np.sort(second), entries)

    def _part(self, positions: Ints, entries: Ints) -> Sample:
        part = self.select(entries[positions], np.ones(len(positions), np.int64))
        part.alphabet, part.codes = _in_canonical_order(self.alphabet.symbols, part.codes)
        part._name([self.ids[position] for position in positions.tolist()])
        return part


def as_sample(words: SampleLike) -> Sample:
    """Return a `Sample` as it is, and build one from the plain forms."""
    return words if isinstance(words, Sample) else Sample(words)


def _entries(words: Any) -> tuple[list[Word], Ints]:
    if isinstance(words, str | bytes):
        raise WordError(
            f"a sample is a collection of words, not the string {reprlib.repr(words)}; "
            "write [word] for one word, text.split() for several, or read_sample(path) for a file"
        )
    if not isinstance(words, Iterable) or hasattr(words, "columns"):
        raise WordError(
            f"a sample is an iterable of words or a mapping of word to count, not a "
            f"{type(words).__name__}; use read_sample for a file, Sample.from_events for a table"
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
    return entries, counts


def _as_word(word: Any) -> Word:
    require_word(word)
    if isinstance(word, np.ndarray):
        word = word.tolist()
    return word if isinstance(word, str | tuple | list) else tuple(word)


def _code(entries: list[Any], *, all_text: bool) -> tuple[list[Symbol], Codes]:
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
        raise WordError(f"a symbol must be hashable ({error}); use tuples, not lists") from None
    return list(index), codes


def _lexicographic(codes: Codes, offsets: Ints, symbols: int) -> tuple[Ints, Flags]:
    """Return the order of the words, and in that order which differ from the one before."""
    width = np.min_scalar_type(symbols).itemsize
    packed = codes.astype(f">u{width}").tobytes()  # big-endian bytes sort as the codes do
    starts, ends = width * offsets[:-1], width * offsets[1:]
    # Sorting by the first eight bytes leaves Python little to do, and that on neighbours in memory.
    heads = np.ndarray(len(packed) + 1, ">u8", packed + bytes(8), strides=(1,))[starts]
    beyond = (8 * np.maximum(8 - (ends - starts), 0)).astype(np.uint64)  # bits of the next word
    rough = np.argsort(heads >> beyond << beyond)
    keys = list(map(packed.__getitem__, map(slice, starts[rough].tolist(), ends[rough].tolist())))
    fine = sorted(range(len(keys)), key=keys.__getitem__)
    keys = list(map(keys.__getitem__, fine))
    return rough[fine], np.fromiter(map(operator.ne, keys, [None, *keys]), bool, len(keys))


def _in_canonical_order(symbols: Sequence[Symbol], codes: Codes) -> tuple[Alphabet, Codes]:
    """Keep the symbols that occur, and renumber them in canonical order."""
    is_used = np.zeros(len(symbols), bool)
    is_used[codes[:_GLANCE]] = True
    if not is_used.all():
        is_used[codes] = True
    alphabet = Alphabet(symbols[code] for code in np.flatnonzero(is_used).tolist())
    if alphabet.symbols == tuple(symbols):
        return alphabet, codes
    renumbered = np.array([alphabet.index.get(symbol, 0) for symbol in symbols], dtype=np.int32)
    return alphabet, renumbered.take(codes)
