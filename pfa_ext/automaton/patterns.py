"""Patterns: the ways to name a regular set of words, each turned into a plain `DFA`."""

from __future__ import annotations

import re
import reprlib
from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

from automata.base.exceptions import AutomatonException, RegexException
from automata.fa.dfa import DFA
from automata.fa.nfa import NFA

from pfa_ext.core.alphabet import UNKNOWN, Alphabet, Symbol
from pfa_ext.core.errors import WordError

Pattern: TypeAlias = DFA | NFA | str | Sequence[Any]

_OPERATORS = frozenset("*|()?&+.^{}[]")
_QUOTED = re.compile(r"\\.|(?<=\[)[^\]]*(?=\])", re.DOTALL)  # an escape, or the inside of a class
_ANY_RUN = -2  # `...` among the codes of symbols


def pattern_dfa(pattern: Pattern, alphabet: Iterable[Symbol]) -> DFA:
    """Return the partial `DFA`, over exactly this alphabet, of the words that match a pattern.

    A pattern is a `DFA`, an `NFA`, a list of symbols with `...` for any run, or an automata-lib
    regex. It has to match the whole word.

    >>> dfa = pattern_dfa([..., "wait", ...], {"open", "wait"})
    >>> dfa.accepts_input(["open", "wait"]), dfa.accepts_input(["open"])
    (True, False)
    """
    if not isinstance(alphabet, Alphabet):
        alphabet = Alphabet(alphabet)
    if isinstance(pattern, str):
        return _over(DFA.from_nfa(_regex_nfa(pattern, alphabet)), alphabet)
    if isinstance(pattern, list | tuple):
        return _glob_dfa(pattern, alphabet)
    if not isinstance(pattern, DFA | NFA):
        raise WordError(
            f"{reprlib.repr(pattern)} is not a pattern; give a DFA, an NFA, a regex, "
            "or a list of symbols with ... for any run"
        )
    alphabet.encode(Alphabet(pattern.input_symbols))  # refuses integers for text, and the reverse
    return _over(pattern if isinstance(pattern, DFA) else DFA.from_nfa(pattern), alphabet)


def _over(dfa: DFA, alphabet: Alphabet) -> DFA:
    """Drop the transitions on symbols from outside the alphabet."""
    return DFA(
        states=dfa.states,
        input_symbols=set(alphabet),
        transitions={
            state: {symbol: target for symbol, target in row.items() if symbol in alphabet.index}
            for state, row in dfa.transitions.items()
        },
        initial_state=dfa.initial_state,
        final_states=dfa.final_states,
        allow_partial=True,
    )


def _regex_nfa(regex: str, alphabet: Alphabet) -> NFA:
    tokens = [s for s in alphabet if not (isinstance(s, str) and len(s) == 1)]
    if tokens:
        named = "the outcome" if tokens[0] is UNKNOWN else "tokens such as"
        raise WordError(
            f"a regex knows only characters, but the model has {named} {tokens[0]!r}; "
            "write a list of symbols with ... for any run, or pass a DFA"
        )
    clashes = sorted(_OPERATORS.intersection(_QUOTED.sub("", regex), alphabet))
    if clashes:
        raise WordError(
            f"{clashes[0]!r} in the regex {regex!r} is both an operator and a symbol; "
            f"write \\{clashes[0]} for the symbol, or pass a list or a DFA"
        )
    try:
        return NFA.from_regex(regex, input_symbols=set(alphabet))
    except (AutomatonException, RegexException, IndexError) as error:
        raise WordError(
            f"{regex!r} is not a regex over the symbols {reprlib.repr(alphabet.symbols)}: {error}"
        ) from None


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
