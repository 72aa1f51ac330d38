"""The vector instructions in numpy, for kernels that `NUMBA_DISABLE_JIT` leaves uncompiled."""

from __future__ import annotations

import operator
from typing import Any, TypeAlias

import numpy as np

from pfa_ext.core.arrays import Floats
from pfa_ext.grammar.inside_outside.arithmetic import Kind

Operand: TypeAlias = tuple[Floats, int, int, int]

_RELATIONS = {">": operator.gt, "<": operator.lt, "==": operator.eq}


class Interpreter:
    """Carries out each instruction that an `Emitter` would write."""

    def __init__(self, kind: Kind) -> None:
        self.kind, self.zero = kind, np.full(kind.lanes, kind.zero)
        self.plus: np.ufunc = np.logaddexp if kind.logs else np.add
        self.times: np.ufunc = np.add if kind.logs else np.multiply

    def lanes(self) -> int:
        return self.kind.lanes

    def constant(self, value: float) -> Floats:
        return np.full(self.kind.lanes, value)

    def load(self, data: Floats, at: int) -> Floats:
        return data.flat[at : at + self.kind.lanes]

    def store(self, data: Floats, at: int, value: Floats) -> None:
        self.scatter(data, at, 1, value)

    def scatter(self, data: Floats, at: int, stride: int, value: Floats) -> None:
        data.flat[at : at + stride * self.kind.lanes : stride] = value

    def clear(self, data: Floats, start: int, stop: int) -> None:
        data[start:stop] = self.kind.zero

    def add_total(self, data: Floats, at: int, value: Floats) -> None:
        data[at] += value.sum()

    def is_live(self, value: Floats) -> bool:
        return bool((value > self.zero).any())

    def broadcast(self, data: Floats, at: int) -> Floats:
        return self.constant(data[at])

    def fma(self, a: Floats, b: Floats, c: Floats) -> Any:
        return self.plus(self.times(a, b), c)

    def where(self, a: Floats, relation: str, b: Floats, then: Floats, otherwise: Floats) -> Floats:
        return np.where(_RELATIONS[relation](a, b), then, otherwise)

    def multiply(
        self, shape: tuple[int, int, int], *operands: Operand, adds: bool, is_shared: bool
    ) -> None:
        (rows, columns, inner), (out, a, b), lanes = shape, operands, self.kind.lanes
        left = _matrix(a, rows, inner, 1 if is_shared else lanes)
        right, result = _matrix(b, inner, columns, lanes), _matrix(out, rows, columns, lanes)
        total = self.plus.reduce(self.times(left[:, :, None], right), axis=1)
        result[:] = self.plus(result, total) if adds else total


def _matrix(operand: Operand, rows: int, columns: int, lanes: int) -> Floats:
    """View an operand by row, column and lane. Numpy checks that it lies within its array."""
    data, at, down, across = operand
    strides = [step * data.itemsize for step in (down, across, 1)]
    return np.ndarray((rows, columns, lanes), data.dtype, data, at * data.itemsize, strides)
