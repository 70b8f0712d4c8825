"""Turns what an archive records about arrays into a sample sheet that a person can edit."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from celweave.formats.cells import plain
from celweave.formats.input_record import SHEET_COLUMN, exclude_item

if TYPE_CHECKING:
    import pandas as pd

_STANDING = ("file", "sample", "exclude", "title")
# A submitter's "group" is a trait like any other, and their "sample" need not be unique.
_RESERVED = (*_STANDING, "group", "excluded")


@dataclass(frozen=True)
class SheetRow:
    file: str
    sample: str  # blank to name it after the file
    title: str
    traits: dict[str, str]
    exclude: str = ""


def tidy(rows: Sequence[SheetRow]) -> pd.DataFrame:
    """The standing columns, then each trait in which the arrays differ."""
    import pandas as pd

    columns = {name: [getattr(row, name) for row in rows] for name in _STANDING}
    traits = [row.traits for row in rows]
    seen, items = [], []
    for name in dict.fromkeys(name for array in traits for name in array):
        values = [array.get(name, "") for array in traits]
        if len(set(values)) > 1 and values not in seen:
            seen.append(values)
            columns[f"{name} (submitted)" if plain(name) in _RESERVED else name] = values
        else:
            reason = "a copy of another column" if values in seen else "the same for all samples"
            items.append(exclude_item(SHEET_COLUMN, name, reason))
    sheet = pd.DataFrame(columns, index=range(2, len(traits) + 2), dtype=object)
    sheet.attrs["items"] = items
    return sheet


def add_trait(traits: dict[str, str], name: str, value: str) -> None:
    """A name can come twice for one array: keep both values."""
    if value and value not in traits.get(name, "").split("; "):
        traits[name] = f"{traits[name]}; {value}" if name in traits else value
