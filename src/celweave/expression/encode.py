"""Finds the levels of an array and the code of each probe."""

import numpy as np

from celweave.expression.coded import CodedArray, run_edges

_MAX_TABLE = 1 << 22


def encode(values: np.ndarray) -> CodedArray:
    """Code a vector of finite or missing intensities, exactly."""
    values = np.ascontiguousarray(values, np.float32 if values.dtype == np.float32 else np.float64)
    # Scanners round intensities, so a small table usually has a slot for each level.
    if _table_scale(_runs(np.sort(values[:2048]))[0]):
        levels, counts = _runs(np.sort(values))
        if scale := _table_scale(levels):
            slots = (levels * scale).astype(np.intp)
            table = np.empty(slots[-1] + 1, _numbers(levels).dtype)
            table[slots] = _numbers(levels)
            keys = np.multiply(values, scale, out=np.empty(len(values), np.intp), casting="unsafe")
            return CodedArray(levels.astype(np.float64), counts, table.take(keys, mode="clip"))

    order, ascending = _argsort(values.astype(np.float64, copy=False))
    levels, counts = _runs(ascending)
    numbers = _numbers(levels)
    codes = np.empty(len(values), numbers.dtype)
    codes[order] = numbers if len(levels) == len(values) else np.repeat(numbers, counts)
    return CodedArray(levels, counts, codes)


def _numbers(levels: np.ndarray) -> np.ndarray:
    return np.arange(len(levels), dtype=np.uint16 if len(levels) <= 1 << 16 else np.uint32)


def _runs(ascending: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct values and their counts; all missing values are one."""
    if (ascending[1:] > ascending[:-1]).all():
        return ascending, np.broadcast_to(np.int64(1), len(ascending))
    edges = run_edges(ascending)
    if np.isnan(ascending[-1]):
        edges = np.append(edges[edges <= np.searchsorted(ascending, np.nan)], len(ascending))
    return ascending.take(edges[:-1]), np.diff(edges)


def _table_scale(levels: np.ndarray) -> float | None:
    """A factor that puts the levels at least 1 apart; a power of two, so that it is exact."""
    gap = float(np.diff(levels).min(initial=1))
    if not (gap > 1e-30 and levels[0] >= 0 and levels[-1] <= gap * _MAX_TABLE):
        return None
    return 2.0 ** (1 - int(np.frexp(gap)[1]))


def _argsort(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The order and the sorted values. Sorting with the index in the low bits beats `argsort`."""
    low_bits = (1 << len(values).bit_length()) - 1
    order = values.view(np.int64) & ~low_bits
    order |= np.arange(len(values))
    order.sort()
    order &= low_bits
    ascending = values.take(order, mode="clip")
    if (ascending[1:] >= ascending[:-1]).all():
        return order, ascending
    repair = np.argsort(ascending, kind="stable")  # quick when only a few are out of place
    return order[repair], ascending[repair]
