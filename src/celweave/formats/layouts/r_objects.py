"""Reads R's binary serialization (.rda and .rds), as far as a cdf environment needs.

The format is described in the manual "R Internals". Code is passed over, and never run. The
rdata package is many times slower on 50,000 matrices, and fails on environments whose parent is
a function's frame.
"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from celweave.formats.cursor import Cursor
from celweave.formats.limits import MAX_NESTING, check_count
from celweave.formats.malformed import Malformed

_SYMBOL, _PAIRS, _ENVIRONMENT, _CALL, _STRING, _BYTE_CODE, _S4 = 1, 2, 4, 6, 9, 21, 25
_COMPACT, _REFERENCE = 238, 255
_NUMBERS = {10: ">i4", 13: ">i4", 14: ">f8", 15: ">c16", 24: "u1"}
_LISTS = (16, 19, 20)
_CHAINS = (_PAIRS, 3, 5, _CALL, 17)  # closures, promises and ... are stored as pairs too
_PRIMITIVES = (7, 8)
_NAMED_ENVIRONMENTS = (247, 248, 249)
_CONSTANTS = (241, 242, 250, 251, 252, 253, 254)  # NULL, the global environment and the like
_CODE_PAIRS_WITH_ATTRIBUTES, _CODE_REFERENCE, _CODE_DEFINITION = (239, 240), 243, 244
_HAS_ATTRIBUTES, _HAS_TAG = 1 << 9, 1 << 10
_LONGEST_RUN = 256  # a few bytes could otherwise ask for any amount of memory
_SAVE_AGAIN = "In R, load it and write the environment alone with save() and its default settings."


@dataclass(slots=True)
class Vector:
    values: Any  # an array of numbers, or a list of objects
    attributes: dict[Any, Any]


@dataclass(eq=False)
class Environment:
    variables: dict[Any, Any] = field(default_factory=dict)


def parse_r_objects(data: bytes) -> dict[Any, Any]:
    """The objects of an .rda file by name, or the one of an .rds file under ""."""
    is_workspace = data.startswith(b"RD")
    reader = _Reader(data, ">", 5 if is_workspace else 0)
    if reader.take(2) != b"X\n":
        raise Malformed("it is R data in ASCII or another rare form", _SAVE_AGAIN)
    version, _, _ = reader.fields("3i")
    if version == 3:
        reader.string()  # the writer's encoding
    content = reader.item(0)
    return _as_dict(content) if is_workspace else {"": content}


def _as_dict(pairs: Any) -> dict[Any, Any]:
    return pairs if isinstance(pairs, dict) else {}


class _Reader(Cursor):
    """Symbols and strings become `str`, pairlists `dict`, and whatever is not needed `None`."""

    def __init__(self, data: bytes, byte_order: str, position: int) -> None:
        super().__init__(data, byte_order, position)
        self._references: list[Any] = []
        self._known_attributes: dict[int, tuple[bytes, dict]] = {}

    def item(self, depth: int, flags: int | None = None) -> Any:
        if depth > MAX_NESTING:
            check_count(depth, MAX_NESTING, "levels of nested objects")
        flags = self.integer() if flags is None else flags
        kind, depth = flags & 0xFF, depth + 1
        if kind in _CONSTANTS:
            return None
        if kind in _CHAINS:
            return self._pairs(flags, depth)
        if kind == _SYMBOL:
            name = self.item(depth)
            self._references.append(name if isinstance(name, str) else None)
            return self._references[-1]
        if kind == _REFERENCE:
            number = flags >> 8 or self.integer()
            if not 0 < number <= len(self._references):
                raise Malformed("the R data are damaged: an object refers to one that is absent")
            return self._references[number - 1]
        if kind == _STRING:
            size = self.integer()
            return None if size == -1 else self.take(size).decode(errors="replace")
        if kind == _ENVIRONMENT:
            return self._environment(depth)
        if kind == _COMPACT:
            return self._compact(depth)
        if kind in _NAMED_ENVIRONMENTS:
            self.integer(), self._items(depth)
            self._references.append(None)
            return None
        values = self._values(kind, depth)
        return Vector(
            values, self._attributes(len(values), depth) if flags & _HAS_ATTRIBUTES else {}
        )

    def _values(self, kind: int, depth: int) -> Any:
        if kind in _NUMBERS:
            number, count = np.dtype(_NUMBERS[kind]), self.integer()
            return np.frombuffer(self.data, number, count, self.skip(count * number.itemsize))
        if kind in _LISTS:
            return self._items(depth)
        if kind in _PRIMITIVES:
            self.string()
        elif kind == _BYTE_CODE:
            self.integer()
            self._skip_code(_BYTE_CODE, depth)
        elif kind != _S4:
            raise Malformed(
                f"the R data are damaged, or hold an object of type {kind}", _SAVE_AGAIN
            )
        return []

    def _items(self, depth: int) -> list[Any]:
        return [self.item(depth) for _ in range(self.integer())]

    def _attributes(self, length: int, depth: int) -> dict[Any, Any]:
        """Matrices of one size repeat the same bytes here, which are most of the file's objects."""
        start, references = self.position, len(self._references)
        known = self._known_attributes.get(length)
        if known and self.data.startswith(known[0], start):
            self.position += len(known[0])
            return known[1]
        attributes = _as_dict(self.item(depth))
        if len(self._references) == references:
            self._known_attributes[length] = self.data[start : self.position], attributes
        return attributes

    def _pairs(self, flags: int, depth: int) -> dict[Any, Any]:
        """Untagged values are keyed by their place."""
        pairs: dict[Any, Any] = {}
        while flags & 0xFF in _CHAINS:
            if flags & _HAS_ATTRIBUTES:
                self.item(depth)
            tag = self.item(depth) if flags & _HAS_TAG else None
            pairs[tag if isinstance(tag, str) else len(pairs)] = self.item(depth)
            flags = self.integer()
        self.item(depth, flags)
        return pairs

    def _environment(self, depth: int) -> Environment:
        environment = Environment()
        self._references.append(environment)
        self.integer()  # locked or not
        _, frame, table, _ = (self.item(depth) for _ in ("parent", "frame", "table", "attributes"))
        buckets = table.values if isinstance(table, Vector) else []
        for pairs in [frame, *buckets]:
            environment.variables.update(_as_dict(pairs))
        return environment

    def _compact(self, depth: int) -> Vector:
        """R's ALTREP forms: a wrapped vector, or a run of whole numbers such as 1:2."""
        about, state, attributes = (self.item(depth) for _ in range(3))
        form, values = str(_as_dict(about).get(0)), []
        if form.startswith("wrap_") and isinstance(inner := _as_dict(state).get(0), Vector):
            values = inner.values
        elif form.startswith("compact_") and isinstance(state, Vector):
            match state.values.tolist() if isinstance(state.values, np.ndarray) else None:
                case [float(size), float(first), 1.0 | -1.0 as step] if 0 <= size <= _LONGEST_RUN:
                    values = first + step * np.arange(size)
        return Vector(values, _as_dict(attributes))

    def _skip_code(self, kind: int, depth: int) -> None:
        """Byte code, whose constants have a format of their own."""
        check_count(depth, MAX_NESTING, "levels of nested objects")
        if kind == _BYTE_CODE:
            self.item(depth)
            for _ in range(self.integer()):
                self._skip_code(self.integer(), depth + 1)
            return
        while kind in (_PAIRS, _CALL, _CODE_DEFINITION, *_CODE_PAIRS_WITH_ATTRIBUTES):
            if kind == _CODE_DEFINITION:
                _, kind = self.fields("2i")
            if kind in _CODE_PAIRS_WITH_ATTRIBUTES:
                self.item(depth)
            self.item(depth)  # the tag
            self._skip_code(self.integer(), depth + 1)
            kind = self.integer()
        if kind == _CODE_REFERENCE:
            self.integer()
        else:
            self.item(depth)
