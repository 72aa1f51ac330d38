"""Symbols, their canonical order, and the coding of words as integers."""

from __future__ import annotations

import enum
import reprlib
import unicodedata
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence, Set
from functools import cached_property
from numbers import Integral, Real
from typing import Any, TypeAlias, TypeVar

from pfa_ext.core.errors import ArgumentError, WordError

Symbol: TypeAlias = Hashable
Word: TypeAlias = Sequence[Any]
H = TypeVar("H", bound=Hashable)

FOREIGN = -1
"""The code of a symbol that is not in the alphabet."""


class Outcome(enum.Enum):
    """What can come next besides a symbol of the user's."""

    END = "END"
    UNKNOWN = "UNKNOWN"

    def __repr__(self) -> str:
        return self.name

    __str__ = __repr__


END = Outcome.END
"""The key for stopping, in a distribution over what comes next."""

UNKNOWN = Outcome.UNKNOWN
"""The one outcome that all symbols unseen in training share."""


def canonical_key(value: object) -> tuple[Any, ...]:
    """Order values of any types, the same way in every process."""
    if isinstance(value, str):
        return (1, value)
    if isinstance(value, int | Real):
        return (0, value)
    if isinstance(value, tuple):
        return (2, [canonical_key(item) for item in value])
    if isinstance(value, frozenset):
        return (3, sorted(canonical_key(item) for item in value))
    return (5 if isinstance(value, Outcome) else 4, type(value).__qualname__, repr(value))


def canonical_order(values: Iterable[H]) -> list[H]:
    """Sort states or symbols, so that no result depends on `PYTHONHASHSEED`.

    >>> canonical_order({"b", 10, ("a",), 2, "a"})
    [2, 10, 'a', 'b', ('a',)]
    """
    items: list[Any] = list(values)
    plain = set(map(type, items)) in ({int}, {str})
    return sorted(items, key=None if plain else canonical_key)


def as_set(values: Iterable[H], name: str) -> set[H]:
    """Collect states or symbols, refusing a count in their place, or one that is a list."""
    try:
        return set(values)
    except TypeError as error:
        raise ArgumentError(
            f"the {name} must be a collection of hashable values, such as strings, integers or "
            f"tuples, but {error}"
        ) from None


def is_frame(value: object) -> bool:
    """Tell a table, of pandas or one that converts to it, without importing pandas."""
    return hasattr(type(value), "columns")


def require_word(word: object) -> None:
    """Refuse what is not a sequence of symbols."""
    if is_frame(word):
        raise WordError("a frame is a sample, not a word; use a method such as log_probabilities")
    if not isinstance(word, Iterable) or isinstance(word, Set | Mapping):
        raise WordError(
            f"a word is a string or a sequence of symbols, not {reprlib.repr(word)}; "
            "write a word of one symbol as [symbol]"
        )


def normalized(text: str) -> str:
    """Spell alike what looks alike: accents composed (NFC), and no-break spaces as spaces."""
    return text if text.isascii() else unicodedata.normalize("NFC", text).replace("\xa0", " ")


def require_symbol(symbol: object) -> None:
    """Refuse a missing value, such as NaN: it does not equal itself, so each would be a symbol."""
    if type(symbol).__name__ == "NAType" or symbol != symbol:
        raise WordError(
            f"{symbol!r} is a missing value, not a symbol; if it pads the words to one length, "
            "leave it out, as in [row[~pandas.isna(row)] for row in rows]"
        )


class Alphabet:
    """Symbols in canonical order; a symbol's code is its position.

    >>> alphabet = Alphabet({"open", "close"})
    >>> alphabet.encode(["open", "close", "reopen"])
    [1, 0, -1]
    >>> alphabet.decode([1, 0])
    ('open', 'close')
    """

    def __init__(self, symbols: Iterable[Symbol]) -> None:
        self.symbols: tuple[Any, ...] = tuple(canonical_order(as_set(symbols, "symbols")))
        self.index: dict[Symbol, int] = {symbol: code for code, symbol in enumerate(self.symbols)}
        own = [symbol for symbol in self.symbols if symbol is not UNKNOWN]
        self._is_text = bool(own) and all(isinstance(symbol, str) for symbol in own)
        self._is_numeric = bool(own) and all(isinstance(symbol, Integral) for symbol in own)
        self._reads_characters = all(isinstance(symbol, str) and len(symbol) == 1 for symbol in own)
        self.is_characters = self._reads_characters and UNKNOWN not in self.index

    def __len__(self) -> int:
        return len(self.symbols)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.symbols)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Alphabet) and self.symbols == other.symbols

    def __hash__(self) -> int:
        return hash(self.symbols)

    def __repr__(self) -> str:
        return f"Alphabet({list(self.symbols)!r})"

    def encode(self, word: Iterable[Any]) -> list[int]:
        """Code a word, refusing the slips that would silently give it probability 0.

        A symbol from outside is `UNKNOWN` where the alphabet has that, else `FOREIGN`.
        """
        require_word(word)
        if isinstance(word, str) and word and not self._reads_characters:
            raise WordError(
                f"the word {reprlib.repr(word)} is a string, but the model's symbols are tokens "
                f"such as {max(self.symbols, key=lambda symbol: len(str(symbol)))!r}; "
                "pass a list of tokens, for example word.split()"
            )
        index = self.index
        word = self.respelled(word) if isinstance(word, str) else word
        try:
            return [index[symbol] if symbol in index else self._outside(symbol) for symbol in word]
        except TypeError:
            raise WordError(
                f"the word {reprlib.repr(word)} holds a symbol that is not hashable; "
                "pass one word, as a flat sequence of symbols"
            ) from None

    def decode(self, codes: Iterable[int]) -> Word:
        """Spell a word: a string where every symbol is one character, else a tuple."""
        symbols = [self.symbols[code] for code in codes]
        return "".join(symbols) if self.is_characters else tuple(symbols)

    def respelled(self, word: str) -> str:
        """Write a string's accents as this alphabet has them: composed, or as separate marks."""
        if word.isascii():
            return word
        forms = word, unicodedata.normalize("NFC", word), unicodedata.normalize("NFD", word)
        return min(forms, key=lambda form: sum(letter not in self.index for letter in form))

    @cached_property
    def _look_alikes(self) -> dict[str, int]:
        return {normalized(s): code for code, s in enumerate(self.symbols) if isinstance(s, str)}

    def _outside(self, symbol: Symbol) -> int:
        require_symbol(symbol)
        if isinstance(symbol, str) and normalized(symbol) in self._look_alikes:
            return self._look_alikes[normalized(symbol)]
        if self._is_text and isinstance(symbol, Integral):
            raise WordError(
                f"the symbol {symbol} is an integer, but the model's symbols are text such as "
                f"{self.symbols[0]!r}; convert with str(symbol)"
            )
        if self._is_numeric and isinstance(symbol, str):
            raise WordError(
                f"the symbol {symbol!r} is text, but the model's symbols are integers such as "
                f"{self.symbols[0]!r}; convert with int(symbol)"
            )
        return self.index.get(UNKNOWN, FOREIGN)
