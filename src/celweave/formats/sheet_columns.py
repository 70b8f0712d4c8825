"""Sorts a sample sheet's columns into spikes, traits and identifiers, and finds the replicates."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import compress
from pathlib import Path

import pandas as pd

from celweave.errors import InputError, Problems
from celweave.formats.cells import decimal_mark, plain, readings, to_number
from celweave.formats.design import Design
from celweave.formats.headers import words
from celweave.formats.input_record import EXCLUDED, LEVEL, SHEET_COLUMN, InputItem, exclude_item
from celweave.formats.sample_names import r_name
from celweave.formats.sheet_cells import (
    AmbiguousCaseError,
    Cells,
    Measurements,
    find_near_duplicates,
    find_numeric_markers,
    mask_missing,
    merge_spellings,
    parse_measurements,
)
from celweave.formats.tables import not_a_number
from celweave.formats.wording import counted, listed

# These number or annotate arrays, whether or not their values repeat.
_BOOKKEEPING = re.compile(
    r"(bio(logical)?|tech(nical)?)?rep(licate)?s?(id|no|number)?|notes?|comments?|remarks?"
)
_IDENTIFIER = re.compile(
    r"(^|[\W_])(id|no|nr|number|index|row|samples?|arrays?|column \d+)\.?$", re.I
)
_UNKNOWN = re.compile(r"\bunk|\bnot\b|\bno data|missing|^[^\w<>]*$|^null$", re.IGNORECASE)
_LONGEST_LABEL = 60
# What R, pandas and spreadsheets write for a missing value. Other markers are reported.
_STANDARD_MARKER = re.compile(r"#?n/?a|nan|<na>", re.IGNORECASE)
_DATE_WORD = re.compile(r"dat(e|um)|day|dob|birth|born|scanned|fecha")
_DAY_COUNT = re.compile(r"[1-5]\d{4}([.,]\d+)?")
_DAY_ZERO = date(1899, 12, 30)

Numbers = list[float | None]


def describe_columns(
    sheet: Path,
    table: pd.DataFrame,
    group: str | None,
    design: Design,
    probesets: Sequence[str],
    letter_case: str,
    problems: Problems,
) -> None:
    """Fill `design` from `table`, which has a row per array, indexed by its row in the sheet."""
    included = table[[not is_excluded for is_excluded in design.excluded]]
    mark = decimal_mark(set(included.to_numpy().ravel()))
    markers = find_numeric_markers(column.tolist() for _, column in included.items())
    probeset_of = _probeset_names(probesets, list(table.columns))
    for name, column in table.items():
        texts = [None if skip else t for t, skip in zip(column, design.excluded, strict=True)]
        cells = mask_missing(texts, markers)
        reader = _ColumnReader(sheet, column, cells, mark, design)
        if any(cells):
            design.cells[name] = cells
        with problems.collect():
            if not any(cells):
                role, reason = EXCLUDED, "no values"
            elif name in probeset_of:
                design.spikes[probeset_of[name]] = reader.read_concentrations()
                role, reason = "spike", ""
            elif name.endswith("_at") and probesets:
                role, reason = EXCLUDED, "not a probeset of this layout"
            elif _BOOKKEEPING.fullmatch(plain(name)):
                role, reason = EXCLUDED, "named as replicate numbers or remarks; rename to test"
            else:
                role, reason = reader.read_trait(name == group, letter_case)
            design.items.append(InputItem(SHEET_COLUMN, name, role, reason))
            for marker in sorted(set(filter(None, texts)).difference(cells)):
                # Among labels, even NA could have been meant as a group, so it is reported.
                is_usual = name not in design.categorical and _STANDARD_MARKER.fullmatch(marker)
                if role != EXCLUDED:
                    marker_role = "missing value" if is_usual else EXCLUDED
                    item = InputItem(LEVEL, marker, marker_role, "read as missing", name)
                    design.items.append(item)
    if group in design.categorical:
        design.groups.extend(design.categorical[group])
    else:
        design.groups.extend(_infer_groups(design))


@dataclass
class _ColumnReader:
    sheet: Path
    column: pd.Series
    cells: Cells
    decimal_mark: str | None  # of the whole sheet
    design: Design

    @property
    def name(self) -> str:
        return str(self.column.name)

    def read_concentrations(self) -> Numbers:
        values = self._parse_numbers(self.cells)
        if any(value is not None and value < 0 for value in values):
            cause = f"The spike {self.name} has a negative concentration"
            remedy = "Give concentrations on a linear scale, not as logs."
            raise InputError(self.sheet, cause, remedy)
        return values

    def read_trait(self, is_group: bool, letter_case: str) -> tuple[str, str]:
        """Add the column to the design, unless it is an identifier. Return role and reason."""
        if not is_group:
            self.cells = _as_dates(self.name, self.cells, self.design.notes) or self.cells
            is_text_id = _names_identifier(self.name) and not all(map(readings, self._get_labels()))
            if not is_text_id and (measurements := parse_measurements(self.cells)):
                return self._add_numeric_trait(measurements)
            if len(set(self._get_labels())) == len(self._get_labels()):
                return EXCLUDED, "an identifier: no two samples share a value"
        self._add_categorical_trait(letter_case)
        return "categorical trait", ""

    def _get_labels(self) -> list[str]:
        return list(filter(None, self.cells))

    def _add_numeric_trait(self, measurements: Measurements) -> tuple[str, str]:
        name, design = self.name, self.design
        values = self._parse_numbers(measurements.numbers)
        if _is_numbering(name, list(compress(values, (not x for x in design.excluded)))):
            if name == "column 1":  # as R and pandas write their row numbers
                return "row numbers", ""
            remedy = "" if _names_identifier(name) else "; count from 0 to test it"
            return EXCLUDED, f"an identifier: it numbers the samples{remedy}"
        design.numeric[name] = values
        # A repeated word, such as `vehicle` among unreplicated doses, is compared with the numbers.
        groups = [
            w for w in measurements.words if self.cells.count(w) > 1 and not _UNKNOWN.search(w)
        ]
        if groups:
            trait = f"{name} (word or number)"
            pairs = zip(self.cells, values, strict=True)
            design.categorical[trait] = [
                text if text in groups else None if value is None else "a number"
                for text, value in pairs
            ]
            design.items.append(InputItem(SHEET_COLUMN, trait, "categorical trait"))
            design.notes.append(
                f"The sheet's column {name} has {listed(groups, 5)} among its numbers. The trait "
                f"{trait!r} compares those samples with the others."
            )
        reason = "not a number in the unit of its column, so read as missing"
        missing = (word for word in measurements.words if word not in groups)
        design.items.extend(exclude_item(LEVEL, word, reason, name) for word in missing)
        if measurements.censored:
            censored = listed(measurements.censored, 5)
            design.notes.append(f"In the sheet's column {name}, the limit stands for {censored}.")
        if measurements.unit:
            design.notes.append(f"The sheet's column {name} is a number, in {measurements.unit}.")
        return "numeric trait", ""

    def _add_categorical_trait(self, letter_case: str) -> None:
        name, design = self.name, self.design
        try:
            levels = merge_spellings(self.cells, letter_case)
        except AmbiguousCaseError as error:
            labels = listed(list(map(repr, error.args)))
            cause = f"In column {name!r}, {labels} differ only in case: they could be one level"
            remedy = "Correct the cells, or set design.letter_case to merged or distinct."
            raise InputError(self.sheet, cause, remedy) from None
        design.categorical[name] = [text and levels[text] for text in self.cells]
        for text, level in find_near_duplicates(design.categorical[name]).items():
            design.notes.append(
                f"In the sheet's column {name}, {text!r} occurs once, and is a level of its own. "
                f"Did you mean {level!r}?"
            )
        folded = Counter(level.casefold() for level in set(levels.values()))
        if twins := sorted(repr(x) for x in set(levels.values()) if folded[x.casefold()] > 1):
            design.notes.append(
                f"In the sheet's column {name}, {listed(twins, 10)} are separate levels. If case "
                "does not matter, set design.letter_case to merged."
            )
        for text, level in levels.items():
            if text != level:
                design.items.append(InputItem(LEVEL, text, "merged", f"read as {level!r}", name))
                design.notes.append(f"In the sheet's column {name}, {text!r} is read as {level!r}.")

    def _parse_numbers(self, cells: Cells) -> Numbers:
        mark = decimal_mark(filter(None, cells)) or self.decimal_mark
        values: Numbers = []
        for row, text in zip(self.column.index, cells, strict=True):
            try:
                value = to_number(text or "", mark)
            except ValueError as error:
                raise not_a_number(self.sheet, row, self.name, text or "", error) from None
            values.append(value if math.isfinite(value) else None)
        return values


def _probeset_names(probesets: Sequence[str], columns: list[str]) -> dict[str, str]:
    """The columns that are named after a probeset, also in R's spelling (`X1024_at`)."""
    exact = set(probesets).intersection(columns)
    found = {name: name for name in exact}
    respelt = {
        plain(r_name(c)): c for c in columns if c not in exact and re.search(r"\d|_at$", c, re.I)
    }
    for probeset in probesets if respelt else ():
        if (column := respelt.get(plain(probeset))) and probeset not in exact:
            found[column] = probeset
    return found


