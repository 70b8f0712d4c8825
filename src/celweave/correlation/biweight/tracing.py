"""Turns a function of NumPy arithmetic into machine code, for vector lanes or a GPU thread.

The function is called once, at compile time, on stand-ins that emit an LLVM instruction for
each operation. So it may not branch on its arguments: it chooses with `np.where`.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils

_ARITHMETIC = {"add": "fadd", "subtract": "fsub", "multiply": "fmul", "divide": "fdiv"}
_LOGIC = {"bitwise_and": "and_", "bitwise_or": "or_", "invert": "not_"}
_COMPARISONS = {"less": "<", "less_equal": "<=", "greater": ">", "greater_equal": ">="}
_EXTREMES = {"fmin": "<", "fmax": ">"}


class Traced(np.lib.mixins.NDArrayOperatorsMixin):
    """A float32, or a vector of them, in the code that is being built."""

    def __init__(self, builder: ir.IRBuilder, number: ir.Type, value: ir.Value) -> None:
        self.builder, self.number, self.value = builder, number, value

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        if options:
            return NotImplemented
        name, builder = ufunc.__name__, self.builder
        values = [self.lower(operand) for operand in inputs]
        if name in _ARITHMETIC:  # no reordering: only a product and a sum may fuse
            result = getattr(builder, _ARITHMETIC[name])(*values, flags=["contract"])
        elif name == "square":  # never fuses, which settles how a sum of two products rounds
            result = builder.fmul(*values, *values)
        elif name in _LOGIC:
            result = getattr(builder, _LOGIC[name])(*values)
        elif name in _COMPARISONS:
            result = builder.fcmp_ordered(_COMPARISONS[name], *values)
        elif name in _EXTREMES:  # as in NumPy if the second operand is a number
            result = builder.select(builder.fcmp_ordered(_EXTREMES[name], *values), *values)
        elif name == "absolute":  # NVIDIA's compiler lacks LLVM's intrinsic for it
            return self.__array_ufunc__(np.fmax, method, self, 0 - self)
        elif name == "sqrt":
            width = f"v{self.number.count}" if isinstance(self.number, ir.VectorType) else ""
            result = call(builder, f"llvm.sqrt.{width}f32", self.number, values)
        else:
            return NotImplemented
        return Traced(builder, self.number, result)

    def __array_function__(self, function: Any, types: Any, inputs: Any, options: Any) -> Any:
        if function is not np.where:
            return NotImplemented
        return Traced(self.builder, self.number, self.builder.select(*map(self.lower, inputs)))

    def __bool__(self) -> bool:
        raise TypeError("traced code cannot branch on a value; use np.where")

    def lower(self, operand: Any) -> ir.Value:
        return operand.value if isinstance(operand, Traced) else constant(self.number, operand)


def constant(number: ir.Type, value: float) -> ir.Constant:
    if isinstance(number, ir.VectorType):
        return ir.Constant(number, [float(value)] * number.count)
    return ir.Constant(number, float(value))


def call(builder: ir.IRBuilder, name: str, returns: ir.Type, values: list[ir.Value]) -> ir.Value:
    signature = ir.FunctionType(returns, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), values)


def compile_for(function: Callable[..., Any], number: Any, types: Any, intrinsic: Any) -> Any:
    """`function` as an intrinsic of a numba target, whose `types` and `intrinsic` are given.

    Its arguments and its result are each a `number` or a tuple of them. Kernels pass the
    arguments as one tuple.
    """

    def typer(typing_context: Any, arguments: Any) -> Any:
        ones = [np.ones(len(kind) if kind != number else ()) for kind in arguments]
        with np.errstate(all="ignore"):
            example = function(*ones)
        returns = types.UniTuple(number, len(example)) if isinstance(example, tuple) else number

        def emit(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> ir.Value:
            machine_type = context.get_value_type(number)

            def stand_in(value: ir.Value) -> Any:
                if value.type == machine_type:
                    return Traced(builder, machine_type, value)
                return tuple(map(stand_in, cgutils.unpack_tuple(builder, value)))

            result = function(*stand_in(values[0]))
            lower = Traced(builder, machine_type, None).lower
            if isinstance(result, tuple):
                return context.make_tuple(builder, returns, [lower(part) for part in result])
            return lower(result)

        return returns(arguments), emit

    return intrinsic(typer)
