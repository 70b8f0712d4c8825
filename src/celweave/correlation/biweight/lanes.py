"""A vector of float32 as a numba type. LLVM maps it onto whatever registers the CPU has.

Left to vectorize a loop, the compiler keeps sums in memory and cannot shuffle lanes.
"""

from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.codegen import get_host_cpu_features
from numba.extending import models, register_model

from celweave.correlation.biweight.tracing import call, compile_for, constant

# Untyped, since callers do not pass the first parameter of the functions that it wraps.
intrinsic: Any = numba.extending.intrinsic


def _widest_shuffle() -> tuple[int, str]:
    """The lanes in a vector, and the instruction that permutes them, if LLVM names one."""
    chosen = getattr(numba.config, "CPU_FEATURES", None)
    features = (get_host_cpu_features() if chosen is None else chosen).split(",")
    if "+avx512f" in features:
        return 16, "llvm.x86.avx512.permvar.sf.512"
    return 8, "llvm.x86.avx2.permps" if "+avx2" in features else ""


# Lanes never mix in arithmetic, so their number has no effect on a result.
WIDTH, _SHUFFLE = _widest_shuffle()

_COMPRESS = "llvm.x86.avx512.mask.compress.v16i32"
_I32 = ir.IntType(32)
_FLOATS, _INTEGERS = ir.VectorType(ir.FloatType(), WIDTH), ir.VectorType(_I32, WIDTH)


class Lanes(types.Type):
    def __init__(self) -> None:
        super().__init__("Lanes")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Lanes) -> None:
        super().__init__(manager, numba_type, _FLOATS)


LANES = Lanes()


def vectorized(function: Callable[..., Any]) -> Any:
    return compile_for(function, LANES, types, intrinsic)


@intrinsic
def splat(typing_context: Any, value: Any) -> Any:
    """One number in every lane."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> ir.Value:
        number = context.cast(builder, values[0], value, types.float32)
        return _repeat(builder, number)

    return LANES(value), emit


@intrinsic
def load(typing_context: Any, array: Any, start: Any) -> Any:
    """The values of a contiguous array from a flat position on."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> ir.Value:
        return builder.load(_address(context, builder, array, *values), align=4, typ=_FLOATS)

    return LANES(array, types.intp), emit


@intrinsic
def load_one(typing_context: Any, array: Any, position: Any) -> Any:
    """The value at a flat position, in every lane."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> ir.Value:
        data = context.make_array(array)(context, builder, values[0]).data
        return _repeat(builder, builder.load(builder.gep(data, [values[1]])))

    return LANES(array, types.intp), emit


@intrinsic
def pick(typing_context: Any, source: Any, lanes: Any) -> Any:
    """source[lanes[0]], source[lanes[1]], ..., with each number rounded down, modulo `WIDTH`."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> ir.Value:
        order = builder.and_(builder.fptosi(values[1], _INTEGERS), _INTEGERS([WIDTH - 1] * WIDTH))
        return _permute(builder, values[0], order)

    return LANES(LANES, LANES), emit


def load_fields(count: int) -> Any:
    """`load` from each of the first `count` rows of a table, as a tuple."""

    @intrinsic
    def load_rows(typing_context: Any, table: Any, start: Any) -> Any:
        def emit(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> ir.Value:
            rows = _row_addresses(context, builder, table, values[0], values[1], count)
            loaded = [builder.load(row, align=4, typ=_FLOATS) for row in rows]
            return context.make_tuple(builder, signature.return_type, loaded)

        return types.UniTuple(LANES, count)(table, types.intp), emit

    return load_rows


@intrinsic
def store_fields(typing_context: Any, table: Any, start: Any, fields: Any) -> Any:
    """Write each field to its row of a table."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> None:
        rows = _row_addresses(context, builder, table, values[0], values[1], len(fields))
        for row, field in zip(rows, cgutils.unpack_tuple(builder, values[2]), strict=True):
            builder.store(field, row, align=4)

    return types.none(table, types.intp, fields), emit


@intrinsic
def select_lanes(typing_context: Any, fields: Any, keep: Any) -> Any:
    """Move the lanes where `keep` is positive to the front: the fields, and how many."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> ir.Value:
        mask = builder.fcmp_ordered(">", values[1], constant(_FLOATS, 0))
        order = _kept_first(context, builder, mask)
        moved = [_permute(builder, f, order) for f in cgutils.unpack_tuple(builder, values[0])]
        results = [context.make_tuple(builder, fields, moved), builder.ctpop(_bits(builder, mask))]
        return context.make_tuple(builder, signature.return_type, results)

    return types.Tuple([fields, types.intp])(fields, LANES), emit


def _repeat(builder: ir.IRBuilder, number: ir.Value) -> ir.Value:
    first = builder.insert_element(_FLOATS(ir.Undefined), number, _I32(0))
    return builder.shuffle_vector(first, first, _INTEGERS(None))


def _kept_first(context: Any, builder: ir.IRBuilder, mask: ir.Value) -> ir.Value:
    """The numbers of the lanes that are set in the mask, and then any others."""
    if WIDTH == 8:  # only AVX-512 has an instruction for this, but 256 masks fit in a table
        orders = [sorted(range(8), key=lambda lane: not bits & 2**lane) for bits in range(256)]
        entries = ir.ArrayType(_INTEGERS, 256)([_INTEGERS(order) for order in orders])
        table = context.insert_unique_const(builder.module, "kept_first", entries)
        return builder.load(builder.gep(table, [_I32(0), _bits(builder, mask)]))
    numbers = _INTEGERS(list(range(WIDTH)))
    return call(builder, _COMPRESS, _INTEGERS, [numbers, numbers, mask])


def _bits(builder: ir.IRBuilder, mask: ir.Value) -> ir.Value:
    return builder.zext(builder.bitcast(mask, ir.IntType(WIDTH)), cgutils.intp_t)


def _permute(builder: ir.IRBuilder, source: ir.Value, order: ir.Value) -> ir.Value:
    if _SHUFFLE:
        return call(builder, _SHUFFLE, _FLOATS, [source, order])
    result = _FLOATS(ir.Undefined)
    for lane in map(_I32, range(WIDTH)):
        chosen = builder.extract_element(source, builder.extract_element(order, lane))
        result = builder.insert_element(result, chosen, lane)
    return result


def _address(context: Any, builder: ir.IRBuilder, kind: Any, array: Any, start: Any) -> ir.Value:
    data = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [start]), _FLOATS.as_pointer())


def _row_addresses(
    context: Any, builder: ir.IRBuilder, kind: Any, table: Any, start: Any, count: int
) -> list[ir.Value]:
    length = builder.extract_value(context.make_array(kind)(context, builder, table).shape, 1)
    starts = [builder.add(start, builder.mul(length, length.type(row))) for row in range(count)]
    return [_address(context, builder, kind, table, position) for position in starts]
