"""A table's values as the report shows them."""

from collections.abc import Sequence
from math import floor, log10
from typing import Any

DIGITS = 4  # of a column's largest number


def formatted(table: dict[str, Any]) -> tuple[list[bool], list[tuple[str, ...]]]:
    """Which columns hold numbers (by type, so that a sample called 001 is text), and the rows."""
    columns = list(zip(*table["rows"], strict=True))
    numeric = [any(type(value) in (int, float) for value in column) for column in columns]
    return numeric, list(zip(*map(format_column, columns), strict=True))


def format_column(values: Sequence[object]) -> list[str]:
    """Numbers share their decimals, so that they line up."""
    numbers = [value for value in values if isinstance(value, float)]
    most = max(0, DIGITS - 1 - floor(log10(max(map(abs, numbers), default=0) or 1)))
    decimals = next((d for d in range(most) if all(round(v, d) == v for v in numbers)), most)
    signed = min(numbers, default=0) < 0
    return [_format(value, decimals, signed) for value in values]


def _format(value: object, decimals: int, signed: bool) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if not isinstance(value, float):
        return "" if value is None else str(value)
    # A small p-value must not turn into a row of zeros, though a correlation may.
    lost = not signed and abs(value) < 10 ** (1 - decimals) and round(value, decimals) != value
    return f"{value:.2g}" if value and (lost or decimals > 6) else f"{value:z.{min(decimals, 6)}f}"
