"""Patterns: the ways to name a regular set of words, each turned into a plain `DFA`."""

from __future__ import annotations

import difflib
import reprlib
from collections.abc import Iterable, Sequence, Set
from typing import Any, Literal, TypeAlias, get_args

from automata.fa.dfa import DFA
from automata.fa.nfa import NFA

from pfa_ext.automaton.host import respelled
from pfa_ext.automaton.regexes import regex_dfa
from pfa_ext.core.alphabet import Alphabet, Symbol, canonical_order
from pfa_ext.core.errors import ArgumentError, WordError

Pattern: TypeAlias = DFA | NFA | str | Sequence[Any]

OtherSymbols: TypeAlias = Literal["ignore", "mismatch"]
"""With "ignore", words are matched without the symbols that the pattern does not name. With
"mismatch", a symbol that only the pattern or only the model has matches nothing."""

_ANY_RUN = -2  # `...` among the codes of symbols


def pattern_dfa(
    pattern: Pattern, alphabet: Iterable[Symbol], other_symbols: OtherSymbols | None = None
) -> DFA:
    """Return the partial `DFA`, over exactly this alphabet, of the words that match a pattern.

    A pattern is a `DFA`, an `NFA`, a list of symbols with `...` for any run, or a regex. It has
    to match the whole word.

    >>> dfa = pattern_dfa([..., "wait", ...], {"open", "wait"})
    >>> dfa.accepts_input(["open", "wait"]), dfa.accepts_input(["open"])
    (True, False)
    """
    if other_symbols not in (None, *get_args(OtherSymbols)):
        raise ArgumentError(f"other_symbols is 'ignore' or 'mismatch', not {other_symbols!r}")
    symbols = alphabet if isinstance(alphabet, Alphabet) else Alphabet(alphabet)

    def on_lack(symbol: Symbol) -> None:
        if other_symbols != "mismatch":
            raise WordError(_lack(symbol, symbols))

    if isinstance(pattern, str):
        dfa = regex_dfa(pattern, symbols, on_lack)
        named = set(dfa.input_symbols)
    elif isinstance(pattern, list | tuple):
        dfa = _glob_dfa(pattern, symbols)
        items = [item for item in pattern if item is not ...]
        named = {symbols.symbols[symbols.index[item]] for item in items if item in symbols.index}
        for item in items:
            if item not in symbols.index:
                on_lack(item)
    elif isinstance(pattern, DFA | NFA):
        symbols.encode(Alphabet(pattern.input_symbols))  # refuses a mix of integers and text
        dfa = pattern if isinstance(pattern, DFA) else DFA.from_nfa(pattern)
        named = set(pattern.input_symbols)
        if not named.issuperset(symbols):  # else no symbol of the model can be misspelled
            for symbol in canonical_order(named.difference(symbols)):
                on_lack(symbol)
            if other_symbols is None:
                raise WordError(_gap(set(symbols) - named))
    else:
        raise WordError(
            f"{reprlib.repr(pattern)} is not a pattern; give a DFA, an NFA, a regex, "
            "or a list of symbols with ... for any run"
        )
    skipped = set(symbols) - named if other_symbols == "ignore" else set()
    return respelled(dfa, {symbol: symbol for symbol in symbols}, symbols, skipped)


def _lack(symbol: Symbol, alphabet: Alphabet) -> str:
    spellings = {str(own).casefold(): own for own in alphabet}
    nearest = difflib.get_close_matches(str(symbol).casefold(), spellings, n=1, cutoff=0)
    hint = f", and the nearest is {spellings[nearest[0]]!r}" if nearest else ""
    return (
        f"the pattern's {symbol!r} is no symbol of the model{hint}; "
        "correct it, or pass other_symbols='mismatch' to let it match nothing"
    )


def _gap(unread: Set[Symbol]) -> str:
    listed = reprlib.repr(canonical_order(unread))
    return (
        f"the pattern's automaton does not read the model's {listed}; "
        "add them to its input_symbols, or pass other_symbols='ignore' to pass over them in each "
        "word, or 'mismatch' to reject the words that hold one"
    )


def _glob_dfa(pattern: Sequence[Any], alphabet: Alphabet) -> DFA:
    """Track the set of matched positions. Those before the last gap reached add nothing."""
    codes = iter(alphabet.encode([item for item in pattern if item is not ...]))
    items = [_ANY_RUN if item is ... else next(codes) for item in pattern]
    end = len(items)

    def closed(positions: Iterable[int]) -> frozenset[int]:
        reached = list(positions)
        last_gap = 0
        for position in reached:
            if position < end and items[position] == _ANY_RUN:
                last_gap = max(last_gap, position)
                reached.append(position + 1)
        return frozenset(position for position in reached if position >= last_gap)

    subsets = [closed([0])]
    number = {subsets[0]: 0}
    transitions: dict[int, dict[Any, int]] = {}
    for state, subset in enumerate(subsets):
        transitions[state] = {}
        waiting = [p for p in subset if p < end and items[p] == _ANY_RUN]
        for code, symbol in enumerate(alphabet):
            target = closed(waiting + [p + 1 for p in subset if p < end and items[p] == code])
            if target:
                transitions[state][symbol] = number.setdefault(target, len(subsets))
                if len(number) > len(subsets):
                    subsets.append(target)
    return DFA(
        states=set(transitions),
        input_symbols=set(alphabet),
        transitions=transitions,
        initial_state=0,
        final_states={state for state, subset in enumerate(subsets) if end in subset},
        allow_partial=True,
    )
