"""The three kinds of number that a chart can hold, and the LLVM instructions for each.

A kernel takes the kind as its first argument, so one source is compiled for each kind in use.
"""

from __future__ import annotations

import math
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from llvmlite import ir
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


def logarithm(weights: Floats) -> Floats:
    """Return logs, with -inf for 0."""
    with np.errstate(divide="ignore"):
        return np.asarray(np.log(np.asarray(weights, float)))


class Emitter:
    """Writes the instructions of one kind. LLVM lowers its vectors to whatever the CPU has."""

    def __init__(self, context: Any, builder: Any, kind: Kind) -> None:
        self.context, self.builder, self.kind = context, builder, kind
        self.vector = ir.VectorType(ir.DoubleType(), kind.lanes)
        self.zero = self.constant(kind.zero)

    def lanes(self) -> Any:
        return ir.IntType(64)(self.kind.lanes)

    def constant(self, value: float) -> Any:
        return ir.Constant(self.vector, [value] * self.kind.lanes)

    def data(self, array_type: Any, array: Any) -> Any:
        return self.context.make_array(array_type)(self.context, self.builder, array).data

    def load(self, data: Any, at: Any) -> Any:
        return self.builder.load(self._address(data, at), align=8, typ=self.vector)

    def store(self, data: Any, at: Any, value: Any) -> None:
        self.builder.store(value, self._address(data, at), align=8)

    def scatter(self, data: Any, at: Any, stride: Any, value: Any) -> None:
        builder = self.builder
        for lane in map(at.type, range(self.kind.lanes)):
            place = builder.gep(data, [builder.add(at, builder.mul(lane, stride))])
            builder.store(builder.extract_element(value, lane), place)

    def clear(self, data: Any, start: Any, stop: Any) -> None:
        with cgutils.for_range_slice(self.builder, start, stop, self.lanes()) as (at, _):
            self.store(data, at, self.zero)

    def add_total(self, data: Any, at: Any, value: Any) -> None:
        place = self.builder.gep(data, [at])
        self.builder.store(self.builder.fadd(self.builder.load(place), self.total(value)), place)

    def is_live(self, value: Any) -> Any:
        bits = ir.IntType(self.kind.lanes)
        mask = self.builder.bitcast(self.builder.fcmp_ordered(">", value, self.zero), bits)
        return self.builder.icmp_unsigned("!=", mask, bits(0))

    def broadcast(self, data: Any, at: Any) -> Any:
        scalar = self.builder.load(self.builder.gep(data, [at]))
        first = self.builder.insert_element(self.zero, scalar, cgutils.int32_t(0))
        lanes = self.kind.lanes
        everywhere = ir.Constant(ir.VectorType(cgutils.int32_t, lanes), [0] * lanes)
        return self.builder.shuffle_vector(first, first, everywhere)

    def times(self, a: Any, b: Any) -> Any:
        return self.builder.fadd(a, b) if self.kind.logs else self.builder.fmul(a, b)

    def fma(self, a: Any, b: Any, c: Any) -> Any:
        if self.kind.logs:
            return self._log_sum(self.times(a, b), c)
        return self._call("fmuladd", a, b, c)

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

    def _log_sum(self, a: Any, b: Any) -> Any:
        """Add two logarithms, with no exponential where the smaller is lost in rounding."""
        builder = self.builder
        high, low = self.where(a, ">", b, a, b), self.where(a, ">", b, b, a)
        result, gap = cgutils.alloca_once_value(builder, high), builder.fsub(low, high)
        with builder.if_then(builder.fcmp_ordered(">", self.total(gap), ir.DoubleType()(-40))):
            ratio = builder.fadd(self.constant(1.0), self._call("exp", gap))
            builder.store(builder.fadd(high, self._call("log", ratio)), result)
        return builder.load(result)

    def _call(self, name: str, *arguments: Any) -> Any:
        shape = ir.FunctionType(self.vector, [self.vector] * len(arguments))
        name = f"llvm.{name}.v{self.kind.lanes}f64"
        function = cgutils.get_or_insert_function(self.builder.module, shape, name)
        return self.builder.call(function, arguments)

    def _address(self, data: Any, at: Any) -> Any:
        return self.builder.bitcast(self.builder.gep(data, [at]), self.vector.as_pointer())
