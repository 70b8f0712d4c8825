"""ArrayExpress's sample table (MAGE-TAB SDRF)."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from celweave.errors import InputError
from celweave.formats.cells import plain
from celweave.formats.sample_names import is_cel_name
from celweave.formats.tidy_sheet import SheetRow, add_trait, tidy

if TYPE_CHECKING:
    import pandas as pd

    from celweave.formats.tables import Table

_BRACKETS = re.compile(r"(characteristics|factor ?value|unit) *\[([^\]]*)\].*", re.IGNORECASE)


@dataclass
class SdrfArray:
    file: str
    name: str
    design: str  # such as A-AFFY-33
    archive: str  # the name of the zip file that holds it, in older studies
    traits: dict[str, str] = field(default_factory=dict)


def is_sdrf(table: Table) -> bool:
    return table.find("Source Name") is not None and any(
        table.find(name) is not None for name in ("Array Data File", "Array Design REF")
    )


def parse_arrays(table: Table) -> list[SdrfArray]:
    """One item per CEL file, though a pooled sample has a row for each of its sources."""
    headers = [plain(name) for name in table.columns]
    trait_columns = _trait_columns(table.columns)
    arrays: dict[str, SdrfArray] = {}
    for row in zip(*table.read(text=range(len(headers))).text, strict=True):
        cells = {header: text for header, text in zip(headers, row, strict=True) if text}
        files = [
            text for header, text in zip(headers, row, strict=True) if header == "arraydatafile"
        ]
        for file in filter(is_cel_name, files):
            name = cells.get("assayname") or cells.get("hybridizationname", "")
            archive = cells.get("commentarrayexpressftpfile", "").rpartition("/")[2]
            new = SdrfArray(file, name, cells.get("arraydesignref", ""), archive)
            traits = arrays.setdefault(file, new).traits
            for position, trait in trait_columns.items():
                add_trait(traits, trait, row[position])
    if not arrays:
        cause = "Its column `Array Data File` is absent or names no CEL file"
        raise InputError(table.path, cause, "Use the study's processed matrix as the source.")
    return list(arrays.values())


def tidy_sheet(arrays: list[SdrfArray]) -> pd.DataFrame:
    return tidy([SheetRow(array.file, "", array.name, array.traits) for array in arrays])


def _trait_columns(columns: list[str]) -> dict[int, str]:
    """A factor that repeats a characteristic shares its name. A unit is named after its trait."""
    found: dict[int, str] = {}
    spellings: dict[str, str] = {}
    for position, header in enumerate(columns):
        if not (match := _BRACKETS.fullmatch(header)):
            continue
        name = match[2].strip() or "trait"
        if match[1].casefold() != "unit":
            found[position] = spellings.setdefault(plain(name), name)
        elif position - 1 in found:
            found[position] = f"{found[position - 1]} unit"
    return found
