"""A weighted average of back-off automata at each symbol, and the one automaton that equals it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np

from pfa_ext.automaton.table import Row, Table
from pfa_ext.core.alphabet import UNKNOWN, Alphabet
from pfa_ext.core.arrays import Codes, Floats
from pfa_ext.core.errors import LimitError
from pfa_ext.core.weights import Kind
from pfa_ext.passive.backoff import Backoff
from pfa_ext.passive.stream import Stream

MAX_SMOOTHED_ARCS = 2_000_000
"""The largest complete automaton that `smoothed` builds."""


@dataclass(frozen=True, eq=False)
class Mixture:
    """What a learned model predicts with. Its state is one state of each part."""

    parts: Sequence[Backoff]
    weights: Sequence[float] = (1.0,)

    def mixed(self, logs: Sequence[Floats]) -> Floats:
        """Return the log of the weighted average of chances, given as one array of logs a part."""
        if len(logs) == 1:
            return logs[0]
        return reduce(np.logaddexp, map(np.add, logs, np.log(self.weights)))

    def log_chances(self, stream: Stream) -> Floats:
        """Return the log probability of each event, given those before it in its word."""
        return self.mixed([part.log_chances(stream) for part in self.parts])

    def states_at(self, stream: Stream) -> Codes:
        """Return the state in which each event happens, as one row an event."""
        return np.stack([part.states_at(stream) for part in self.parts], axis=1)

    def steps(self, states: Codes, outcomes: Codes) -> tuple[Floats, Codes]:
        """Return the log probability and the target of each state's step on its outcome."""
        pairs = zip(self.parts, states.T, strict=True)
        logs, targets = zip(*(part.steps(own, outcomes) for part, own in pairs), strict=True)
        return self.mixed(logs), np.stack(targets, axis=1)

    def rows(self, states: Codes) -> tuple[Floats, Codes]:
        """Return the chance and the target of every outcome, in each of the given states."""
        size, width = len(states), self.parts[0].width
        outcomes = np.tile(np.arange(width, dtype=np.int32), size)
        logs, targets = self.steps(np.repeat(states, width, axis=0), outcomes)
        return np.exp(logs).reshape(size, width), targets.reshape(size, width, -1)

    def table(self, alphabet: Alphabet) -> Table:
        """Spell out every arc of every reachable state, over the alphabet and `UNKNOWN`."""
        stop = len(alphabet)
        states = [tuple(part.initial for part in self.parts)]
        number = {states[0]: 0}
        rows: list[Row] = []
        finals: list[float] = []
        while len(rows) < len(states):
            if len(states) * (stop + 1) > MAX_SMOOTHED_ARCS:
                raise LimitError(
                    f"the smoothed automaton has over {MAX_SMOOTHED_ARCS:,} arcs; the model's own "
                    "log_probabilities and next_symbol_distribution need no such table"
                )
            chances, targets = self.rows(np.array(states[len(rows) :], np.int32))
            finals += chances[:, stop].tolist()
            for weights, ends in zip(
                *(np.delete(a, stop, 1).tolist() for a in (chances, targets)), strict=True
            ):
                arcs = zip(
                    (number.setdefault(tuple(end), len(number)) for end in ends),
                    weights,
                    strict=True,
                )
                rows.append(dict(enumerate(arcs)))
            states = list(number)
        return Table(Alphabet([*alphabet, UNKNOWN]), rows, finals, 0, range(len(rows)), Kind.FLOAT)
