"""Reads binary fields in order, and never past the end."""

import struct
from typing import Any

from celweave.formats.malformed import Malformed


class Damaged(Malformed):
    """Lengths and offsets do not add up."""


class CutShort(Damaged):
    def __init__(self, size: int, needed: int) -> None:
        super().__init__(f"the file is cut short: it has {size:,} bytes and needs {needed:,}")
        self.needed = needed


class Cursor:
    def __init__(self, data: bytes, byte_order: str, position: int = 0) -> None:
        self.data, self.byte_order, self.position = data, byte_order, position
        self._integer = struct.Struct(f"{byte_order}i")

    def skip(self, size: int) -> int:
        """Pass over `size` bytes, and return where they start."""
        start = self.position
        if size < 0 or start < 0:
            raise Damaged("the file is damaged: it holds a negative length or offset")
        if start + size > len(self.data):
            raise CutShort(len(self.data), start + size)
        self.position = start + size
        return start

    def take(self, size: int) -> bytes:
        start = self.skip(size)
        return self.data[start : self.position]

    def fields(self, codes: str) -> tuple[Any, ...]:
        """The next fields, described as for `struct`."""
        codes = self.byte_order + codes
        return struct.unpack_from(codes, self.data, self.skip(struct.calcsize(codes)))

    def integer(self) -> int:
        """As `fields("i")`, but quicker: an R file is mostly integers."""
        try:
            (value,) = self._integer.unpack_from(self.data, self.position)
        except struct.error:
            raise CutShort(len(self.data), self.position + 4) from None
        self.position += 4
        return value

    def string(self, letter_bytes: int = 1) -> bytes:
        """Letters that follow their count."""
        return self.take(letter_bytes * self.integer())
