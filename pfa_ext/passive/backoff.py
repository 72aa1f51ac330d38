"""A back-off automaton: sparse arcs, and for any other symbol a state to ask instead.

This is the layout of an ARPA language model. It holds a smoothed automaton and an n-gram alike,
in memory that follows the observed transitions.
"""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np

from pfa_ext.automaton.batch import dense_index, find_arc
from pfa_ext.core.arrays import Codes, Flags, Floats, Ints, owners_of
from pfa_ext.core.compiled import inline, kernel
from pfa_ext.core.errors import ArgumentError
from pfa_ext.core.indices import checked_indices, read_only
from pfa_ext.passive.stream import Stream


class Backoff(NamedTuple):
    """Where a state has no arc, it takes its fallback's, scaled by its own rest.

    The fallback -1 is uniform over the outcomes, and leaves the run in the state that has it.
    """

    starts: Ints
    symbols: Codes
    targets: Codes
    logs: Floats
    fallbacks: Codes
    log_rests: Floats
    initial: int
    width: int
    arc_index: Codes

    @classmethod
    def of(
        cls,
        arcs: tuple[Ints, Codes, Codes, Floats],
        fallbacks: Codes,
        log_rests: Floats,
        initial: int,
        width: int,
    ) -> Backoff:
        """Index the (starts, symbols, targets, logs) of the arcs."""
        index = dense_index(arcs[0], arcs[1], width)
        return cls(*arcs, fallbacks, log_rests, int(initial), width, index)

    def beside(self, other: Backoff) -> Backoff:
        """Return this automaton with another's states after its own."""
        size = len(self.fallbacks)
        arcs = (
            np.concatenate([self.starts, self.starts[-1] + other.starts[1:]]),
            np.concatenate([self.symbols, other.symbols]),
            np.concatenate([self.targets, other.targets + size]),
            np.concatenate([self.logs, other.logs]),
        )
        links = np.concatenate(
            [self.fallbacks, np.where(other.fallbacks < 0, -1, other.fallbacks + size)]
        )
        log_rests = np.concatenate([self.log_rests, other.log_rests])
        return Backoff.of(arcs, links, log_rests, self.initial, self.width)

    def log_chances(self, stream: Stream) -> Floats:
        """Return the log probability of each event, given those before it in its word."""
        logs = np.empty(len(stream.events))
        _walk(self._read_only(), self._events(stream), None, logs)
        return logs

    def states_at(self, stream: Stream) -> Codes:
        """Return the state in which each event happens."""
        states = np.empty_like(stream.events)
        _walk(self._read_only(), self._events(stream), states, None)
        return states

    def is_unseen(self, stream: Stream) -> Flags:
        """Tell for each event whether its state had to back off."""
        return self.arcs_of(self.states_at(stream), stream.events) < 0

    def arcs_of(self, states: Codes, symbols: Codes) -> Codes:
        """Return the position of each state's own arc on its symbol, or -1."""
        arcs = np.empty(len(states), np.int32)
        _find_arcs(self._read_only(), *self._pairs(states, symbols), arcs)
        return arcs

    def steps(self, states: Codes, symbols: Codes) -> tuple[Floats, Codes]:
        """Return the log probability and the target of each state's step on its symbol."""
        logs, targets = np.empty(len(states)), np.empty(len(states), np.int32)
        _steps(self._read_only(), *self._pairs(states, symbols), logs, targets)
        return logs, targets

    def _pairs(self, states: Codes, symbols: Codes) -> tuple[Codes, Codes]:
        states = checked_indices("the states", states, len(self.fallbacks), dtype=np.int32)
        symbols = checked_indices("the symbols", symbols, self.width, dtype=np.int32)
        if states.ndim != 1 or states.shape != symbols.shape:
            raise ArgumentError("give one row of states, and a symbol for each")
        return states, symbols

    def _events(self, stream: Stream) -> Codes:
        if stream.width != self.width:
            raise ArgumentError("the words are coded in another alphabet than the model's own")
        return stream.events

    def _read_only(self) -> Backoff:
        """Give a model in training the type of a finished one, so that both share their kernels."""
        fields: list[Any] = [
            read_only(field) if isinstance(field, np.ndarray) and field.flags.writeable else field
            for field in self
        ]
        return Backoff(*fields)

    def row_sums(self) -> Floats:
        """Return each state's total chance, supposing that its fallback's is one."""
        size = len(self.fallbacks)
        sources = owners_of(self.starts)
        asked = self.fallbacks[sources]
        theirs = np.exp(self.steps(np.maximum(asked, 0), self.symbols)[0])
        covered = np.bincount(sources, np.where(asked < 0, 1 / self.width, theirs), size)
        own = np.bincount(sources, np.exp(self.logs), size)
        return np.asarray(own + np.exp(self.log_rests) * (1 - covered))


@inline
def step(model: Backoff, state: int, symbol: int) -> tuple[float, int]:
    """Return the log probability of a symbol in a state, and the next state."""
    log_scale = 0.0
    arc = find_arc(model.starts, model.symbols, model.arc_index, state, symbol)
    while arc < 0:
        log_scale += model.log_rests[state]
        if model.fallbacks[state] < 0:
            return log_scale - math.log(model.width), state
        state = model.fallbacks[state]
        arc = find_arc(model.starts, model.symbols, model.arc_index, state, symbol)
    return log_scale + model.logs[np.uint64(arc)], model.targets[np.uint64(arc)]


@kernel
def _walk(model: Backoff, events: Codes, states: Codes | None, logs: Floats | None) -> None:
    state = model.initial
    for at, symbol in enumerate(events):
        if states is not None:
            states[at] = state
        log_chance, state = step(model, state, symbol)
        if logs is not None:
            logs[at] = log_chance


@kernel
def _steps(model: Backoff, states: Codes, symbols: Codes, logs: Floats, targets: Codes) -> None:
    for at in range(len(states)):
        logs[at], targets[at] = step(model, states[at], symbols[at])


@kernel
def _find_arcs(model: Backoff, states: Codes, symbols: Codes, arcs: Codes) -> None:
    for at, state in enumerate(states):
        arcs[at] = find_arc(model.starts, model.symbols, model.arc_index, state, symbols[at])
