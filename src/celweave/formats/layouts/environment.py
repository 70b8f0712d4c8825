"""A Bioconductor cdf environment: for each probeset, a matrix of PM and MM positions."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from celweave.formats.layouts.model import Layout, build_layout
from celweave.formats.layouts.r_objects import Environment, Vector
from celweave.formats.limits import MAX_CELLS, MAX_PROBES, check_count, check_grid_size
from celweave.formats.malformed import Malformed

_REMEDY = "Give the .rda file in the data folder of a cdf package, or the whole package."
_MISSING_INTEGER = -(2**31)


def environment_layout(objects: dict[Any, Any], fallback_name: str) -> Layout:
    """`objects` are those of one or more R files: the environment, and perhaps the chip's size."""
    rows = cols = None
    candidates = {}
    for name, value in objects.items():
        members = _members(value)
        if "NROW" in members and "NCOL" in members:
            rows, cols = _side(members["NROW"]), _side(members["NCOL"])
            check_grid_size(rows, cols)
        elif members and isinstance(value, Environment):
            candidates[name] = members
    if len(candidates) != 1:
        raise Malformed(f"it holds {len(candidates)} cdf environments, not one", _REMEDY)
    ((name, members),) = candidates.items()

    probesets = list(map(str, members))
    known: dict[tuple[int, int], slice] = {}
    columns = [_pm_column(probeset, matrix, known) for probeset, matrix in members.items()]
    sizes = [column.size for column in columns]
    check_count(sum(sizes), MAX_PROBES, "probes")
    owners = np.repeat(np.arange(len(columns)), sizes)
    with np.errstate(invalid="ignore"):  # R's NA is a signalling NaN
        positions = np.concatenate(columns, dtype=np.float64)
        present = ~np.isnan(positions) & (positions != _MISSING_INTEGER)
    positions = positions[present]
    if not ((positions >= 1) & (positions <= MAX_CELLS) & (positions == positions.round())).all():
        raise Malformed("some of its PM values are not positions on a chip", _REMEDY)
    name = str(name) or fallback_name
    return build_layout(name, probesets, owners[present], positions - 1, None, rows, cols)


def _members(value: Any) -> dict[Any, Any]:
    """The variables of an environment, or the named items of a list."""
    if isinstance(value, Environment):
        return value.variables
    if isinstance(value, Vector) and isinstance(value.values, list):
        return dict(
            zip(map(str, _values(value.attributes.get("names"))), value.values, strict=False)
        )
    return {}


def _values(value: Any) -> Any:
    return value.values if isinstance(value, Vector) else []


def _numbers(value: Any) -> NDArray | None:
    values = _values(value)
    return values if isinstance(values, np.ndarray) and values.dtype.kind in "if" else None


def _side(value: Any) -> int:
    numbers = _numbers(value)
    if numbers is None or numbers.size != 1 or not np.isfinite(numbers[0]):
        raise Malformed("its NROW or NCOL is not a number", _REMEDY)
    return int(numbers[0])


def _pm_column(probeset: str, matrix: Any, known: dict[tuple[int, int], slice]) -> NDArray:
    """Matrices of one size share their attributes, so `known` spares looking at them again."""
    numbers = _numbers(matrix)
    if numbers is not None:
        key = id(matrix.attributes), numbers.size
        if span := known.get(key) or _pm_span(matrix.attributes, numbers.size):
            known[key] = span
            return numbers[span]
    raise Malformed(f"its variable {probeset!r} is not a matrix of PM and MM positions", _REMEDY)


def _pm_span(attributes: dict[Any, Any], size: int) -> slice | None:
    shape = _numbers(attributes.get("dim"))
    if shape is None or shape.size != 2 or shape[1] not in (1, 2):
        return None
    names = _values(attributes.get("dimnames"))
    labels = list(_values(names[1])) if len(names) == 2 else []
    height = size // int(shape[1])
    return slice(height, size) if labels == ["mm", "pm"] else slice(height)
