"""Processor instructions that Numba has no words for. They work only inside compiled loops.

A vector is 16 floats, which is a cache line. LLVM keeps it in whichever registers the processor
has, and rounds it as it would single floats. Places count an array's elements as if it were flat.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir  # type: ignore[import-untyped]
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

from lidwh.predictors.ngram.weights import Array

LANES = 16

_FLOATS, _INT = ir.VectorType(ir.FloatType(), LANES), ir.IntType(32)


class _VectorType(types.Type):  # type: ignore[misc]
    """Numba's name for a vector."""


_VECTOR = _VectorType("Vector")
register_model(_VectorType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _FLOATS))
_instruction: Callable[[Callable[..., Any]], Callable[..., Any]] = intrinsic


def whole_vectors(count: int) -> int:
    """Round a number of floats up to fill its last vector."""
    return count + -count % LANES


def aligned_zeros(*shape: int) -> Array:
    """Floats that begin on a cache line, so that no vector straddles two."""
    spare = np.zeros(math.prod(shape) + LANES, np.float32)
    start = -spare.ctypes.data % 64 // 4
    return spare[start : start + len(spare) - LANES].reshape(shape)


def _address(context: Any, builder: Any, call: Any, values: Any, kind: Any, count: int) -> Any:
    """Point at `count` elements of a call's array, from its place on, as one value of a kind."""
    array, place = context.make_array(call.args[0])(context, builder, values[0]), values[1]
    if context.enable_boundscheck:  # As NUMBA_BOUNDSCHECK asks, which the tests set.
        for index in (place, builder.add(place, place.type(count - 1))):
            cgutils.do_boundscheck(context, builder, index, array.nitems)
    return builder.bitcast(builder.gep(array.data, [place]), kind.as_pointer())


@_instruction
def load(_: Any, floats: Any, place: Any) -> Any:
    """The vector at a place."""

    def emit(context: Any, builder: Any, call: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, call, values, _FLOATS, LANES), align=1)

    return _VECTOR(floats, types.intp), emit


@_instruction
def store(_: Any, floats: Any, place: Any, vector: Any) -> Any:
    """Write a vector to a place."""

    def emit(context: Any, builder: Any, call: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, call, values, _FLOATS, LANES), align=1)

    return types.void(floats, types.intp, _VECTOR), emit


@_instruction
def plus(_: Any, first: Any, second: Any) -> Any:
    """The sum of two vectors."""
    return _VECTOR(_VECTOR, _VECTOR), lambda _, builder, call, values: builder.fadd(*values)


@_instruction
def times(_: Any, vector: Any, factor: Any) -> Any:
    """A vector multiplied by a float."""

    def emit(context: Any, builder: Any, call: Any, values: Any) -> Any:
        first = builder.insert_element(_FLOATS(ir.Undefined), values[1], _INT(0))
        repeated = builder.shuffle_vector(first, first, ir.VectorType(_INT, LANES)(None))
        return builder.fmul(values[0], repeated)

    return _VECTOR(_VECTOR, types.float32), emit


@_instruction
def prefetch(_: Any, array: Any, place: Any) -> Any:
    """Start to fetch a place's cache line from memory."""

    def emit(context: Any, builder: Any, call: Any, values: Any) -> None:
        address = _address(context, builder, call, values, ir.IntType(8), 1)
        kind = ir.FunctionType(ir.VoidType(), [address.type, _INT, _INT, _INT])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, _INT(0), _INT(3), _INT(1)])  # Read, keep close, data.

    return types.void(array, types.intp), emit


@_instruction
def load_eight(_: Any, text: Any, place: Any) -> Any:
    """The eight bytes from a place on, as one number with the first byte lowest."""

    def emit(context: Any, builder: Any, call: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, call, values, ir.IntType(64), 8), align=1)

    return types.uint64(text, types.intp), emit


@_instruction
def count_bits(_: Any, bits: Any) -> Any:
    """How many bits of a number are set."""
    return types.uint64(types.uint64), lambda _, builder, call, values: builder.ctpop(values[0])
