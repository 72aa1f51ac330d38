"""`LearnedModel`: the small automaton that a person reads, and the smoothing that predicts."""

from __future__ import annotations

import math
from collections.abc import Mapping
from fractions import Fraction
from functools import cached_property
from itertools import chain, pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from pfa_ext.automaton.mass import rescale_rows
from pfa_ext.automaton.sdfa import SDFA
from pfa_ext.automaton.table import Row, Table
from pfa_ext.core.alphabet import END, FOREIGN, UNKNOWN, Alphabet, Word, require_word
from pfa_ext.core.arrays import Floats, Ints
from pfa_ext.core.errors import WordError
from pfa_ext.core.sample import Sample, SampleLike, Spelling, as_sample
from pfa_ext.core.seeds import Seed
from pfa_ext.core.weights import Kind
from pfa_ext.passive import anomalies
from pfa_ext.passive.anomalies import Finding, Steps
from pfa_ext.passive.backoff import Backoff
from pfa_ext.passive.counts import Counts
from pfa_ext.passive.mixture import Mixture
from pfa_ext.passive.sealing import sealed
from pfa_ext.passive.stream import Stream

if TYPE_CHECKING:
    import networkx as nx


class LearnedModel:
    """What `learn` returns.

    Attributes
    ----------
    free_energy
        Minus the log evidence of the training words and of the automaton's structure, in nats.
    symbols
        Whether words were "tokens" or "characters", so that files are read the same way.
    reading
        The options with which its data was read, for `read_sample(path, like=model)`.
    """

    def __init__(
        self,
        alphabet: Alphabet,
        traffic: Counts,
        mixture: Mixture,
        bigram: Backoff,
        free_energy: float,
        method: str,
        symbols: Spelling,
        reading: Mapping[str, Any],
    ) -> None:
        self.reading = reading
        self.alphabet, self.traffic, self.mixture, self.bigram = alphabet, traffic, mixture, bigram
        self.method, self.free_energy, self.symbols = method, free_energy, symbols
        self._seal()

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._seal()  # copying and unpickling make arrays writable

    def _seal(self) -> None:
        parts = sealed(len(self.alphabet), self.traffic, self.mixture, self.bigram)
        self.traffic, self.mixture, self.bigram = parts

    @cached_property
    def automaton(self) -> SDFA:
        """The observed transitions, with exact relative frequencies. State 0 is initial."""
        (starts, symbols, counts), targets = self.traffic
        cells = list(
            zip(symbols.tolist(), targets.tolist(), map(Fraction, counts.tolist()), strict=True)
        )
        rows: list[Row] = [
            {symbol: (target, count) for symbol, target, count in cells[first:end]}
            for first, end in pairwise(starts.tolist())
        ]
        finals = [row.pop(len(self.alphabet), (0, Fraction(0)))[1] for row in rows]
        table = Table(self.alphabet, rows, finals, 0, range(len(rows)), Kind.EXACT)
        return SDFA.from_table(rescale_rows(table))

    @cached_property
    def counts(self) -> dict[int, dict[Any, float]]:
        """How often each state was left on each symbol in training; the key `END` is stopping."""
        rows = self.traffic.rows
        counts: dict[int, dict[Any, float]] = {state: {} for state in range(rows.size)}
        for state, code, count in zip(
            rows.sources.tolist(), rows.symbols.tolist(), rows.counts.tolist(), strict=True
        ):
            counts[state][self._outcomes[code]] = int(count) if count.is_integer() else count
        return counts

    @property
    def sequences(self) -> float:
        """The number of training words."""
        rows = self.traffic.rows
        total = float(rows.counts[rows.symbols == len(self.alphabet)].sum())
        return int(total) if total.is_integer() else total

    def log_probability(self, word: Word) -> float:
        """Return a word's smoothed log probability, which is finite for every word."""
        return -float(self.surprises(word).sum())

    def log_probabilities(self, sample: SampleLike) -> Floats:
        """Return each word's smoothed log probability, in the sample's order."""
        sample = as_sample(sample, self)
        return sample.per_word(self._entry_logs(sample))

    def bits_per_symbol(self, sample: SampleLike) -> float:
        """Return the mean code length of a sample, where each word's end counts as a symbol."""
        sample = as_sample(sample, self)
        if not len(sample):
            raise WordError("the sample is empty, so it has no bits a symbol")
        nats = -np.average(self._entry_logs(sample), weights=sample.counts)
        return float(nats / np.average(sample.lengths + 1, weights=sample.counts) / math.log(2))

    def surprises(self, word: Word) -> Floats:
        """Return minus the log probability of each symbol given those before, and of the end."""
        require_word(word)
        return -self.mixture.log_chances(self._stream(as_sample([word], self)))

    def anomaly_scores(self, sample: SampleLike) -> Floats:
        """Return how strange each word is, in nats: at least the surprise of its worst step."""
        sample = as_sample(sample, self)
        return sample.per_word(self._steps(sample).scores)

    def anomaly_threshold(self, normal: SampleLike, false_alarm_rate: float = 0.01) -> float:
        """Return the score that at most that share of normal words exceeds.

        `normal` has to be held out: the model finds its own training words less surprising.
        """
        return anomalies.calibrated_threshold(self.anomaly_scores(normal), false_alarm_rate)

    def anomalies(self, sample: SampleLike, threshold: float = -math.inf) -> list[Finding]:
        """Explain each word whose score is strictly above the threshold, in the sample's order."""
        sample = as_sample(sample, self)
        return anomalies.findings(sample, self._steps(sample), threshold)

    def next_symbol_distribution(self, prefix: Word = ()) -> dict[Any, float]:
        """Return the smoothed chance of each symbol after a prefix, and of `END` and `UNKNOWN`."""
        require_word(prefix)
        states = self.mixture.states_at(self._stream(as_sample([prefix], self)))
        return dict(zip(self._outcomes, self.mixture.rows(states[-1:])[0][0].tolist(), strict=True))

    def smoothed(self) -> SDFA:
        """Return the complete automaton, over the alphabet and `UNKNOWN`, that gives the scores."""
        return SDFA.from_table(self.mixture.table(self.alphabet))

    def sample(self, n: int, *, seed: Seed = None) -> Sample:
        """Draw `n` words from `automaton`."""
        return self.automaton.sample(n, seed=seed)

    def to_networkx(self) -> nx.MultiDiGraph[Any]:
        """Return the automaton's graph, which knows the number of training words too."""
        graph = self.automaton.to_networkx()
        graph.graph["sequences"] = self.sequences
        return graph

    @cached_property
    def _outcomes(self) -> tuple[Any, ...]:
        return (*self.alphabet, END, UNKNOWN)

    def _stream(self, sample: Sample) -> Stream:
        codes, stop = sample.codes_in(self.alphabet), len(self.alphabet)
        if sample.alphabet != self.alphabet:
            codes = np.where(codes == FOREIGN, np.int32(stop + 1), codes)
        return Stream.of(codes, sample.offsets, sample.counts.astype(float), stop)

    def _entry_logs(self, sample: Sample) -> Floats:
        stream = self._stream(sample)
        return np.add.reduceat(self.mixture.log_chances(stream), stream.offsets[:-1])

    def _steps(self, sample: Sample) -> Steps:
        stream = self._stream(sample)
        surprises = -self.mixture.log_chances(stream)
        is_unseen = self.mixture.parts[0].is_unseen(stream)

        def expected_at(steps: Ints) -> list[dict[Any, float]]:
            states = self.mixture.states_at(stream)[steps]
            return anomalies.expectations(self.mixture, self._outcomes, states)

        pair_surprises = -self.bigram.log_chances(stream)
        scores = anomalies.smoothed_scores(surprises, is_unseen, pair_surprises, stream.offsets)
        return Steps(surprises, scores, stream.offsets, expected_at)

    def _repr_mimebundle_(self, *args: Any, **kwargs: Any) -> dict[str, Any]:
        from pfa_ext.drawing.diagram import notebook_bundle

        return notebook_bundle(self)

    def __eq__(self, other: object) -> bool:
        """Two models are equal when their alphabets, counts and predictors are."""
        if not isinstance(other, LearnedModel):
            return NotImplemented
        ours, theirs = self._contents(), other._contents()
        is_alike = self.alphabet == other.alphabet and len(ours) == len(theirs)
        return is_alike and all(map(np.array_equal, ours, theirs))

    def _contents(self) -> list[Any]:
        predictors = chain(*self.mixture.parts, self.bigram)
        return [*self.traffic.rows, self.traffic.targets, self.mixture.weights, *predictors]

    def __repr__(self) -> str:
        rows = self.traffic.rows
        transitions = np.count_nonzero(rows.symbols != len(self.alphabet))
        return (
            f"<LearnedModel by {self.method}: {rows.size:,} states, {transitions:,} transitions, "
            f"{len(self.alphabet):,} symbols>"
        )
