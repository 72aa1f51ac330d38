"""Theorem 3 of de la Higuera and Oncina (2004): a DFA as a distribution over signed words.

With k letters, an accepted word w has p(w+) = (2k)^-|w| / 2 and p(w-) = 0, and a rejected word
the reverse. So one probability tells what one membership query would.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import TypeAlias

from automata.fa.dfa import DFA

from pfa_ext.automaton.construction import Arc
from pfa_ext.automaton.sdfa import SDFA
from pfa_ext.automaton.table import State, Table
from pfa_ext.automaton.weighted import WeightedDFA
from pfa_ext.core.alphabet import Symbol, Word
from pfa_ext.core.errors import ArgumentError, ModelError
from pfa_ext.core.weights import ROW_TOLERANCE, Weight, brief

Signs: TypeAlias = tuple[Symbol, Symbol]
SIGNS: Signs = ("+", "-")


def reduce_dfa(dfa: DFA, signs: Signs = SIGNS) -> SDFA:
    """Return the distribution that reads a word of the DFA and ends with the verdict on it.

    The DFA's states keep their names. A partial DFA gains a "sink", and both signs lead to "end".

    >>> sdfa = reduce_dfa(DFA.count_mod({"a", "b"}, 2, symbols_to_count={"a"}))
    >>> sdfa.probability("aa+"), sdfa.probability("aa-"), sdfa.probability("a-")
    (Fraction(1, 32), Fraction(0, 1), Fraction(1, 8))
    """
    return _signed(dfa, signs)


def _signed(dfa: DFA, signs: Signs) -> SDFA:
    if not isinstance(dfa, DFA):
        raise ArgumentError(
            f"the reduction takes a DFA, not a {type(dfa).__name__}; convert an NFA with "
            "DFA.from_nfa, or learn from a function with sdfa_from_membership"
        )
    symbols = dfa.input_symbols
    accept, reject = checked_signs(signs, symbols)
    sink, end = _fresh("sink", dfa.states), _fresh("end", dfa.states)
    rows = {state: dfa.transitions.get(state, {}) for state in dfa.states}
    if any(len(row) < len(symbols) for row in rows.values()):
        rows[sink] = {}
    letter, sign = reading_probability(len(symbols), 1), signed_probability(len(symbols), 0)
    arcs: list[Arc] = []
    for state, row in rows.items():
        arcs += [(state, symbol, row.get(symbol, sink), letter) for symbol in symbols]
        arcs.append((state, accept if state in dfa.final_states else reject, end, sign))
    return SDFA.from_arcs(
        arcs,
        final_weights={end: 1},
        initial_state=dfa.initial_state,
        input_symbols={*symbols, accept, reject},
    )


def reading_probability(letters: int, length: int) -> Fraction:
    """Return the chance that a signed word starts with a given word of letters."""
    return Fraction(1, (2 * letters or 1) ** length)


@lru_cache(maxsize=1024)
def signed_probability(letters: int, length: int) -> Fraction:
    """Return the probability of a word with its right sign. With no letters, it is certain."""
    return reading_probability(letters, length) / (2 if letters else 1)


def checked_signs(signs: Iterable[Symbol], symbols: Collection[Symbol]) -> Signs:
    """Refuse signs that are not two new symbols."""
    pair = tuple(signs) if isinstance(signs, str | tuple | list) else ()
    if len(pair) != 2 or pair[0] == pair[1]:
        raise ArgumentError(f"signs must be two different symbols such as {SIGNS}, not {signs!r}")
    for sign in pair:
        if sign in symbols:
            raise ArgumentError(
                f"the sign {sign!r} is already a symbol of the alphabet; "
                f"pass others, such as signs={fresh_signs(symbols)}"
            )
    return pair[0], pair[1]


def fresh_signs(symbols: Collection[Symbol]) -> Signs:
    """Return two signs that are not in an alphabet."""
    pairs = (SIGNS, ("✓", "✗"), (_fresh("accept", symbols), _fresh("reject", symbols)))
    return next(pair for pair in pairs if not any(sign in symbols for sign in pair))


def _fresh(name: str, taken: Collection[State]) -> str:
    while name in taken:
        name += "'"
    return name


@dataclass(frozen=True)
class ReductionCheck:
    """True if the identity holds for all words. Otherwise `word` breaks it."""

    word: Word | None = None
    expected: Weight | None = None
    found: Weight | None = None

    def __bool__(self) -> bool:
        return self.word is None

    def __repr__(self) -> str:
        if self.word is None:
            return "<the identity holds for every word>"
        return f"<p({self.word!r}) is {brief(self.found)}, but should be {brief(self.expected)}>"


def verify_reduction(dfa: DFA, sdfa: WeightedDFA, signs: Signs = SIGNS) -> ReductionCheck:
    """Decide whether an automaton gives every word the probability that Theorem 3 prescribes.

    It may have any states and weights. Floats are compared within a relative 1e-9.

    >>> even, odd = (DFA.count_mod({"a"}, 2, remainders={r}) for r in (0, 1))
    >>> bool(verify_reduction(even, reduce_dfa(even)))
    True
    >>> verify_reduction(even, reduce_dfa(odd))
    <p('+') is 0, but should be 1/2>
    """
    _require_weighted(sdfa)
    identity = _signed(dfa, signs)
    word = identity.counterexample(sdfa, tolerance=0.0 if sdfa.is_exact else ROW_TOLERANCE)
    if word is None:
        return ReductionCheck()
    return ReductionCheck(word, _weight(identity, word), _weight(sdfa, word))


def _weight(automaton: WeightedDFA, word: Word) -> Weight:
    is_known = automaton.input_symbols.issuperset(word)  # type: ignore[attr-defined]
    return automaton.weight(list(word)) if is_known else automaton.table.kind.zero


def recover_dfa(sdfa: WeightedDFA, signs: Signs = SIGNS) -> DFA:
    """Return the complete DFA behind a reduction, and refuse any other automaton.

    >>> dfa = DFA.from_substring({"a", "b"}, "ab")
    >>> recover_dfa(reduce_dfa(dfa)) == dfa
    True
    """
    _require_weighted(sdfa)
    signs = checked_signs(signs, ())
    if not any(sign in sdfa.input_symbols for sign in signs):
        raise ModelError(f"the automaton reads neither of {signs}; pass the signs= that it uses")
    dfa = accepted_language(sdfa.trim().table, signs)
    check = verify_reduction(dfa, sdfa, signs)
    if not check:
        raise ModelError(
            f"the automaton is not the reduction of a DFA, since {repr(check)[1:-1]}; "
            "use .support for the DFA of any automaton's words"
        )
    return dfa


def accepted_language(table: Table, signs: Signs) -> DFA:
    """Return the DFA of the words w to which any weighted table gives w+ a positive weight."""
    alphabet, names = table.alphabet, table.names
    letters = {code: symbol for code, symbol in enumerate(alphabet) if symbol not in signs}
    accept = alphabet.index.get(signs[0], -1)
    transitions: dict[State, dict[Symbol, State]] = {}
    accepting = set()
    queue, seen = [table.initial], {table.initial}
    for state in queue:
        row = table.rows[state]
        targets = {letters[code]: target for code, (target, _) in row.items() if code in letters}
        transitions[names[state]] = {symbol: names[target] for symbol, target in targets.items()}
        if accept in row and table.finals[row[accept][0]]:
            accepting.add(names[state])
        queue += set(targets.values()) - seen
        seen.update(targets.values())
    return DFA(
        states=set(transitions),
        input_symbols=set(letters.values()),
        transitions=transitions,  # type: ignore[arg-type]
        initial_state=names[table.initial],
        final_states=accepting,
        allow_partial=any(len(row) < len(letters) for row in transitions.values()),
    )


def _require_weighted(automaton: object) -> None:
    if not isinstance(automaton, WeightedDFA):
        raise ArgumentError(
            f"expected an automaton with weights, not a {type(automaton).__name__}; "
            "reduce_dfa(dfa) builds one"
        )
