"""Compares two result files of any type, with a tolerance for numbers."""

import filecmp
import re
import zlib
from collections.abc import Callable, Mapping
from math import prod
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
import pandas as pd

from celweave.cli.declared_tables import find_table
from celweave.formats.graph_tables import GRAPH_SUFFIXES, read_graph_tables
from celweave.formats.results import read_json, read_result
from celweave.parallel import spans
from celweave.store.datasets import open_arrays

# Columns of names, which may look like numbers, in a table that no stage declares.
_NAME_COLUMNS = {"probeset", "gene", "symbol", "sample", "source", "target"}
_KEY_COLUMNS = ("module", "submodule")  # numbers that identify a row
_PROBABILITY_NAME = re.compile(r"(\w+_)?[pq](_\w+)?")
# Probabilities are compared as logarithms, with the tolerance multiplied by one of these factors.
# -log(p) grows with the square of a test statistic, which doubles its relative error.
_LOG_P_FACTOR = 2
# An edge's p is tabulated for 8,192 bins of r, so r's last digit can move it by one bin. That
# changes log(p) by up to 0.5% for |r| >= 0.1, which is 50 times the default tolerance.
_EDGE_LOG_P_FACTOR = 50
# The tabulated p ends near 1e-12. Smaller ones combine several studies, and a bin of one of those
# changes log(p) by no more than it does there. So the limit stops growing at this -log(p).
_MAX_TABULATED_LOG_P = 30
_READ_ERRORS = (
    *(OSError, ValueError, LookupError, TypeError, SyntaxError),
    *(EOFError, BadZipFile, zlib.error),  # of a damaged .npz
)
_ROUNDING_MARGIN = 1 + 1e-9  # in floating point, 0.2538 - 0.2537 exceeds 1e-4
_CHUNK_VALUE_COUNT = 4_000_000


def find_difference(expected: Path, actual: Path, tolerance: float) -> str | None:
    """Describe how the files differ, if they do. A file of unknown type must be identical."""
    try:
        if filecmp.cmp(expected, actual, shallow=False):
            return None
        if compare_files := _COMPARATORS.get(expected.suffix):
            return compare_files(expected, actual, tolerance)
    except _READ_ERRORS as error:
        return f"cannot be read in one of the directories ({str(error).strip()})"
    return "the content differs"


def _find_mismatches(expected: np.ndarray, actual: np.ndarray, tolerance: Any) -> np.ndarray:
    """Mask the values that differ by more than `tolerance`: absolute up to 1, relative above.

    `tolerance` is a number, or an array with one for each value.
    """
    with np.errstate(invalid="ignore"):
        limit = tolerance * _ROUNDING_MARGIN * np.maximum(1, np.abs(expected))
        is_close = (np.abs(expected - actual) <= limit) & np.isfinite(expected)
    return ~(is_close | (expected == actual) | (np.isnan(expected) & np.isnan(actual)))


def _log_probabilities(p: np.ndarray) -> np.ndarray:
    """Clip before the logarithm, since libraries differ in where a probability underflows to 0."""
    return np.log(np.maximum(p, np.finfo(float).tiny))


def _compare_tables(expected: Path, actual: Path, tolerance: float) -> str | None:
    declaration = find_table(expected)
    tables = [
        declaration.read(path) if declaration else read_result(path, _NAME_COLUMNS)
        for path in (expected, actual)
    ]
    for table in tables:
        table.index = pd.RangeIndex(2, len(table) + 2, name="line")
    return _compare_frames(tables[0], tables[1], tolerance)


def _compare_frames(expected: pd.DataFrame, actual: pd.DataFrame, tolerance: float) -> str | None:
    if list(expected) != list(actual):
        return f"other columns: {sorted(set(expected) ^ set(actual))[:5] or 'the order differs'}"
    if len(expected) != len(actual):
        return f"{len(actual):,} rows, expected {len(expected):,}"
    numeric = [
        name
        for name in expected
        if {expected[name].dtype.kind, actual[name].dtype.kind} <= set("if")
    ]
    text = [name for name in expected if name not in numeric]
    # Rows sorted by a number may swap when it differs within the tolerance.
    expected, actual = (
        table.astype(dict.fromkeys(text, str))
        .fillna(dict.fromkeys(text, "NA"))
        .sort_values([*text, *(name for name in numeric if name in _KEY_COLUMNS)], kind="stable")
        for table in (expected, actual)
    )
    # A matrix's columns are named by the user, and values outside [0, 1] are no probabilities.
    is_probability = np.array(
        [
            bool(_PROBABILITY_NAME.fullmatch(name)) and expected[name].dropna().between(0, 1).all()
            for name in numeric
        ],
        bool,
    )
    old, new = (table[numeric].to_numpy(float, copy=True) for table in (expected, actual))
    for numbers in (old, new):
        numbers[:, is_probability] = _log_probabilities(numbers[:, is_probability])
    is_integer = [_is_integer(expected[name]) and _is_integer(actual[name]) for name in numeric]
    log_p_factor: Any = _LOG_P_FACTOR
    if {"source", "target"} <= set(text):
        log_p_factor = _EDGE_LOG_P_FACTOR / np.fmax(1, -old / _MAX_TABULATED_LOG_P)
    factors = np.where(is_probability, log_p_factor, np.where(is_integer, 0, 1))
    mismatches = np.hstack(
        [
            expected[text].to_numpy() != actual[text].to_numpy(),
            _find_mismatches(old, new, tolerance * factors),
        ]
    )
    if not mismatches.any():
        return None
    row, column_index = np.argwhere(mismatches)[0]
    column = [*text, *numeric][column_index]
    return (
        f"{mismatches.sum():,} cells differ, such as {column} on {actual.index.name or 'row'} "
        f"{actual.index[row]}: {actual[column].iloc[row]}, expected {expected[column].iloc[row]}"
    )


