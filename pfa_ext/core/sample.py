"""A sample of words, held as flat integer arrays."""

from __future__ import annotations

import operator
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from itertools import chain, pairwise, repeat
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias, Union, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pfa_ext.core.alphabet import Alphabet, Symbol, Word, is_frame
from pfa_ext.core.arrays import Codes, Flags, Floats, Ints, offsets_of, row_positions
from pfa_ext.core.errors import ArgumentError, WeightError
from pfa_ext.core.indices import checked_indices, checked_offsets, frozen
from pfa_ext.core.seeds import Seed, generator
from pfa_ext.core.words import coded, entries_of

if TYPE_CHECKING:
    import pandas as pd

SampleLike: TypeAlias = Union["Sample", Iterable[Word], Mapping[Any, int], "pd.DataFrame"]
Spelling: TypeAlias = Literal["tokens", "characters"]

_FIELDS = ("alphabet", "codes", "offsets", "counts", "_is_text", "_names", "reading")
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
    """Words with repeats, from an iterable of words, a mapping of word to count, or a frame.

    Entry `i` is the word `codes[offsets[i]:offsets[i + 1]]` over `alphabet`, `counts[i]` times.
    Kernels index with these arrays, so they are checked once and can never change.

    >>> sample = Sample({"ab": 2, "": 1})
    >>> len(sample), list(sample)
    (3, ['ab', 'ab', ''])
    """

    alphabet: Alphabet
    codes: Codes
    offsets: Ints
    counts: Ints
    reading: Mapping[str, Any]
    """The options of `read_sample` that gave these words, for a model to remember."""
    _is_text: Flags  # by entry: whether the word was given as a string
    _names: Sequence[Any] | None  # by word, repeats included

    def __init__(self, words: SampleLike = (), *, ids: Sequence[Any] | None = None) -> None:
        if is_frame(words):
            words = _read_frame(words)
        if isinstance(words, Sample):
            self.__setstate__(vars(words) | ({} if ids is None else {"_names": ids}))
            return
        entries, counts, own_ids = entries_of(words)
        is_text = np.fromiter(map(isinstance, entries, repeat(str)), bool, len(entries))
        alphabet, codes = _in_canonical_order(*coded(entries, all_text=bool(is_text.all())))
        offsets = offsets_of(np.fromiter(map(len, entries), np.int64, len(entries)))
        self._fill(alphabet, codes, offsets, counts, is_text, own_ids if ids is None else ids, {})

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
        flat = checked_indices("the codes", codes, len(symbols), dtype=np.int32)
        bounds = checked_offsets(offsets, flat.size)
        if flat.shape != (bounds[-1],) or bounds[0]:
            raise ArgumentError(
                f"the offsets must run from 0 to {flat.size}, over one row of codes"
            )
        alphabet, ordered = _in_canonical_order(symbols, flat)
        counts, is_text = np.ones(len(bounds) - 1, np.int64), np.full(len(bounds) - 1, text)
        return cls.__new__(cls)._fill(alphabet, ordered, bounds, counts, is_text, ids, {})

    @classmethod
    def from_events(cls, frame: pd.DataFrame, **options: Any) -> Sample:
        """Read a table of events as `read_sample` does, but keep the activities' own type."""
        if not is_frame(frame):
            raise ArgumentError(
                f"events come in a pandas DataFrame, not a {type(frame).__name__}; "
                "use read_sample for a file"
            )
        return _read_frame(frame, as_text=False, **options)

    def _fill(
        self,
        alphabet: Alphabet,
        codes: Codes,
        offsets: Ints,
        counts: Ints,
        _is_text: Flags,
        _names: Sequence[Any] | None,
        reading: Mapping[str, Any],
    ) -> Sample:
        if _names is not None and len(_names) != counts.sum():
            raise ArgumentError(
                f"there are {len(_names)} ids for {counts.sum()} words; give one each"
            )
        arrays = frozen(codes), frozen(offsets), frozen(counts), frozen(_is_text)
        vars(self).update(zip(_FIELDS, (alphabet, *arrays, _names, reading), strict=True))
        return self

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._fill(*(state[name] for name in _FIELDS))

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(
            f"a Sample cannot be changed; build another in place of setting {name}"
        )

    def read_with(self, reading: Mapping[str, Any]) -> Sample:
        """Return the same words, with a record of how they were read."""
        arrays = self.codes, self.offsets, self.counts, self._is_text
        return Sample.__new__(Sample)._fill(self.alphabet, *arrays, self._names, reading)

    def __len__(self) -> int:
        return int(self.counts.sum())

    def __iter__(self) -> Iterator[Word]:
        return chain.from_iterable(map(repeat, self.entries(), self.counts.tolist()))

    @overload
    def __getitem__(self, position: int) -> Word: ...
    @overload
    def __getitem__(self, position: slice | list[int] | NDArray[Any]) -> Sample: ...
    def __getitem__(self, position: Any) -> Word | Sample:
        if isinstance(position, slice) or np.ndim(position):
            return self.part(np.arange(self._size)[position])
        return self.entry(int(self._ends.searchsorted(range(self._size)[position], "right")))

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
        entries = checked_indices("the entries", entries, len(self.counts))
        counts = (
            self.counts[entries] if counts is None else checked_indices("the counts", counts, 2**53)
        )
        if entries.ndim != 1 or counts.shape != entries.shape:
            raise ArgumentError("give one row of entries, and one count for each")
        positions, offsets = row_positions(self.offsets, entries)
        arrays = self.codes[positions], offsets, counts, self._is_text[entries]
        return Sample.__new__(Sample)._fill(self.alphabet, *arrays, None, self.reading)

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

    def aligned(self, values: Any) -> Any:
        """Return values for the words in order. A Series that has the words' ids goes by them."""
        if self._names is None or not hasattr(values, "iloc"):
            return values
        by_id = dict(zip(map(str, values.index), values, strict=True))
        is_keyed = len(by_id) == len(values) and by_id.keys() == set(self.ids)
        return [by_id[name] for name in self.ids] if is_keyed else values

    def _checked(self, weights: ArrayLike) -> Floats:
        try:
            values = np.asarray(self.aligned(weights), dtype=float)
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
        return self.part(np.sort(first)), self.part(np.sort(second))

    def part(self, positions: Ints) -> Sample:
        """Return the words at the given positions, with their ids."""
        part = self.select(self._ends.searchsorted(positions, "right"), np.ones_like(positions))
        alphabet, codes = _in_canonical_order(self.alphabet.symbols, part.codes)
        names = range(1, self._size + 1) if self._names is None else list(self._names)
        ids = [names[position] for position in positions.tolist()]
        return part._fill(
            alphabet, codes, part.offsets, part.counts, part._is_text, ids, self.reading
        )


