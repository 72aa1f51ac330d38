"""Inside values and expected rule counts of many words, for any non-negative weights."""

from __future__ import annotations

import copy
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from pfa_ext.core.alphabet import FOREIGN
from pfa_ext.core.arrays import Codes, Floats, Ints, offsets_of
from pfa_ext.core.errors import ArgumentError
from pfa_ext.core.indices import MAX_CODES, checked_indices, checked_offsets, checked_vector
from pfa_ext.core.parallel import run_jobs, run_stoppable
from pfa_ext.grammar.chart_rules import ChartRules
from pfa_ext.grammar.inside_outside.arithmetic import CEILING, FLOOR, Kind, Logs, aligned, logarithm
from pfa_ext.grammar.inside_outside.chart import Workspace
from pfa_ext.grammar.inside_outside.dense import Dense
from pfa_ext.grammar.inside_outside.shards import Shard, deal, sweep_steps
from pfa_ext.grammar.inside_outside.spans import STATE_ROWS, Program
from pfa_ext.grammar.inside_outside.sparse import Sparse
from pfa_ext.grammar.inside_outside.sweep import Contraction, Words, sweep

_MAX_DOUBT = 2.0**-60  # of a word's weight: below the rounding of one addition
_DENSE_SHARE = 1 / 8  # of all possible binary rules


class InsideOutside:
    """The inside-outside algorithm over fixed rules and words, ready for any weights.

    Word `i` is `codes[offsets[i]:offsets[i + 1]]`; none is empty, and -1 is a foreign symbol.
    No underflow changes a result by more than rounding: a log inside value is right whatever
    its size, and a count is right to 1e-18 of the words' weight. Neither depends on `n_jobs`.
    `dense` overrides the choice of contraction.

    >>> rows = lambda *rules: np.array(rules, np.int32)
    >>> rules = ChartRules(1, 0, rows((0, 0)), rows((0, 0, 0)), np.empty((0, 2), np.int32))
    >>> aaa = InsideOutside(rules, np.zeros(3, np.int32), np.array([0, 3]))
    >>> logs, counts = aaa.expectations(np.array([2 / 3, 1 / 3]), np.ones(1))
    >>> (243 * np.exp(logs)).round(9), counts.round(9)
    (array([16.]), array([3., 2.]))
    """

    def __init__(
        self,
        rules: ChartRules,
        codes: Codes,
        offsets: Ints,
        n_jobs: int | None = -1,
        *,
        dense: bool | None = None,
    ) -> None:
        rules = copy.copy(rules)  # which checks them again
        codes = checked_indices(
            "the codes", np.ravel(codes), MAX_CODES, least=FOREIGN, dtype=np.int32
        )
        offsets = checked_offsets(offsets, len(codes))
        if not np.diff(offsets).all():
            raise ArgumentError("a chart cannot hold the empty word; leave it out")
        if dense is None:
            dense = len(rules.binary) >= _DENSE_SHARE * rules.size**3
        plan, binary_slots = Dense.of(rules) if dense else Sparse.of(rules)
        terminals = int(max(rules.lexical[:, 1].max(initial=0), codes.max(initial=0))) + 1
        program, lexical_slots = _program(rules, terminals, plan.slots())
        unary_slots = program.emissions[-1] + np.arange(len(rules.unary))
        self._slots = np.concatenate((lexical_slots, binary_slots, unary_slots))
        self._plan: Contraction = plan
        self._program, self._terminals = program, rules.lexical[:, 1]
        self._size, self.n_jobs = len(offsets) - 1, n_jobs
        foreign = offsets_of(codes < 0)[offsets]
        readable = np.flatnonzero(foreign[1:] == foreign[:-1])
        self._shards = deal(plan, readable, codes, offsets)

    def log_inside(self, weights: Floats) -> Floats:
        """Return the log of each word's total weight, which is -inf where it has no parse."""
        return self._run(logarithm(weights), None)[0]

    def expectations(self, weights: Floats, word_weights: Floats) -> tuple[Floats, Floats]:
        """Return `log_inside`, and each rule's expected count, summed over the weighted words."""
        return self.expectations_from_logs(logarithm(weights), word_weights)

    def expectations_from_logs(
        self, log_weights: Floats, word_weights: Floats
    ) -> tuple[Floats, Floats]:
        """Return `expectations` for weights that may be too small for a float."""
        word_weights = checked_vector("the words' weights", word_weights, self._size)
        scale = float(np.max(word_weights, initial=0.0)) or 1.0
        logs, counts = self._run(log_weights, word_weights / scale)
        return logs, counts * scale

    def _run(self, log_weights: Floats, word_weights: Floats | None) -> tuple[Floats, Floats]:
        shifted = checked_vector("the rules' weights", log_weights, len(self._slots))
        shifts = np.full(len(self._program.emissions) - 1, -np.inf)
        np.maximum.at(shifts, self._terminals, shifted[: len(self._terminals)])
        shifts[np.isinf(shifts)] = 0.0
        shifted[: len(self._terminals)] -= shifts[self._terminals]
        solver = _Solver(self._program, self._plan, self._slots, shifted, shifts)
        jobs = [
            (shard, None if word_weights is None else word_weights[shard.positions])
            for shard in self._shards
        ]
        logs, counts = np.full(self._size, -np.inf), np.zeros(len(shifted))
        parts = run_jobs(partial(_solve, solver), jobs, self.n_jobs)
        for shard, part in zip(self._shards, parts, strict=True):
            logs[shard.positions] = part.logs
            counts += part.counts
        return logs, counts