def _as_dates(name: str, cells: Cells, notes: list[str]) -> Cells | None:
    """A spreadsheet keeps a date as a count of days, which shows once the cell's format is lost."""
    days = [_DAY_COUNT.fullmatch(text) for text in cells if text]
    hints = set(filter(_DATE_WORD.fullmatch, words(name)))
    is_duration = hints == {"day"} and any(text < "3" for text in cells if text)  # before 1982
    if not (all(days) and hints) or is_duration:
        return None
    dates = [text and str(_DAY_ZERO + timedelta(int(text[:5]))) for text in cells]
    first, date_of_first = next((a, b) for a, b in zip(cells, dates, strict=True) if a)
    notes.append(f"In the sheet's column {name}, numbers are dates: {first} is {date_of_first}.")
    return dates


def _is_numbering(name: str, values: Numbers) -> bool:
    if len(set(values)) < len(values) or any(v is None or not v.is_integer() for v in values):
        return False
    numbers = [value for value in values if value is not None]
    counts_rows = len(values) > 3 and set(values) == set(range(1, len(values) + 1))
    if not counts_rows and words(name)[-1:] in (["index"], ["number"]):
        return max(numbers) - min(numbers) < 3 * len(
            values
        )  # or it is a measurement, as `Ki67 index` is
    return counts_rows or _names_identifier(name)


