"""Matrix products whose entries are vectors of lanes, in tiles that stay in registers.

An operand is `(array, position, row stride, column stride)`, counted in floats. This is the
register blocking of Goto and van de Geijn (2008), without packing, and it starts no thread.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from numba import types
from numba.core import cgutils

from pfa_ext.grammar.inside_outside.arithmetic import Emitter
from pfa_ext.grammar.inside_outside.lanes import operation

_HEIGHTS = (6, 4, 1)
_WIDTHS = (4, 3, 2, 1)  # 24 sums, 4 columns and a row take 29 of the 32 registers of AVX-512


@operation(types.void)
def multiply(emit: Emitter, shape: Any, out: Any, a: Any, b: Any, adds: Any) -> None:
    """Set `out` to `a @ b`, or add that to it. `shape` is (rows, columns, inner length)."""
    _product(emit, shape, out, a, b, adds, emit.load)


@operation(types.void)
def multiply_shared(emit: Emitter, shape: Any, out: Any, a: Any, b: Any, adds: Any) -> None:
    """Multiply likewise where each entry of `a` is one number, which all lanes share."""
    _product(emit, shape, out, a, b, adds, emit.broadcast)


def _product(
    emit: Emitter, shape: Any, out: Any, a: Any, b: Any, adds: Any, read: Callable[..., Any]
) -> None:
    builder = emit.builder
    heights, widths = ((1,), (1,)) if emit.kind.logs else (_HEIGHTS, _WIDTHS)

    def place(operand: Any, row: Any, column: Any) -> tuple[Any, Any]:
        data, start, down, across = operand
        offset = builder.add(builder.mul(row, down), builder.mul(column, across))
        return data, builder.add(start, offset)

    def tile(rows: list[Any], columns: list[Any]) -> None:
        cells = [(row, column) for row in rows for column in columns]
        sums = [cgutils.alloca_once_value(builder, emit.zero) for _ in cells]
        with builder.if_then(adds):
            for cell, total in zip(cells, sums, strict=True):
                builder.store(emit.load(*place(out, *cell)), total)
        with cgutils.for_range(builder, shape[2]) as inner:
            right = [emit.load(*place(b, inner.index, column)) for column in columns]
            totals = iter(sums)
            for row in rows:
                left = read(*place(a, row, inner.index))
                for factor, total in zip(right, totals, strict=False):
                    builder.store(emit.fma(left, factor, builder.load(total)), total)
        for cell, total in zip(cells, sums, strict=True):
            emit.store(*place(out, *cell), builder.load(total))

    for rows in _blocks(builder, shape[0], heights):
        for columns in _blocks(builder, shape[1], widths):
            tile(rows, columns)


def _blocks(builder: Any, length: Any, sizes: Sequence[int]) -> Iterator[list[Any]]:
    """Cover a range with one loop for each block size, yielding the indices inside each loop."""
    start = length.type(0)
    for size in sizes:
        step = length.type(size)
        stop = builder.sub(length, builder.urem(builder.sub(length, start), step))
        with cgutils.for_range_slice(builder, start, stop, step) as (first, _):
            yield [builder.add(first, length.type(i)) for i in range(size)]
        start = stop