def as_sample(words: SampleLike, model: Any = None) -> Sample:
    """Return any form of sample as a `Sample`, read and spelled as the model's own data was."""
    if is_frame(words):
        return _read_frame(words, like=model)
    sample = words if isinstance(words, Sample) else Sample(words)
    is_filtered = "lifecycle_column" in sample.reading and "lifecycle" not in sample.reading
    if is_filtered and getattr(model, "reading", {}).get("lifecycle") == "all":
        raise ArgumentError(
            "the model was learned with lifecycle='all', and this sample was read without it; "
            "use read_sample(path, like=model)"
        )
    known = {} if model is None else model.alphabet.index
    letters = (s for s in sample.alphabet if isinstance(s, str) and len(s) == 1 and s not in known)
    if not sample._is_text.any() or all(map(str.isascii, letters)):
        return sample
    spell = partial(unicodedata.normalize, "NFC") if model is None else model.alphabet.respelled
    spelled = Sample([spell(word) if isinstance(word, str) else word for word in sample.entries()])
    arrays = spelled.codes, spelled.offsets, sample.counts, sample._is_text
    return spelled._fill(spelled.alphabet, *arrays, sample._names, sample.reading)


def _read_frame(frame: Any, **options: Any) -> Sample:
    from pfa_ext.formats.samples import read_sample  # a frame takes the route that a file takes

    return read_sample(frame, **options)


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
