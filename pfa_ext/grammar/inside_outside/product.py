"""Matrix products whose entries are vectors of lanes, in tiles that stay in registers.

An operand is `(array, position, row stride, column stride)`, counted in floats. This is the
register blocking of Goto and van de Geijn (2008), without packing, and it starts no thread.
Each shape of tile is a function of its own, so a small product pays only for the shapes it uses.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from pfa_ext.grammar.inside_outside.arithmetic import Emitter
from pfa_ext.grammar.inside_outside.interpreter import Interpreter
from pfa_ext.grammar.inside_outside.lanes import operation

_LARGEST_TILE = (6, 4)  # 24 sums, 4 columns and a row take 29 of the 32 registers of AVX-512

_INDEX = ir.IntType(64)
_DATA = ir.DoubleType().as_pointer()
_LAYOUT = ir.ArrayType(_INDEX, 8)  # two strides for each operand, the inner length, and `adds`
_TILE = ir.FunctionType(ir.VoidType(), [_DATA, _DATA, _DATA, _LAYOUT.as_pointer()])


@operation(types.void)
def multiply(emit: Emitter, shape: Any, out: Any, a: Any, b: Any, adds: Any) -> None:
    """Set `out` to `a @ b`, or add that to it. `shape` is (rows, columns, inner length > 0)."""
    _cover(emit, shape, (out, a, b), adds, "load")


@operation(types.void)
def multiply_shared(emit: Emitter, shape: Any, out: Any, a: Any, b: Any, adds: Any) -> None:
    """Multiply likewise where each entry of `a` is one number, which all lanes share."""
    _cover(emit, shape, (out, a, b), adds, "broadcast")


def _cover(emit: Emitter | Interpreter, shape: Any, operands: Any, adds: Any, reader: str) -> None:
    """Call a tile for each block of the result."""
    if isinstance(emit, Interpreter):
        emit.multiply(shape, *operands, adds=adds, is_shared=reader == "broadcast")
        return
    builder = emit.builder
    tallest, widest = (1, 1) if emit.kind.logs else _LARGEST_TILE
    tiles = _tile_table(emit, reader, tallest, widest)
    fields = [*(stride for each in operands for stride in each[2:]), shape[2]]
    packed = cgutils.pack_array(builder, [*fields, builder.zext(adds, _INDEX)])
    layout = cgutils.alloca_once_value(builder, packed)
    for row, height in _blocks(builder, shape[0], tallest):
        for column, width in _blocks(builder, shape[1], widest):
            corners = [(row, column), (row, _INDEX(0)), (_INDEX(0), column)]
            starts = [
                builder.gep(data, [builder.add(at, _offset(builder, corner, strides))])
                for (data, at, *strides), corner in zip(operands, corners, strict=True)
            ]
            entry = [_INDEX(0), *(builder.sub(size, _INDEX(1)) for size in (height, width))]
            builder.call(builder.load(builder.gep(tiles, entry)), [*starts, layout])


def _blocks(builder: Any, length: Any, most: int) -> Iterator[tuple[Any, Any]]:
    """Write a loop over (start, size) of blocks. The last two are even, since thin tiles stall."""
    start = cgutils.alloca_once(builder, _INDEX)
    builder.store(_INDEX(0), start)
    body, done = builder.append_basic_block(), builder.append_basic_block()
    builder.branch(body)
    builder.position_at_end(body)
    first = builder.load(start)
    rest = builder.sub(length, first)
    size = _INDEX(most)
    if most > 1:
        half = builder.lshr(builder.add(rest, _INDEX(1)), _INDEX(1))
        size = builder.select(builder.icmp_signed("<", half, size), half, size)
        size = builder.select(builder.icmp_signed("<=", rest, _INDEX(most)), rest, size)
    yield first, size
    builder.store(builder.add(first, size), start)
    _keep_rolled(builder.cbranch(builder.icmp_signed("<", size, rest), body, done))
    builder.position_at_end(done)


def _keep_rolled(branch: Any) -> None:
    """Forbid unrolling, which here only adds code and spills. LLVM wants a node naming itself."""
    module = branch.module
    loop = ir.MDValue(module, [], name=str(len(module.metadata)))
    loop.operands = (loop, module.add_metadata(["llvm.loop.unroll.disable"]))
    branch.set_metadata("llvm.loop", loop)


def _tile_table(emit: Emitter, reader: str, tallest: int, widest: int) -> Any:
    """Return the functions of all shapes, by height and width. The linker keeps one copy."""
    module, name = emit.builder.module, f"pfa_ext.tiles.{type(emit.kind).__name__}.{reader}"
    if name not in module.globals:
        rows = [
            [
                ir.Function(module, _TILE, f"{name}.{height}x{width}")
                for width in range(1, widest + 1)
            ]
            for height in range(1, tallest + 1)
        ]
        for row, column in product(range(tallest), range(widest)):
            function = rows[row][column]
            function.linkage = "linkonce_odr"
            inside = Emitter(emit.context, ir.IRBuilder(function.append_basic_block()), emit.kind)
            _write_tile(inside, reader, row + 1, column + 1)
        table = ir.Constant.literal_array(list(map(ir.Constant.literal_array, rows)))
        cgutils.global_constant(module, name, table)
    return module.globals[name]


def _write_tile(emit: Emitter, reader: str, height: int, width: int) -> None:
    builder, read = emit.builder, getattr(emit, reader)
    out, a, b, layout = builder.function.args
    *strides, inner, adds = cgutils.unpack_tuple(builder, builder.load(layout), _LAYOUT.count)
    cells = list(product(range(height), range(width)))
    places = {cell: _offset(builder, map(_INDEX, cell), strides[:2]) for cell in cells}
    sums = {cell: cgutils.alloca_once_value(builder, emit.zero) for cell in cells}
    with builder.if_then(builder.trunc(adds, ir.IntType(1))):
        for cell in cells:
            builder.store(emit.load(out, places[cell]), sums[cell])
    for step, _ in _blocks(builder, inner, 1):
        right = [
            emit.load(b, _offset(builder, (step, _INDEX(column)), strides[4:]))
            for column in range(width)
        ]
        for row in range(height):
            left = read(a, _offset(builder, (_INDEX(row), step), strides[2:4]))
            for column, factor in enumerate(right):
                total = sums[row, column]
                builder.store(emit.fma(left, factor, builder.load(total)), total)
    for cell in cells:
        emit.store(out, places[cell], builder.load(sums[cell]))
    builder.ret_void()


def _offset(builder: Any, indices: Any, strides: Any) -> Any:
    return builder.add(*map(builder.mul, indices, strides))