def _is_integer(column: pd.Series) -> bool:
    """Whether `column` holds counts or identifiers. With a missing value, pandas reads floats."""
    if column.dtype.kind == "i":
        return True
    return column.hasnans and bool((column.dropna() % 1 == 0).all())


def _compare_graphs(expected: Path, actual: Path, tolerance: float) -> str | None:
    actual_tables = read_graph_tables(actual)
    for name, table in read_graph_tables(expected).items():
        if difference := _compare_frames(table, actual_tables[name], tolerance):
            return f"{name}: {difference}"
    return None


def _compare_json(expected: Path, actual: Path, tolerance: float) -> str | None:
    return _compare_values(read_json(expected), read_json(actual), tolerance, "$")


def _compare_values(expected: Any, actual: Any, tolerance: float, json_path: str) -> str | None:
    types = {type(expected), type(actual)}
    if types == {dict}:
        if unmatched := expected.keys() ^ actual.keys():
            return f"{json_path} has other keys: {sorted(unmatched)[:5]}"
        items = [(expected[key], actual[key], f"{json_path}.{key}") for key in expected]
    elif types == {list}:
        if len(expected) != len(actual):
            return f"{json_path} has {len(actual):,} items, expected {len(expected):,}"
        items = [
            (old, actual[index], f"{json_path}[{index}]") for index, old in enumerate(expected)
        ]
    else:
        is_equal = len(types) == 1 and expected == actual
        if not is_equal and types in ({float}, {int, float}):
            key = json_path.rpartition(".")[2].partition("[")[0]
            pair = np.array([expected, actual], float)
            if _PROBABILITY_NAME.fullmatch(key) and 0 <= expected <= 1:
                pair, tolerance = _log_probabilities(pair), _LOG_P_FACTOR * tolerance
            is_equal = not _find_mismatches(pair[:1], pair[1:], tolerance).any()
        return None if is_equal else f"{json_path} is {actual!r:.80}, expected {expected!r:.80}"
    differences = (_compare_values(old, new, tolerance, path) for old, new, path in items)
    return next(filter(None, differences), None)


def _compare_hdf5(expected: Path, actual: Path, tolerance: float) -> str | None:
    with open_arrays(expected) as old, open_arrays(actual) as new:
        return _compare_arrays(old, new, tolerance)


def _compare_npz(expected: Path, actual: Path, tolerance: float) -> str | None:
    return _compare_arrays(_read_npz(expected), _read_npz(actual), tolerance)


def _read_npz(path: Path) -> dict[str, np.ndarray]:
    # Given a path, `np.load` leaves a damaged file open.
    with path.open("rb") as stream, np.load(stream) as arrays:
        return {key: np.atleast_1d(arrays[key]) for key in arrays}


def _compare_arrays(
    expected: Mapping[str, Any], actual: Mapping[str, Any], tolerance: float
) -> str | None:
    if unmatched := expected.keys() ^ actual.keys():
        return f"other datasets or attributes: {sorted(unmatched)[:5]}"
    for name, old in expected.items():
        new = actual[name]
        if old.shape != new.shape:
            return f"{name} has shape {new.shape}, expected {old.shape}"
        is_float = old.dtype.kind == new.dtype.kind == "f"
        mismatch_count = 0
        for rows in spans(len(old), max(1, _CHUNK_VALUE_COUNT // max(1, prod(old.shape[1:])))):
            left, right = old[rows], new[rows]
            mismatches = _find_mismatches(left, right, tolerance) if is_float else left != right
            mismatch_count += int(np.count_nonzero(mismatches))
        if mismatch_count:
            return f"{mismatch_count:,} cells differ in {name}"
    return None


_COMPARATORS: dict[str, Callable[[Path, Path, float], str | None]] = {
    ".tsv": _compare_tables,
    ".json": _compare_json,
    ".h5": _compare_hdf5,
    ".npz": _compare_npz,
    **dict.fromkeys(GRAPH_SUFFIXES, _compare_graphs),
}