def _names_identifier(name: str) -> bool:
    return bool(_IDENTIFIER.search(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)))


def _infer_groups(design: Design) -> Cells:
    """Arrays that agree in every column that is not an identifier are replicates."""
    columns: dict[str, Cells | Numbers] = {**design.categorical, **design.numeric, **design.spikes}
    keys = {
        i: tuple(values[i] for values in columns.values())
        for i, skip in enumerate(design.excluded)
        if not skip
    }
    sizes = Counter(key for key in keys.values() if any(value is not None for value in key))
    replicated = [key for key, size in sizes.items() if size > 1]
    if not replicated:
        design.notes.append(
            "The sheet has no `group` column and no samples agree in all of its other columns, "
            "so none count as replicates."
        )
        return [None] * len(design.samples)
    names = list(columns)
    varying = [i for i in range(len(names)) if len({key[i] for key in sizes}) > 1]
    labels = {key: " / ".join(_label(names[i], key[i]) for i in varying) for key in replicated}
    if len(set(labels.values())) < len(labels) or not all(
        0 < len(label) <= _LONGEST_LABEL for label in labels.values()
    ):
        labels = {key: f"group {number}" for number, key in enumerate(replicated, 1)}
    replicate_count = sum(sizes[key] for key in labels)
    design.notes.append(
        f"The sheet has no `group` column, so samples that agree in {listed(names, 6)} count as "
        f"replicates: {replicate_count:,} samples in {counted(len(labels), 'group')}."
    )
    return [labels.get(keys.get(i, ())) for i in range(len(design.samples))]


def _label(name: str, value: str | float | None) -> str:
    return value if isinstance(value, str) else f"{name} {'NA' if value is None else f'{value:g}'}"
