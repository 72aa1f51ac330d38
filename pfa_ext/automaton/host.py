"""What it takes for a weighted automaton to be automata-lib's `DFA` of its support.

The host builds results through `self.__class__`, caches by weak reference, and joins symbols
into strings. So each such method goes through a plain `DFA`, and words are spelled on the way.
"""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Set
from functools import cached_property, wraps
from typing import Any

from automata.fa.dfa import DFA
from frozendict import frozendict

from pfa_ext.automaton.table import Table
from pfa_ext.core.alphabet import FOREIGN, Word
from pfa_ext.core.errors import WordError


def _of_support(method: Any) -> Any:
    """Make one of the host's methods act on the plain supports of its operands."""
    name = method.__name__

    @wraps(method, updated=())
    def delegate(self: SupportDFA, *args: Any, **kwargs: Any) -> Any:
        plain = [arg.support if isinstance(arg, SupportDFA) else arg for arg in args]
        return getattr(self.support, name)(*plain, **kwargs)

    return delegate


def respelled(
    dfa: DFA, spelling: Mapping[Any, Any], symbols: Iterable[Any], skipped: Set[Any] = frozenset()
) -> DFA:
    """Return a partial DFA over new symbols: those in `spelling` move, and `skipped` ones stay."""
    return DFA(
        states=dfa.states,
        input_symbols=set(symbols),
        transitions={
            state: {spelling[symbol]: to for symbol, to in row.items() if symbol in spelling}
            | dict.fromkeys(skipped, state)
            for state, row in dfa.transitions.items()
        },
        initial_state=dfa.initial_state,
        final_states=dfa.final_states,
        allow_partial=True,
    )


