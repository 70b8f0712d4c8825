"""How a setting is declared.

Sections are plain dataclasses, so that a job can use them without the cost of importing pydantic.
pydantic finds its instructions in the hooks below, when it checks settings or makes their schema.
"""

from collections.abc import Callable
from copy import copy
from dataclasses import field
from typing import Annotated, Any, ClassVar


class Section:
    """The base of a group of settings. A key that is left empty keeps its default."""

    __pydantic_config__: ClassVar = {
        "extra": "forbid",
        "allow_inf_nan": False,
        "coerce_numbers_to_str": True,  # a sample or group may be called 12
    }

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: Any) -> Any:
        return Check(without_empty_keys).__get_pydantic_core_schema__(source, handler)


class Check:
    """Tidies a value before its type is checked, and sets limits such as `ge=1`."""

    def __init__(self, tidy: Callable[[Any], Any] | None = None, **limits: float) -> None:
        self.tidy, self.limits = tidy, limits

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> Any:
        from pydantic_core.core_schema import no_info_before_validator_function

        schema = handler(source) | self.limits
        return no_info_before_validator_function(self.tidy, schema) if self.tidy else schema


def setting(default: Any, description: str) -> Any:
    """A field of a section. The description is its entry in docs/config.md."""
    if isinstance(default, list):
        return field(default_factory=lambda: copy(default), metadata={"description": description})
    return field(default=default, metadata={"description": description})


def whole(**limits: int) -> Check:
    """A whole number, which may be typed as `5e3`."""
    return Check(_as_number, **limits)


def number(**limits: float) -> Check:
    return Check(_as_number, **limits)


def one_or_more(**limits: int) -> Check:
    """A list, whose brackets may be left out around a single item."""
    return Check(lambda value: [value] if isinstance(value, str | int | float) else value, **limits)


def _as_number(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("it should be a number")
    try:
        return float(value) if isinstance(value, str) and not value.isdigit() else value
    except ValueError:
        return value


def without_empty_keys(section: Any) -> Any:
    if not isinstance(section, dict):
        return section
    return {key: value for key, value in section.items() if value is not None}


Names = Annotated[list[str], one_or_more()]
