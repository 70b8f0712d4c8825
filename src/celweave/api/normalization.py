"""`celweave.normalize`."""

from __future__ import annotations

import sys
from collections.abc import Hashable, Iterable, Mapping, Sequence, Set
from typing import TYPE_CHECKING, TypedDict, Unpack, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from celweave.errors import InputError, did_you_mean
from celweave.expression.coded import CodedArray, observed
from celweave.expression.encode import encode
from celweave.expression.normalize.in_memory import Normalized
from celweave.expression.normalize.options import Options
from celweave.numerics.labels import positions_by_label
from celweave.parallel import available_cores, imap
from celweave.settings.methods import BASELINES, find_method

if TYPE_CHECKING:  # importing pandas takes longer than most normalizations
    import pandas as pd

Numbers = np.ndarray | Sequence[ArrayLike]
Rows = Hashable | Iterable[Hashable]
Labels = Iterable[Hashable] | Mapping[Hashable, Hashable]

_LEAST_COMPLETE = 100


class _Settings(TypedDict, total=False):
    baseline: Hashable
    subset: Rows | None
    scaling_probes: Rows | None
    within: Labels | None
    threads: int | None


@overload
def normalize(
    intensities: Numbers, method: str = ..., **settings: Unpack[_Settings]
) -> NDArray[np.float64]: ...
@overload
def normalize(
    intensities: pd.DataFrame, method: str = ..., **settings: Unpack[_Settings]
) -> pd.DataFrame: ...
def normalize(
    intensities: Numbers | pd.DataFrame,
    method: str = "quantile",
    *,
    baseline: Hashable = "median_array",
    subset: Rows | None = None,
    scaling_probes: Rows | None = None,
    within: Labels | None = None,
    threads: int | None = None,
) -> NDArray[np.float64] | pd.DataFrame:
    """Normalize intensities, which are on the linear scale both before and after.

    Name rows and columns by a DataFrame's labels or by positions from 0; rows also by a mask.

    Args:
        intensities: Probes in rows and arrays in columns. Missing values stay missing.
        method: quantile, cyclic_loess, contrast, scaling, nonlinear or none.
        baseline: For scaling and nonlinear: median_array, probewise_mean, probewise_median, or
            a column.
        subset: The rows on which the loess methods fit their curves; by default the invariant set.
        scaling_probes: The rows on which scaling takes its trimmed means; by default all.
        within: A label for each column, in their order or by their names. Arrays are normalized
            only with those of the same label.
        threads: By default, one for each core. They never change the result.

    Returns:
        A DataFrame with the same labels if one was given, and else an array.

    Raises:
        InputError: If the values or an argument do not suit the method.
    """
    kind, threads = find_method(method), threads or available_cores()
    pandas = sys.modules.get("pandas")  # whoever has a DataFrame has imported it
    frame = intensities if pandas and isinstance(intensities, pandas.DataFrame) else None
    values = _matrix(intensities, frame)
    rows, columns = (None, None) if frame is None else frame.axes
    options = Options(
        _baseline(baseline, columns, values.shape[1]),
        _rows("subset", subset, rows, len(values)),
        _rows("scaling_probes", scaling_probes, rows, len(values)),
    )
    batches = _batches(within, options, columns, values.shape[1])

    def encode_column(index: int) -> CodedArray:
        array = encode(values[:, index])
        name = f"column {index if columns is None else columns[index]!s}"
        _check_levels(array, name, method if kind.uses_subset else None)
        return array

    arrays = list(imap(encode_column, range(values.shape[1]), threads))
    if kind.uses_subset and any(np.isnan(array.levels[-1]) for array in arrays):
        _check_complete(values if options.subset is None else values[options.subset], method)
    normalized = Normalized(arrays, method, options, threads, batches, log2=False)
    result = normalized.block(slice(None), threads).T
    return result if frame is None else type(frame)(result, rows, columns, copy=False)


