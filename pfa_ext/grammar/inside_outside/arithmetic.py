"""The three kinds of number that a chart can hold, and the LLVM instructions for each.

A kernel takes the kind as its first argument, so one source is compiled for each kind in use.
"""

from __future__ import annotations

import math
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from pfa_ext.core.arrays import Floats

FLOOR = 2.0**-250
CEILING = 2.0**250
"""Plain weights and chart entries are 0 or between these, so no product of four underflows."""


class Eight(NamedTuple):
    """Plain floats for eight words at once, one in each lane of a vector."""

    lanes: int = 8
    logs: bool = False
    zero: float = 0.0


class Single(NamedTuple):
    """Plain floats for one word, which takes an eighth of the memory."""

    lanes: int = 1
    logs: bool = False
    zero: float = 0.0


class Logs(NamedTuple):
    """Logarithms for one word: slow, and right for any weights."""

    lanes: int = 1
    logs: bool = True
    zero: float = -math.inf


Kind: TypeAlias = Eight | Single | Logs


def aligned(size: int) -> Floats:
    """Return unfilled floats that start on a cache line, so that no vector straddles two."""
    spare = np.empty(size + 8)
    start = -spare.ctypes.data % 64 // 8
    return spare[start : start + size]


def log_sum(a: float, b: float) -> float:
    """Add two numbers that are given as logarithms."""
    high, low = (a, b) if a > b else (b, a)
    return high + math.log1p(math.exp(low - high)) if low > high - 40.0 else high


class Emitter:
    """Writes the instructions of one kind. LLVM lowers its vectors to whatever the CPU has."""

    def __init__(self, context: Any, builder: Any, kind: Kind) -> None:
        self.context, self.builder, self.kind = context, builder, kind
        self.vector = ir.VectorType(ir.DoubleType(), kind.lanes)
        self.zero = self.constant(kind.zero)

    def constant(self, value: float) -> Any:
        return ir.Constant(self.vector, [value] * self.kind.lanes)

    def data(self, array_type: Any, array: Any) -> Any:
        return self.context.make_array(array_type)(self.context, self.builder, array).data

    def load(self, data: Any, at: Any) -> Any:
        return self.builder.load(self._address(data, at), align=8, typ=self.vector)

    def store(self, data: Any, at: Any, value: Any) -> None:
        self.builder.store(value, self._address(data, at), align=8)

    def broadcast(self, data: Any, at: Any) -> Any:
        scalar = self.builder.load(self.builder.gep(data, [at]))
        first = self.builder.insert_element(self.zero, scalar, cgutils.int32_t(0))
        lanes = self.kind.lanes
        everywhere = ir.Constant(ir.VectorType(cgutils.int32_t, lanes), [0] * lanes)
        return self.builder.shuffle_vector(first, first, everywhere)

    def times(self, a: Any, b: Any) -> Any:
        return self.builder.fadd(a, b) if self.kind.logs else self.builder.fmul(a, b)

    def fma(self, a: Any, b: Any, c: Any) -> Any:
        if not self.kind.logs:
            name = f"llvm.fmuladd.v{self.kind.lanes}f64"
            shape = ir.FunctionType(self.vector, [self.vector] * 3)
            fused = cgutils.get_or_insert_function(self.builder.module, shape, name)
            return self.builder.call(fused, [a, b, c])
        terms = [self.total(self.times(a, b)), self.total(c)]
        signature = types.float64(types.float64, types.float64)
        result = self.context.compile_internal(self.builder, log_sum, signature, terms)
        return self.builder.insert_element(self.zero, result, cgutils.int32_t(0))

    def total(self, value: Any) -> Any:
        """Add the lanes by halves, in a fixed order."""
        lanes = self.kind.lanes
        while lanes > 1:
            lanes //= 2
            halves = [
                ir.Constant(ir.VectorType(cgutils.int32_t, lanes), list(range(at, at + lanes)))
                for at in (0, lanes)
            ]
            value = self.builder.fadd(
                *(self.builder.shuffle_vector(value, value, h) for h in halves)
            )
        return self.builder.extract_element(value, cgutils.int32_t(0))

    def where(self, a: Any, relation: str, b: Any, then: Any, otherwise: Any) -> Any:
        return self.builder.select(self.builder.fcmp_ordered(relation, a, b), then, otherwise)

    def _address(self, data: Any, at: Any) -> Any:
        return self.builder.bitcast(self.builder.gep(data, [at]), self.vector.as_pointer())
