"""Splits text into rows and cells, and reads their numbers, a piece at a time.

It works on whole arrays of positions, since a Python string for each of a matrix's cells would
take several times as long.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import islice

import numpy as np
import orjson
from numpy.typing import NDArray

from celweave.formats.malformed import Malformed

PIECE_BYTES = 2**19  # stays in the cache, with its indices
MAX_LINE_BYTES = 16 << 20
_MAX_DIGITS = 15
_MAX_NAME_BYTES = 255
_NEWLINE, _RETURN, _SPACE, _QUOTE, _ZERO = b'\n\r "0'

Indices = NDArray[np.intp]


def pieces(
    data: bytes, start: int, separator: bytes = b"\t", quoted: bool = False
) -> Iterator[Lines]:
    """The lines from `start` on, which must end in a line end."""
    # Once glibc has freed a large block it keeps smaller ones, and does not hand each piece's
    # arrays back to the system. That saves a third of the time.
    np.empty(MAX_LINE_BYTES, np.uint8)
    rows = 0
    while start < len(data):
        stop = data.find(b"\n", min(start + PIECE_BYTES, len(data) - 1), start + MAX_LINE_BYTES) + 1
        if not stop:
            raise Malformed(
                "a line is longer than 16 MB, or has no line end as in a file that is cut short",
                "Download the file again or, if it is whole, end it with a line break.",
            )
        lines = Lines(data[start:stop], separator, quoted)
        if not lines.size:
            raise open_quote(rows + 1)
        yield lines
        start += lines.size
        rows += len(lines.starts)


def open_quote(row: int) -> Malformed:
    cause = f"A quotation mark in row {row} is not closed in that row"
    return Malformed(cause, "Close it or take it out.")


class Lines:
    """Methods take the positions of the lines that are wanted, ascending, and of a column.

    If `quoted`, a cell in quotation marks may hold separators and line ends. The lines then stop,
    after `size` bytes, before any row that leaves a quotation open.
    """

    def __init__(self, data: bytes, separator: bytes = b"\t", quoted: bool = False) -> None:
        self.data = data
        self.bytes = np.frombuffer(data, np.uint8)
        self.has_quotes = quoted and b'"' in data
        is_end = self.bytes == ord(separator)
        is_end |= self.bytes == _NEWLINE
        ends = np.flatnonzero(is_end)
        if separator == b" ":  # a run of spaces separates once
            ends = ends[(self.bytes[ends] != _SPACE) | (self.bytes[ends - 1] != _SPACE)]
        self._bounds = np.concatenate([[-1], ends])
        if self.has_quotes:
            self._bounds = self._outside_quotes(self._bounds)
        edges = np.append(0, 1 + np.flatnonzero(self.bytes[self._bounds[1:]] == _NEWLINE))
        self._first_cells, self.widths = edges[:-1], np.diff(edges)
        self.starts = self._bounds[self._first_cells] + 1
        self.size = int(self._bounds[edges[-1]]) + 1

    def _outside_quotes(self, bounds: Indices) -> Indices:
        """A cell that starts with an unpaired quotation mark runs on to the next unpaired one."""
        quotes = np.searchsorted(bounds, np.flatnonzero(self.bytes == _QUOTE))
        outside, opened = np.ones(len(bounds), bool), 0
        for end in np.flatnonzero(np.bincount(quotes) & 1).tolist():
            if opened:
                outside[opened:end], opened = False, 0
            elif self.data[bounds[end - 1] + 1 : bounds[end]].lstrip().startswith(b'"'):
                opened = end
        if opened:
            outside[opened:] = False
        return bounds[outside]

    def byte(self, offset: int) -> NDArray[np.uint8]:
        """The byte at `offset` from the start of every line."""
        return self.bytes.take(self.starts + offset, mode="clip")

    def is_blank(self) -> NDArray[np.bool_]:
        return np.isin(self.byte(0), (_NEWLINE, _RETURN))

    def begins(self, lines: Indices, column: int, prefix: bytes) -> NDArray[np.bool_]:
        start, _ = self._span(lines, column)
        found = np.ones(lines.size, bool)
        for offset, letter in enumerate(prefix):
            found &= self.bytes.take(start + offset, mode="clip") == letter
        return found

    def letters(self, lines: Indices, column: int) -> NDArray[np.uint8]:
        return self.bytes[self._span(lines, column)[0]]

    def cells(self, lines: Indices) -> list[list[str]]:
        """Every cell of each line."""
        widths = self.widths[lines]
        columns = np.arange(widths.sum()) - np.repeat(widths.cumsum() - widths, widths)
        texts = iter(self.texts(np.repeat(lines, widths), columns))
        return [list(islice(texts, width)) for width in widths.tolist()]

    def texts(self, lines: Indices, column: int | Indices) -> list[str]:
        """Stripped; empty where a line stops before the column."""
        present = self.widths[lines] > column
        start, stop = self._span(lines, np.where(present, column, 0))
        joined = _text(self._joined(start, np.where(present, stop, start)))
        return list(map(str.strip, joined.split("\0")[:-1]))

    def runs(self, lines: Indices, column: int) -> tuple[list[str], Indices]:
        """A column of short texts that repeat: each run's text, and its length."""
        start, stop = self._span(lines, column)
        lengths = stop - start
        self.require(lines, lengths <= _MAX_NAME_BYTES, "has a name that is too long")
        width = max(int(lengths.max(initial=0)), 1)
        padded = np.concatenate([self.bytes, np.zeros(width, np.uint8)])
        letters = np.lib.stride_tricks.sliding_window_view(padded, width)[start]
        letters *= np.arange(width, dtype=np.uint8) < lengths.astype(np.uint8)[:, None]
        texts = letters.view(f"S{width}").ravel()
        first = np.flatnonzero(np.append(True, texts[1:] != texts[:-1])[: texts.size])
        return self.texts(lines[first], column), np.diff(first, append=texts.size)

    def numbers(self, lines: Indices, columns: Indices, mark: str = ".") -> NDArray[np.float64]:
        """Lines x columns. NaN where a cell is not a plain number with this decimal mark."""
        start, stop = (edge.ravel() for edge in self._span(lines[:, None], columns))
        if self.has_quotes:
            enclosed = (self.bytes[start] == _QUOTE) & (self.bytes[stop - 1] == _QUOTE)
            start, stop = start + enclosed, stop - enclosed
        first_cells = zip(start[:8].tolist(), stop[:8].tolist(), strict=True)
        if all(self.data[a:b].isdigit() for a, b in first_cells):  # such as counts
            whole, read = self._whole(start, stop)
            values = whole.astype(np.float64)
        else:
            values, read = np.empty(len(start)), np.zeros(len(start), bool)
        if not read.all():
            values[~read] = np.nan
            plain = ~read & (self.bytes[stop - 1] - np.uint8(_ZERO) < 10)
            with suppress(orjson.JSONDecodeError):
                values[plain] = _decimals(self._joined(start[plain], stop[plain]), mark)
        return values.reshape(len(lines), len(columns))

    def integers(self, lines: Indices, column: int, after: bytes = b"") -> NDArray[np.int64]:
        """Whole numbers that fill their cell, or that follow the byte `after` in it."""
        start, stop = self._span(lines, column)
        if after:
            marks = np.append(-1, np.flatnonzero(self.bytes == ord(after)))
            start = marks[np.searchsorted(marks, stop) - 1] + 1
        values, read = self._whole(start, stop)
        self.require(lines, read, "lacks a whole number where one belongs")
        return values.astype(np.int64)

    def _whole(self, start: Indices, stop: Indices) -> tuple[np.ndarray, NDArray[np.bool_]]:
        """The cells' values, and which of them are nothing but digits."""
        lengths = np.minimum(stop - start, _MAX_DIGITS + 1).astype(np.uint8)
        longest = min(int(lengths.max(initial=0)), _MAX_DIGITS)
        read = (lengths > 0) & (lengths <= longest)
        values: np.ndarray = np.zeros(len(start), np.int32 if longest < 10 else np.int64)
        for before in range(longest, 0, -1):  # the cells are aligned on the right
            digits = self._digits[_MAX_DIGITS - before :].take(stop) * (lengths >= before)
            read &= digits < 10
            values *= 10
            values += digits
        return values, read

    @cached_property
    def _digits(self) -> NDArray[np.uint8]:
        """Each byte's value as a digit, after `_MAX_DIGITS` zeros."""
        digits = np.zeros(_MAX_DIGITS + len(self.bytes), np.uint8)
        np.subtract(self.bytes, _ZERO, out=digits[_MAX_DIGITS:])
        return digits

    def require(self, lines: Indices, good: NDArray[np.bool_], complaint: str) -> None:
        if not good.all():
            start = self.starts[lines.ravel()[good.argmin()]]
            line = _text(self.data[start : start + 80].partition(b"\n")[0])
            raise Malformed(f"the line {line.rstrip()!r} {complaint}")

    def _span(self, lines: Indices, column: int | Indices) -> tuple[Indices, Indices]:
        last = np.max(column) if lines.ndim == 2 else column
        self.require(lines, self.widths[lines] > last, "has too few columns")
        cells = self._first_cells[lines] + column
        start, stop = self._bounds.take(cells) + 1, self._bounds[1:].take(cells)
        if b"\r" in self.data:
            stop -= self.bytes[stop - 1] == _RETURN
        return start, stop

    def _joined(self, start: Indices, stop: Indices) -> bytes:
        """The bytes of these cells, with a zero byte after each."""
        if not len(start):
            return b""
        marked = np.frombuffer(bytearray(self.data[: stop[-1] + 1].replace(b"\0", b"?")), np.uint8)
        marked[stop] = 0
        # Neighbouring cells are taken as one stretch.
        gaps = np.flatnonzero(start[1:] - stop[:-1] > 1)
        edges = np.column_stack([start[np.append(0, gaps + 1)], stop[np.append(gaps, -1)] + 1])
        wanted = np.repeat(np.tile([False, True], len(edges)), np.diff(edges.ravel(), prepend=0))
        return marked[wanted].tobytes()


def _decimals(joined: bytes, mark: str) -> NDArray[np.float64]:
    """With commas between them, numbers are JSON: orjson is three times as fast as np.loadtxt."""
    as_json = bytearray(b"?" * 256)
    for letter, spelt in zip(
        f"0123456789+-eE {mark}\0".encode(), b"0123456789+-eE .,", strict=True
    ):
        as_json[letter] = spelt
    return np.fromiter(orjson.loads(b"[%b]" % joined[:-1].translate(as_json)), np.float64)


def _text(data: bytes) -> str:
    return data.decode(errors="replace")