class SupportDFA(DFA):
    """A `DFA` whose states and transitions are views of a `Table`, built when first read."""

    table: Table
    allow_partial = True

    def _adopt(self, table: Table) -> None:
        object.__setattr__(self, "table", table)
        self.clear_cache()

    @cached_property
    def states(self) -> Set[Any]:  # type: ignore[override]
        """The names of the states."""
        return frozenset(self.table.names)

    @cached_property
    def input_symbols(self) -> Set[Any]:  # type: ignore[override]
        """The alphabet."""
        return frozenset(self.table.alphabet)

    @cached_property
    def initial_state(self) -> Any:
        """The name of the state where every word starts."""
        return self.table.names[self.table.initial]

    @cached_property
    def transitions(self) -> Mapping[Any, Mapping[Any, Any]]:  # type: ignore[override]
        """The transitions of positive weight, as state to symbol to state."""
        return self._by_arc(lambda target, _: self.table.names[target])

    @cached_property
    def final_states(self) -> Set[Any]:  # type: ignore[override]
        """The states of positive final weight."""
        pairs = zip(self.table.names, self.table.finals, strict=True)
        return frozenset(name for name, weight in pairs if weight)

    def _by_arc(self, value: Callable[[int, Any], Any]) -> Mapping[Any, Mapping[Any, Any]]:
        symbols = self.table.alphabet.symbols
        return frozendict(
            (name, frozendict({symbols[code]: value(*arc) for code, arc in row.items()}))
            for name, row in zip(self.table.names, self.table.rows, strict=True)
        )

    @cached_property
    def support(self) -> DFA:
        """The plain `DFA` of the words of positive weight."""
        return self._plain(self.input_symbols, self.transitions)

    @cached_property
    def _spelled(self) -> DFA:
        """The support with one character a symbol, on which the host's word methods are right."""
        names = self.table.names
        transitions = {
            name: {chr(code): names[target] for code, (target, _) in row.items()}
            for name, row in zip(names, self.table.rows, strict=True)
        }
        # The host cannot walk an empty alphabet, and an unused letter changes no word.
        return self._plain(set(map(chr, range(len(self.table.alphabet) or 1))), transitions)

    def _plain(self, symbols: Set[Any], transitions: Mapping[Any, Mapping[Any, Any]]) -> DFA:
        return DFA(
            states=self.states,
            input_symbols=symbols,
            transitions=transitions,
            initial_state=self.initial_state,
            final_states=self.final_states,
            allow_partial=True,
        )

    def _unspell(self, text: str) -> Any:
        return self.table.alphabet.decode(map(ord, text))

    union = _of_support(DFA.union)
    intersection = _of_support(DFA.intersection)
    difference = _of_support(DFA.difference)
    symmetric_difference = _of_support(DFA.symmetric_difference)
    complement = _of_support(DFA.complement)
    minify = _of_support(DFA.minify)
    to_partial = _of_support(DFA.to_partial)
    to_complete = _of_support(DFA.to_complete)
    isempty = _of_support(DFA.isempty)
    isfinite = _of_support(DFA.isfinite)
    cardinality = _of_support(DFA.cardinality)
    minimum_word_length = _of_support(DFA.minimum_word_length)
    maximum_word_length = _of_support(DFA.maximum_word_length)

    # These stay bound to `DFA`: a language alone has no weights.
    from_prefix: Any = DFA.from_prefix
    from_suffix: Any = DFA.from_suffix
    from_substring: Any = DFA.from_substring
    from_substrings: Any = DFA.from_substrings
    from_subsequence: Any = DFA.from_subsequence
    of_length: Any = DFA.of_length
    count_mod: Any = DFA.count_mod
    universal_language: Any = DFA.universal_language
    empty_language: Any = DFA.empty_language
    nth_from_start: Any = DFA.nth_from_start
    nth_from_end: Any = DFA.nth_from_end
    from_finite_language: Any = DFA.from_finite_language
    from_nfa: Any = DFA.from_nfa

    def __lt__(self, other: DFA) -> bool:
        return self <= other and not self >= other if isinstance(other, DFA) else NotImplemented

    def __gt__(self, other: DFA) -> bool:
        return self >= other and not self <= other if isinstance(other, DFA) else NotImplemented

    def __bool__(self) -> bool:
        return not self.isempty()

    def __contains__(self, item: Any) -> bool:
        return isinstance(item, Iterable) and self.accepts_input(item)  # type: ignore[arg-type]

    def __iter__(self) -> Iterator[Any]:
        return map(self._unspell, self._spelled if self else ())

    def read_input_stepwise(
        self, input_str: Word, ignore_rejection: bool = False
    ) -> Generator[Any, None, None]:
        """Yield the state before each symbol and after the last; `None` once off the arcs."""
        alphabet = self.table.alphabet
        foreign = object()
        word: Any = [
            foreign if code == FOREIGN else alphabet.symbols[code]
            for code in alphabet.encode(input_str)
        ]
        return super().read_input_stepwise(word, ignore_rejection)

    def words_of_length(self, k: int) -> Generator[Any, None, None]:
        """Yield the words of positive weight that have `k` symbols, in canonical order."""
        yield from map(self._unspell, self._spelled.words_of_length(k))

    def random_word(self, k: int, *, seed: int | None = None) -> Any:
        """Draw uniformly among the support's words of `k` symbols; `sample` uses the weights."""
        return self._unspell(self._spelled.random_word(k, seed=seed))

    def successors(
        self,
        input_str: Word | None,
        *,
        strict: bool = True,
        key: Callable[[Any], Any] | None = None,
        reverse: bool = False,
        min_length: int = 0,
        max_length: int | None = None,
    ) -> Generator[Any, None, None]:
        """Yield the words after the given one in lexicographic order, or with `reverse` before."""
        alphabet = self.table.alphabet
        codes = [] if input_str is None else alphabet.encode(input_str)
        if input_str is not None and FOREIGN in codes:
            raise WordError(
                f"{input_str[codes.index(FOREIGN)]!r} is not in the alphabet, "
                "so it has no place in the order of words"
            )
        start = None if input_str is None else "".join(map(chr, codes))
        order = (lambda letter: key(alphabet.symbols[ord(letter)])) if key and alphabet else None
        shortest = max(min_length, reverse)  # going back, the host misjudges the empty word
        words = self._spelled.successors(
            start,
            strict=strict,
            key=order,
            reverse=reverse,
            min_length=shortest,
            max_length=max_length,
        )
        yield from map(self._unspell, words)
        if shortest > min_length and () in self and (start != "" or not strict):
            yield self._unspell("")