class _Part(NamedTuple):
    logs: Floats
    counts: Floats | float
    doubts: Floats


class _Solver:
    """One set of weights, in which each terminal's largest is 1 and `shifts` has the factor."""

    def __init__(
        self, program: Program, plan: Contraction, slots: Ints, logs: Floats, shifts: Floats
    ) -> None:
        self.program, self.plan, self.slots = program, plan, slots
        self.logs, self.shifts = logs, shifts
        self.slot_count = int(program.emissions[-1]) + len(program.unary)
        lexical = (slots >= program.emissions[0]) & (slots < program.emissions[-1])
        # A lexical weight is raised in the chart, after its tilt; here it must only stay a float.
        floors = np.where(lexical, np.log(FLOOR**3), np.log(FLOOR))
        bounded = np.exp(np.clip(logs, floors, np.log(CEILING))) * (logs > -np.inf)
        self.is_plain = not np.any(logs > np.log(CEILING))
        self.raised = slots[(logs < floors) & (logs > -np.inf) & ~lexical]
        self.exact = bounded.copy()
        self.exact[logs < floors] = np.exp(logs[logs < floors])
        self.plain = np.bincount(slots, bounded, self.slot_count).astype(float, copy=False)

    @cached_property
    def slot_logs(self) -> Floats:
        logs = np.full(self.slot_count, -np.inf)
        np.logaddexp.at(logs, self.slots, self.logs)
        return logs

    def sweep(self, shard: Shard, word_weights: Floats | None) -> _Part:
        """Sweep a shard in its own kind of number, with counts if there are word weights."""
        kind, size = shard.kind, len(shard.positions)
        gradient = aligned(0 if word_weights is None else self.slot_count)
        gradient[:] = kind.zero
        words = Words(
            shard.codes, shard.offsets, np.ones(size) if word_weights is None else word_weights
        )
        work = _workspace(kind, self.plan, int(shard.offsets[1]))
        weights = self.slot_logs if kind.logs else self.plain
        state, results = np.empty((len(STATE_ROWS), kind.lanes)), np.empty((2, size))
        steps = sweep_steps(self.plan, np.diff(shard.offsets)[:: kind.lanes]).sum()
        arguments = (kind, self.program, self.plan, weights, words, work, gradient, state, results)
        run_stoppable(sweep, *arguments, steps=steps)
        logs = results[0] + np.add.reduceat(self.shifts[shard.codes], shard.offsets[:-1])
        doubts = results[1]
        if word_weights is None:
            return _Part(logs, 0.0, doubts)
        if kind.logs:
            return _Part(logs, np.exp(self.logs + gradient[self.slots]), doubts)
        if len(self.raised):  # any one word may hold all the uses of the raised rules
            uses = FLOOR * gradient[self.raised].sum() + FLOOR**0.75
            doubts = doubts + uses / np.maximum(word_weights, FLOOR)
        return _Part(logs, self.exact * gradient[self.slots], doubts)


def _solve(solver: _Solver, job: tuple[Shard, Floats | None]) -> _Part:
    """Sweep a shard in plain floats, and then in logs the words that this leaves in doubt."""
    shard, word_weights = job
    if not solver.is_plain:
        return solver.sweep(shard._replace(kind=Logs()), word_weights)
    if word_weights is None and not len(solver.raised):
        part = solver.sweep(shard, None)
        if not part.doubts.any():
            return part
    weights = np.ones(len(shard.positions)) if word_weights is None else word_weights
    part = solver.sweep(shard, weights)
    is_sure = part.doubts <= _MAX_DOUBT
    if is_sure.all():
        return part
    rest = Shard.of(Logs(), np.flatnonzero(~is_sure), shard.codes, shard.offsets)
    redone = solver.sweep(rest, None if word_weights is None else weights[rest.positions])
    part.logs[rest.positions] = redone.logs
    if word_weights is None or not is_sure.any():
        return part._replace(counts=redone.counts)
    return part._replace(counts=solver.sweep(shard, weights * is_sure).counts + redone.counts)


def _program(rules: ChartRules, terminals: int, first_slot: int) -> tuple[Program, Ints]:
    """Group the lexical rules by terminal, and return the slot of each."""
    parent, terminal = rules.lexical.astype(np.int64).T
    keys, slots = np.unique(terminal * rules.size + parent, return_inverse=True)
    emissions = first_slot + offsets_of(np.bincount(keys // rules.size, minlength=terminals))
    emitters = (keys % rules.size).astype(np.int32)
    unary = np.array(rules.unary, np.int32, order="C")
    program = Program(int(rules.size), int(rules.start), emissions, emitters, unary)
    return program, first_slot + slots


def _workspace(kind: Kind, plan: Contraction, length: int) -> Workspace:
    cells, pairs = (length + 1) ** 2, plan.scratch() * kind.lanes
    chart = aligned(cells * plan.size * kind.lanes)
    return Workspace(
        chart, aligned(pairs), aligned(pairs), np.empty(cells * plan.listed(), np.int32)
    )