def _matrix(intensities: Numbers | pd.DataFrame, frame: pd.DataFrame | None) -> np.ndarray:
    if frame is not None:
        for name, dtype in frame.dtypes.items():
            if dtype.kind not in "fiu":
                remedy = "Move labels to the index, and make every column numeric."
                raise InputError("intensities", f"column {name} is not numeric", remedy)
        intensities = frame.to_numpy(np.float64, na_value=np.nan)
    remedy = "Give a matrix of numbers with probes in rows and arrays in columns."
    try:
        values = np.asanyarray(intensities).astype(np.float64, copy=False, casting="same_kind")
    except (TypeError, ValueError) as error:
        raise InputError("intensities", "not a matrix of real numbers", remedy) from error
    if values.ndim != 2 or not values.size:
        raise InputError("intensities", f"the shape is {values.shape}", remedy)
    return np.asarray(values.filled(np.nan) if hasattr(values, "filled") else values)  # if masked


def _check_levels(array: CodedArray, name: str, logging_method: str | None) -> None:
    levels = observed(array.levels, array.counts)[0]
    if not len(levels):
        raise InputError("intensities", f"{name} has no values", "Leave that array out.")
    if np.isinf(levels[[0, -1]]).any():
        raise InputError("intensities", f"{name} has infinite values", "Set them to NaN.")
    if logging_method and levels[0] <= 0:
        cause = f"{name} has values of zero or less, and {logging_method} takes logarithms"
        remedy = "Give intensities on the linear scale, set those values to NaN, or use quantile."
        raise InputError("intensities", cause, remedy)


def _check_complete(values: np.ndarray, method: str) -> None:
    complete = np.count_nonzero(~np.isnan(values).any(axis=1))
    if complete < min(_LEAST_COMPLETE, len(values) / 2):
        cause = f"only {complete} probes have a value in every array, too few for {method}"
        raise InputError("intensities", cause, "Leave out the sparsest arrays, or use quantile.")


def _baseline(choice: Hashable, labels: pd.Index | None, count: int) -> int | str:
    if isinstance(choice, str) and choice in BASELINES:
        return choice
    names = [] if labels is None else list(labels)
    if names.count(choice) == 1:
        return names.index(choice)
    if choice in names:
        raise InputError("baseline", f"several columns are named {choice!r}", "Rename them.")
    if isinstance(choice, int | np.integer) and 0 <= choice < count:
        return int(choice)
    hint = did_you_mean(str(choice), [*BASELINES, *map(str, names)])
    remedy = f"{hint}Name one of the {count} columns, or one of {', '.join(BASELINES)}."
    raise InputError("baseline", f"there is no column {choice!r}", remedy)


def _rows(name: str, choice: Rows | None, labels: pd.Index | None, count: int) -> np.ndarray | None:
    if choice is None:
        return None
    chosen = np.ravel(np.asarray(list(choice) if isinstance(choice, Set) else choice))
    integers = chosen.dtype.kind in "iu"
    remedy = f"Give row labels, positions from 0 to {count - 1}, or a mask of {count} booleans."
    if chosen.dtype == bool:
        if len(chosen) != count:
            raise InputError(name, f"the mask has {len(chosen)} values", remedy)
        unknown, positions = chosen[:0], np.flatnonzero(chosen)
    elif labels is not None and (not integers or labels.dtype.kind in "iu"):
        unknown = chosen[labels.unique().get_indexer(chosen) < 0]
        positions = np.flatnonzero(labels.isin(chosen))
    else:
        unknown = chosen[(chosen < 0) | (chosen >= count)] if integers else chosen
        positions = np.unique(chosen)
    if len(unknown):
        raise InputError(name, f"there is no row {unknown[0]}", remedy)
    if not len(positions):
        raise InputError(name, "no row is chosen", remedy)
    return positions


def _batches(
    within: Labels | None, options: Options, labels: pd.Index | None, count: int
) -> list[list[int]] | None:
    if within is None:
        return None
    named = dict(within.items()) if hasattr(within, "items") else {}  # a Series or a dict
    if labels is not None and any(label in named for label in labels):
        if absent := [label for label in labels if label not in named]:
            raise InputError("within", f"there is no label for column {absent[0]}", "Add one.")
        within = [named[label] for label in labels]
    keys = [] if isinstance(within, str | dict) else [str(key) for key in within]
    if len(keys) != count:
        raise InputError("within", "not one label for each column", f"Give a list of {count}.")
    batches = list(positions_by_label(keys).values())
    if len(batches) > 1 and isinstance(options.baseline, int):
        remedy = f"With `within`, choose one of {', '.join(BASELINES)}."
        raise InputError("baseline", "one array cannot be the baseline of every batch", remedy)
    return batches
