"""The compiled parser of a text CEL's lines of cells."""

import numpy as np
from numpy.typing import NDArray

from celweave.numerics.jit import kernel

TAB, NEWLINE, RETURN, SPACE, PLUS, MINUS, POINT, ZERO, NINE, LOWER_E = b"\t\n\r +-.09e"
_POWERS = 10.0 ** np.arange(64)
_ONE = np.uint64(1)  # unsigned positions spare numba its check for negative indices
_MAX_WHOLE = 10**17


@kernel(_nrt=False)  # no reference counting: it would take most of the time
def parse_cells(
    text: NDArray[np.uint8], start: int, rows: int, cols: int, out: NDArray[np.float32]
) -> tuple[int, int]:
    """Fill `out`, which holds NaN, from lines of X, Y, MEAN and any further columns.

    Returns the number of cells read and the start of the first line not taken: one that is
    malformed, off the grid, a repeat, or past the last cell. No loop passes a line end, and the
    text must end in one, so nothing is read out of bounds.
    """
    end = np.uint64(text.size)
    line = np.uint64(start)
    done = 0
    if text.size == 0 or text[-1] != NEWLINE or out.size != rows * cols:
        return done, start
    while line < end and done < out.size:
        at = _skip_blanks(text, line)
        if text[at] == NEWLINE:
            line = at + _ONE
            continue
        x, after_x = _digits(text, at, 0)
        at_y = _skip_blanks(text, after_x)
        y, after_y = _digits(text, at_y, 0)
        at_mean = _skip_blanks(text, after_y)
        if after_x == at or after_y == at_y or at_mean == after_y or x >= cols or y >= rows:
            break
        mean, at = _decimal(text, at_mean)
        cell = np.uint64(x + y * cols)
        if np.isnan(mean) or text[at] > SPACE or not np.isnan(out[cell]):
            break
        out[cell] = mean
        done += 1
        while text[at] != NEWLINE:
            at += _ONE
        line = at + _ONE
    return done, int(np.int64(line))


@kernel(inline="always")
def _skip_blanks(text: NDArray[np.uint8], at: np.uint64) -> np.uint64:
    while text[at] == SPACE or text[at] == TAB or text[at] == RETURN:
        at += _ONE
    return at


@kernel(inline="always")
def _digits(text: NDArray[np.uint8], at: np.uint64, value: int) -> tuple[int, np.uint64]:
    """Append digits to `value`, stopping before it overflows."""
    while ZERO <= text[at] <= NINE and value < _MAX_WHOLE:
        value = 10 * value + (text[at] - ZERO)
        at += _ONE
    return value, at


@kernel(inline="always")
def _decimal(text: NDArray[np.uint8], at: np.uint64) -> tuple[float, np.uint64]:
    """A number such as 12, -0.5 or 1.2e+04; NaN if there is none."""
    sign = 1.0
    if text[at] == MINUS:
        sign = -1.0
        at += _ONE
    first = at
    whole, at = _digits(text, at, 0)
    n_digits = int(np.int64(at - first))
    exponent = 0
    if text[at] == POINT:
        first = at + _ONE
        whole, at = _digits(text, first, whole)
        exponent = -int(np.int64(at - first))
        n_digits -= exponent
        while ZERO <= text[at] <= NINE:  # beyond any precision
            at += _ONE
    if text[at] | 0x20 == LOWER_E:
        at += _ONE
        direction = -1 if text[at] == MINUS else 1
        if text[at] == MINUS or text[at] == PLUS:
            at += _ONE
        first = at
        power, at = _digits(text, at, 0)
        exponent += direction * power
        if at == first:
            n_digits = 0
    if n_digits == 0 or abs(exponent) >= _POWERS.size:
        return np.nan, at
    if exponent < 0:
        return sign * whole / _POWERS[-exponent], at
    return sign * whole * _POWERS[exponent], at
