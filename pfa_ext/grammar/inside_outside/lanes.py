"""A vector of lanes as a numba type, and the operations that kernels apply to it.

Positions count floats. The first argument of each operation is the kind of number.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, register_model

from pfa_ext.core.compiled import IS_INTERPRETED
from pfa_ext.grammar.inside_outside.arithmetic import CEILING, FLOOR, Emitter
from pfa_ext.grammar.inside_outside.interpreter import Interpreter


class _Vector(types.Type):  # type: ignore[misc]
    def __init__(self, lanes: int) -> None:
        self.lanes = lanes
        super().__init__(name=f"Lanes({lanes})")


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, vector: _Vector) -> None:
        super().__init__(manager, vector, ir.VectorType(ir.DoubleType(), vector.lanes))


def operation(returns: Any = None) -> Callable[[Callable[..., Any]], Any]:
    """Turn `write(emitter, *values)` into `name(kind, *arguments)` for kernels to call.

    An array arrives as the address of its data. The result is a vector, or of the type `returns`.
    """

    def define(write: Callable[..., Any]) -> Any:
        if IS_INTERPRETED:
            return lambda kind, *arguments: write(Interpreter(kind), *arguments)

        def declare(_: Any, kind: Any, *arguments: Any) -> Any:
            numbers = kind.instance_class()
            packed = types.StarArgTuple.from_types([types.unliteral(each) for each in arguments])

            def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
                emit = Emitter(context, builder, numbers)
                result = write(emit, *_unpacked(emit, packed, values[1]))
                return context.get_dummy_value() if result is None else result

            return (returns or _Vector(numbers.lanes))(kind, packed), generate

        declare.__name__, declare.__doc__ = write.__name__, write.__doc__
        return intrinsic(declare)

    return define


def _unpacked(emit: Emitter, of_type: Any, value: Any) -> Any:
    if isinstance(of_type, types.BaseTuple):
        members = enumerate(of_type)
        return [_unpacked(emit, each, emit.builder.extract_value(value, i)) for i, each in members]
    if isinstance(of_type, types.Integer):
        return emit.context.cast(emit.builder, value, of_type, types.int64)
    return emit.data(of_type, value) if isinstance(of_type, types.Array) else value


@operation(types.int64)
def lanes_of(emit: Emitter) -> Any:
    """Return the number of lanes, as a constant that the compiler can fold."""
    return emit.lanes()


@operation()
def zero(emit: Emitter) -> Any:
    """Return 0 in every lane."""
    return emit.zero


@operation()
def load(emit: Emitter, array: Any, at: Any) -> Any:
    """Read the vector that starts at a position."""
    return emit.load(array, at)


@operation()
def broadcast(emit: Emitter, array: Any, at: Any) -> Any:
    """Read one number into every lane."""
    return emit.broadcast(array, at)


@operation(types.void)
def store(emit: Emitter, array: Any, at: Any, value: Any) -> None:
    """Write a vector."""
    emit.store(array, at, value)


@operation(types.void)
def scatter(emit: Emitter, array: Any, at: Any, stride: Any, value: Any) -> None:
    """Write the lanes of a vector a stride apart."""
    emit.scatter(array, at, stride, value)


@operation(types.void)
def clear(emit: Emitter, array: Any, start: Any, stop: Any) -> None:
    """Set whole vectors to 0."""
    emit.clear(array, start, stop)


@operation()
def times(emit: Emitter, a: Any, b: Any) -> Any:
    """Return `a * b`."""
    return emit.times(a, b)


@operation()
def fma(emit: Emitter, a: Any, b: Any, c: Any) -> Any:
    """Return `a * b + c`."""
    return emit.fma(a, b, c)


@operation(types.void)
def accumulate(emit: Emitter, array: Any, at: Any, a: Any, b: Any) -> None:
    """Add `a * b` to the vector at a position."""
    emit.store(array, at, emit.fma(a, b, emit.load(array, at)))


@operation(types.void)
def accumulate_lanes(emit: Emitter, array: Any, at: Any, a: Any, b: Any) -> None:
    """Add every lane of `a * b` to the one number at a position."""
    if emit.kind.lanes == 1:
        emit.store(array, at, emit.fma(a, b, emit.load(array, at)))
    else:
        emit.add_total(array, at, emit.times(a, b))


@operation()
def larger(emit: Emitter, a: Any, b: Any) -> Any:
    """Return the maximum in each lane."""
    return emit.where(a, ">", b, a, b)


@operation(types.boolean)
def is_live(emit: Emitter, value: Any) -> Any:
    """Return whether any lane is above 0."""
    return emit.is_live(value)


@operation()
def clamped(emit: Emitter, inside: Any) -> Any:
    """Bring a positive plain number between the floor and the ceiling."""
    if emit.kind.logs:
        return inside
    floor, ceiling = emit.constant(FLOOR), emit.constant(CEILING)
    raised = emit.where(inside, ">", floor, inside, floor)
    return emit.where(
        inside, ">", emit.zero, emit.where(raised, "<", ceiling, raised, ceiling), inside
    )


@operation()
def at_floor(emit: Emitter, inside: Any) -> Any:
    """Keep the lanes that `clamped` raised, and set the others to 0."""
    if emit.kind.logs:
        return emit.zero
    return emit.where(inside, "==", emit.constant(FLOOR), inside, emit.zero)


@operation()
def significant(emit: Emitter, outside: Any, inside: Any) -> Any:
    """Drop an outside value whose entry is 0, or has a posterior that must be below the floor."""
    least = emit.zero if emit.kind.logs else emit.constant(FLOOR / CEILING)
    kept = emit.where(outside, ">", least, outside, emit.zero)
    return emit.where(inside, ">", emit.zero, kept, emit.zero)
