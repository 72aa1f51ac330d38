"""The negative results of de la Higuera and Oncina (2004), as teachers that any learner can face.

Each keeps a family of k^n automata, one for each secret word, and answers as if the secret were
none of those that the query touches. Only when no other is left does it settle on one. So every
answer is true of every secret in `remaining`, and a learner that stops early is guessing.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable
from fractions import Fraction
from itertools import product

from automata.fa.dfa import DFA

from pfa_ext.automaton.patterns import Pattern
from pfa_ext.automaton.reachability import exits, witness
from pfa_ext.automaton.sdfa import SDFA
from pfa_ext.automaton.weighted import WeightedDFA
from pfa_ext.core.alphabet import Symbol, Word
from pfa_ext.core.errors import require_count
from pfa_ext.core.seeds import Seed
from pfa_ext.core.weights import Weight
from pfa_ext.queries import families
from pfa_ext.queries.ledger import Spelled, spell
from pfa_ext.queries.oracles import AutomatonOracle, Oracle
from pfa_ext.queries.reduction import SIGNS, reduce_dfa


class Adversary(Oracle, ABC):
    """A teacher that puts off choosing its secret of `length` symbols."""

    _signs: tuple[Symbol, ...] = ()
    _answers_prefixes = True

    def __init__(
        self, length: int, alphabet: Iterable[Symbol] = "ab", *, seed: Seed = None
    ) -> None:
        self.length, self._letters = (
            require_count("length", length, 1),
            families.secret_alphabet(alphabet),
        )
        self._ruled_out: set[Spelled] = set()
        self._settled: AutomatonOracle | None = None
        self._decoy = self._cover_story()
        super().__init__(
            (*self._letters, *self._signs),
            probability=self._probability,
            prefix_probability=self._prefix_probability if self._answers_prefixes else None,
            counterexample=self._counterexample,
            sample=self._sample,
            seed=seed,
        )

    @abstractmethod
    def language(self, secret: Word) -> SDFA:
        """Return the member of the family that has this secret."""

    @abstractmethod
    def _cover_story(self) -> WeightedDFA:
        """Return the automaton whose word weights and path weights are the evasive answers."""

    @abstractmethod
    def _touched(self, word: Spelled) -> Iterable[Spelled]:
        """Return the secrets under which an evasive answer about a word might be false."""

    @property
    def remaining(self) -> int:
        """How many secrets agree with every answer so far."""
        return 1 if self._settled else len(self._letters) ** self.length - len(self._ruled_out)

    def reveal(self) -> SDFA:
        """Settle on a secret that agrees with every answer, and return its automaton."""
        return self._settle().target

    def _settle(self) -> AutomatonOracle:
        if self._settled is None:
            codes = product(range(len(self._letters)), repeat=self.length)
            secret = next(w for w in map(self._letters.decode, codes) if w not in self._ruled_out)
            self._settled = AutomatonOracle(self.language(secret), seed=self._rng)
        return self._settled

    def _evades(self, word: Spelled) -> bool:
        """Rule out the secrets that a word touches, if that leaves one."""
        secrets = {spell(self._letters, part) for part in self._touched(word)} - self._ruled_out
        touched = {
            secret
            for secret in secrets
            if len(secret) == self.length and all(a in self._letters.index for a in secret)
        }
        if self.remaining == 1 or len(touched) == self.remaining:
            return False
        self._ruled_out |= touched
        return True

    def _probability(self, word: Spelled) -> Weight:
        return self._decoy.weight(word) if self._evades(word) else self.reveal().probability(word)

    def _prefix_probability(self, word: Spelled) -> Weight:
        if self._evades(word):
            return self._decoy.table.path_weight(self._decoy.alphabet.encode(word))
        return self.reveal().prefix_probability(word)

    def _counterexample(self, hypothesis: WeightedDFA) -> Word | None:
        word, table = self._decoy.counterexample(hypothesis), hypothesis.table
        if word is not None and not self._decoy.final_weights:  # a shortest word tells the least
            word = table.alphabet.decode(witness(exits(table), table.initial))
        if word is not None and self._evades(word):
            return word
        return self._settle().counterexample(hypothesis)

    def _sample(self, pattern: Pattern | None) -> Word | None:
        return self._settle().sample(pattern)

    def _uniform(self, targets: Iterable[int], finals: dict[int, int]) -> WeightedDFA:
        chance = Fraction(1, len(self._letters))
        arcs = [(q, a, r, chance) for q, r in enumerate(targets) for a in self._letters]
        return WeightedDFA.from_arcs(
            arcs, final_weights=finals, initial_state=0, input_symbols=self._letters
        )


class LockAdversary(Adversary):
    """Theorem 3: the reduction of a lock takes k^n - 1 membership queries, or one counterexample.

    `is_member` puts the same questions about the lock itself.

    >>> lock = LockAdversary(3)
    >>> lock.probability("aba+"), lock.is_member("abb"), lock.remaining
    (Fraction(0, 1), False, 6)
    """

    _signs = SIGNS

    def language(self, secret: Word) -> SDFA:
        """Return the reduction of the lock that has this secret."""
        return reduce_dfa(families.lock_dfa(secret, self._letters))

    def is_member(self, word: Word) -> bool:
        """Tell whether a word opens the lock."""
        return bool(self.probability([*spell(self._letters, word), SIGNS[0]]))

    def _cover_story(self) -> WeightedDFA:
        return reduce_dfa(DFA.empty_language(set(self._letters)))

    def _touched(self, word: Spelled) -> Iterable[Spelled]:
        return [word[:-1]] if word and word[-1] in SIGNS else []


class PointMassAdversary(Adversary):
    """Theorem 6 fails for a learner whose hypotheses are distributions: it needs k^n - 1 queries.

    Any word of such a hypothesis refutes it. The zero automaton has none, and forces the secret.
    """

    _answers_prefixes = False

    def language(self, secret: Word) -> SDFA:
        """Return the point mass on this secret."""
        return families.point_mass(secret, self._letters)

    def _cover_story(self) -> WeightedDFA:
        return self._uniform([], {})

    def _touched(self, word: Spelled) -> Iterable[Spelled]:
        return [word]


class BlockAdversary(Adversary):
    """Theorem 8 fails for a learner whose hypotheses are distributions.

    A query or a counterexample of m symbols rules out at most m / n secrets.
    """

    def language(self, secret: Word) -> SDFA:
        """Return the distribution that draws blocks until one is this secret."""
        return families.block_language(secret, self._letters)

    def _cover_story(self) -> WeightedDFA:
        return self._uniform([0], {})

    def _touched(self, word: Spelled) -> Iterable[Spelled]:
        return [word[start : start + self.length] for start in range(0, len(word), self.length)]


class ExtensionAdversary(Adversary):
    """Theorem 7: prefix queries alone need k^n - 1 queries. One specific sample is enough."""

    def language(self, secret: Word) -> SDFA:
        """Return the uniform distribution on words of one length, with this secret extended."""
        return families.extension_language(secret, self._letters)

    def _cover_story(self) -> WeightedDFA:
        return self._uniform(range(1, self.length + 1), {self.length: 1})

    def _touched(self, word: Spelled) -> Iterable[Spelled]:
        is_extension = len(word) == self.length + 1 and word[-1] == self._letters.symbols[0]
        return [word[:-1] if is_extension else word]

    def _prefix_probability(self, word: Spelled) -> Weight:
        if len(word) <= self.length:  # the same under every secret
            return self._decoy.table.path_weight(self._decoy.alphabet.encode(word))
        return super()._prefix_probability(word)
