"""Equivalence queries on a DFA, decided by tests under a bound on the target's states.

This is the W-method (Vasilevskii 1973; Chow 1978) with harmonised state identifiers: reach each
state, read every short word, and check where that led. Each state that the target may have
beyond the hypothesis's adds one symbol to those words, which is why the test explodes.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice, product, takewhile

from automata.fa.dfa import DFA

from pfa_ext.core.alphabet import Alphabet
from pfa_ext.core.errors import LimitError
from pfa_ext.queries.ledger import Spelled, letters

_HOPELESS_SHARE = 20  # a test that cannot finish gets this part of its limit, to find a fault
_HOPELESS_DEPTH = 1_000  # and words this much longer than it takes to reach and identify a state


class IndexedDFA:
    """The reachable part of a DFA, made complete, with its states numbered breadth-first."""

    def __init__(self, dfa: DFA, alphabet: Alphabet) -> None:
        self.alphabet, self.letters = alphabet, letters(alphabet)
        self.access: list[Spelled] = [alphabet.decode([])]
        self.successors: list[list[int]] = []
        states, number = [dfa.initial_state], {dfa.initial_state: 0}
        for state, word in zip(states, self.access, strict=True):
            targets = list(map(dfa.transitions.get(state, {}).get, alphabet.symbols))
            for target, letter in zip(targets, self.letters, strict=True):
                if target not in number:
                    number[target] = len(states)
                    states.append(target)
                    self.access.append(word + letter)
            self.successors.append([number[target] for target in targets])
        self.accepting = [state in dfa.final_states for state in states]

    def after(self, word: Spelled, state: int = 0) -> int:
        """Return the state that a word leads to."""
        for symbol in word:
            state = self.successors[state][self.alphabet.index[symbol]]
        return state

    def accepts(self, word: Spelled, state: int = 0) -> bool:
        """Tell whether a word is accepted from a state."""
        return self.accepting[self.after(word, state)]

    def difference(self, other: IndexedDFA) -> Spelled | None:
        """Return a shortest word that just one of two automata accepts, or `None`."""
        queue, seen = [(0, 0, self.access[0])], {(0, 0)}
        for left, right, word in queue:
            if self.accepting[left] != other.accepting[right]:
                return word
            pairs = zip(self.successors[left], other.successors[right], strict=True)
            for pair, letter in zip(pairs, self.letters, strict=True):
                if pair not in seen:
                    seen.add(pair)
                    queue.append((*pair, word + letter))
        return None


def conformance_tests(dfa: IndexedDFA, max_states: int, limit: int) -> Iterator[Spelled]:
    """Yield words, shallow ones first, on one of which any other DFA within the bound differs.

    If there are more than `limit`, yield only the first few, and then raise.
    """
    identifiers = _identifiers(dfa)
    depth = max_states - len({tuple(known.items()) for known in identifiers}) + 1
    breadth, size = len(dfa.letters), sum(map(len, identifiers))
    middles = depth + 1 if breadth <= 1 else (breadth ** min(depth + 1, 64) - 1) // (breadth - 1)
    tests = _tests(dfa, identifiers, depth if breadth else 0)
    if size * middles <= limit or not breadth:
        yield from tests
        return
    short = takewhile(lambda word: len(word) <= 2 * len(identifiers) + _HOPELESS_DEPTH, tests)
    yield from islice(short, limit // _HOPELESS_SHARE)
    raise LimitError(
        f"to rule out up to {max_states:,} states, a hypothesis of {len(identifiers):,} needs "
        f"every word of {depth:,} symbols from each state, past the budget of {limit:,} queries; "
        "lower max_states, raise max_queries, or test at random with epsilon and delta"
    )


def _tests(
    dfa: IndexedDFA, identifiers: list[dict[Spelled, bool]], depth: int
) -> Iterator[Spelled]:
    for length in range(depth + 1):
        for codes in product(range(len(dfa.letters)), repeat=length):
            middle = dfa.alphabet.decode(codes)
            for state, access in enumerate(dfa.access):
                for suffix in identifiers[dfa.after(middle, state)]:
                    yield access + middle + suffix


def _identifiers(dfa: IndexedDFA) -> list[dict[Spelled, bool]]:
    """Give each state its verdicts on some suffixes. Unlike states differ on one that both have."""
    known: list[dict[Spelled, bool]] = [{} for _ in dfa.access]
    block_of = [0] * len(known)
    blocks: list[list[int]] = [list(range(len(known)))]

    def split(index: int, suffix: Spelled) -> None:
        parts = defaultdict(list)
        for state in blocks[index]:
            known[state][suffix] = dfa.accepts(suffix, state)
            parts[known[state][suffix]].append(state)
        blocks[index], *others = parts.values()
        for part in others:
            for state in part:
                block_of[state] = len(blocks)
            blocks.append(part)

    def separator(block: list[int]) -> Spelled | None:
        for state, (code, letter) in product(block[1:], enumerate(dfa.letters)):
            left, right = dfa.successors[block[0]][code], dfa.successors[state][code]
            if block_of[left] != block_of[right]:
                return letter + next(v for v in known[left] if known[left][v] != known[right][v])
        return None

    split(0, dfa.access[0])
    size = 0
    while size < len(blocks):
        size = len(blocks)
        for index in range(size):
            if suffix := separator(blocks[index]):
                split(index, suffix)
    return known
