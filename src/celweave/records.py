"""Dataclasses to JSON's types and back, for what passes between processes."""

from dataclasses import asdict, is_dataclass
from types import UnionType
from typing import Any, get_args, get_origin, get_type_hints


def to_builtins(value: Any) -> Any:
    return asdict(value) if is_dataclass(value) and not isinstance(value, type) else value


def from_builtins(kind: Any, content: Any) -> Any:
    """Rebuild the dataclasses in a value of type `kind`. Keys that a class lacks are ignored."""
    origin, parts = get_origin(kind), get_args(kind)
    if content is None:
        return float("nan") if kind is float else None  # JSON has no NaN
    if isinstance(kind, type) and is_dataclass(kind):
        types = get_type_hints(kind)
        return kind(**{k: from_builtins(types[k], v) for k, v in content.items() if k in types})
    if origin is UnionType and is_dataclass(parts[0]):  # an optional one
        return from_builtins(parts[0], content)
    if origin is list and (parts[0] is float or is_dataclass(parts[0])):
        return [from_builtins(parts[0], item) for item in content]
    if origin is dict and is_dataclass(parts[1]):
        return {key: from_builtins(parts[1], item) for key, item in content.items()}
    return content
