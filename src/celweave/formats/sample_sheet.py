"""Joins a sample sheet to the arrays, on text and never by position."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import suppress
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from celweave.errors import InputError, Problems, did_you_mean
from celweave.formats.cells import is_missing, is_number, plain
from celweave.formats.design import Design
from celweave.formats.headers import in_series
from celweave.formats.input_record import SAMPLE, SHEET_COLUMN, SHEET_ROW, InputItem, exclude_item
from celweave.formats.sample_names import Matcher, match_parts, sample_name

if TYPE_CHECKING:
    import pandas as pd


_FILE_HEADERS = [
    re.compile(r"(cel|arraydata|raw)?file(name)?s?|cel"),
    re.compile(r"sample"),
    re.compile(r"(sample|array)s?(id|name)?|id|name|(geo)?accession|gsm"),
]
_YES = re.compile(r"1([.,]0*)?|x|y|yes|t|true|wahr|vrai|excluded?")
_NO = re.compile(r"0([.,]0*)?|n|no|f|false|falsch|faux|included?|keep")
_MOST_NAMED = 20
_MAX_TRANSPOSED_ROW_COUNT = 500
_MOST_IN_PARTS = 5000  # longer lists are genes, and would take long
MAX_SHEET_CELLS = 2_000_000
_AS_SOURCE = "Give an expression matrix as the source, and a table of its samples as --samples."
_RESERVED = ("probeset", "symbol", "gene")  # these head columns beside the samples in results


def read_sheet(path: Path) -> pd.DataFrame:
    """The sheet as text. A GEO series matrix or an SDRF gives its tidy form.

    Its `attrs["notes"]` say what was noticed, and `attrs["items"]` what was excluded.
    """
    from celweave.formats import sdrf, series_matrix
    from celweave.formats.table_text import read_utf8
    from celweave.formats.tables import Table

    notes: list[str] = []
    data = read_utf8(path, notes)
    if series_matrix.is_series_matrix(data):
        sheet = series_matrix.tidy_sheet(series_matrix.parse_samples(path, data))
    elif sdrf.is_sdrf(table := Table(path, data)):
        sheet = sdrf.tidy_sheet(sdrf.parse_arrays(table))
    elif table.most_rows * len(table.columns) > MAX_SHEET_CELLS:
        size = f"{table.most_rows:,} rows and {len(table.columns):,} columns"
        cause = f"It has {size}, and a sample sheet may have {MAX_SHEET_CELLS:,} cells"
        raise InputError(path, cause, _AS_SOURCE)
    else:
        sheet = table.frame()
    sheet.attrs["notes"] = notes
    return sheet


class SheetNames:
    """Tells which of a matrix's names a sheet describes. `read_design` reports its faults."""

    def __init__(self, sheet: Path | None) -> None:
        self._sheet, self._table = sheet, None
        self._strays: list[str] = []
        with suppress(InputError):
            self._table = read_sheet(sheet) if sheet else None

    def found(self, names: list[str]) -> set[int]:
        """The positions of the names that have a row."""
        self._strays = []
        if self._sheet and self._table is not None and names:
            table = _orient_sheet(self._sheet, self._table, names)
            with suppress(InputError):
                key, matches = _file_column(self._sheet, table, names)
                cells = zip(table[key], matches, strict=True)
                self._strays = [text for text, match in cells if match is None]
                return {match for match in matches if match is not None}
        return set()

    def share(self, names: list[str]) -> float:
        return len(self.found(names)) / max(1, len(names))

    def matches_majority(self, names: list[str]) -> bool:
        """Whether over half of `names` have a row. A list of genes is too long to need matching."""
        is_possible = self._table is not None and 2 * max(self._table.shape) > len(names)
        return is_possible and self.share(names) > 0.5

    def is_unmatched(self, name: str) -> bool:
        """Whether a row that `found` could not match has exactly this name."""
        return name in self._strays

    def nearly(self, name: str) -> bool:
        """Whether a row that `found` could not place looks like this name misspelt."""
        return bool(get_close_matches(name, self._strays, n=1, cutoff=0.7))


def read_design(
    sheet: Path | None,
    names: list[str],
    probesets: Sequence[str],
    unused: Collection[str] = (),
    subset: bool = False,
    traits: dict[str, list[str]] | None = None,
    letter_case: str = "auto",
) -> Design:
    """What the sheet says of each of `names`: CEL files' names, or a matrix's column names.

    Those in `unused`, such as another chip's files, are excluded and need no row; with `subset`,
    so is any that has no row. Given `traits`, `sheet` is the matrix in which they were found.
    """
    problems = Problems()
    samples = [sample_name(name) for name in names]
    excluded = [name in unused for name in names]
    reasons = ["another chip type" if is_unused else "" for is_unused in excluded]
    if sheet is None:
        _check_names("source", names, samples, excluded, problems)
        problems.raise_any()
        return Design(
            samples,
            excluded,
            [None] * len(names),
            {},
            {},
            {},
            [],
            items=_record_samples(samples, reasons),
        )

    import pandas as pd

    from celweave.formats.sheet_columns import describe_columns

    if traits:
        table = pd.DataFrame(traits | {"file": names}, range(2, len(names) + 2), dtype=object)
    else:
        table = read_sheet(sheet)
    notes, items = table.attrs.pop("notes", []), table.attrs.pop("items", [])
    table = _orient_sheet(sheet, table, names)
    key, matches = _file_column(sheet, table, names)
    exclude = column_named(sheet, table, "exclude", "excluded")
    dropped = {row for row in table.index if _is_excluded(sheet, table, row, exclude, problems)}
    rows, strays = _join(sheet, table, key, matches, names, problems)
    items += [
        exclude_item(SHEET_ROW, text or f"row {row}", "no such sample in the source")
        for row, text in strays.items()
    ]
    strays = {row: text for row, text in strays.items() if row not in dropped}
    lost = [n for n, row, skip in zip(names, rows, excluded, strict=True) if not (row or skip)]
    if lost and not subset:
        _report_lost(sheet, key, lost, strays, problems)
    for index, row in enumerate(rows):
        if not reasons[index] and (row is None or row in dropped):
            reasons[index] = (
                f"marked in the sheet's column {exclude}" if row else "not in the sheet"
            )
    excluded = list(map(bool, reasons))
    joined = table.reindex([row or 0 for row in rows], fill_value="")
    naming = column_named(sheet, table, "sample")
    if naming and naming != key and _holds_levels([text for text in joined[naming] if text]):
        naming = None
    samples = _sample_names(
        names, joined[key], joined[naming] if naming not in (None, key) else None
    )
    _check_names(sheet, names, samples, excluded, problems)
    # If every array is unused, the fault is the choice of chip, not the sheet.
    if all(excluded) and set(names).difference(unused) and not problems.errors:
        problems.add(InputError(sheet, "Every array is excluded", "Clear some `exclude` cells."))
    group = column_named(sheet, table, "group")
    roles = {exclude: "exclusions", naming: "sample names", key: "key to the source"}
    described = joined.drop(columns=[name for name in roles if name])
    items += [InputItem(SHEET_COLUMN, n, role) for n, role in roles.items() if n and not traits]
    items = [*_record_samples(samples, reasons), *items]
    design = Design(samples, excluded, [], {}, {}, {}, [], items=items)
    describe_columns(sheet, described, group, design, probesets, letter_case, problems)
    problems.raise_any()
    design.notes.extend(notes)
    return design


def _record_samples(samples: list[str], exclusion_reasons: list[str]) -> list[InputItem]:
    return [
        exclude_item(SAMPLE, sample, reason) if reason else InputItem(SAMPLE, sample, SAMPLE)
        for sample, reason in zip(samples, exclusion_reasons, strict=True)
    ]


def _holds_levels(cells: list[str]) -> bool:
    """A column `sample` may say what was sampled, such as leaf or root."""
    return 0 < 2 * len(set(cells)) <= len(cells)


def _sample_names(names: list[str], keys: pd.Series, given: pd.Series | None) -> list[str]:
    """The sheet's `sample`; else the source's name, or the sheet's if that is only part of it."""
    matcher, samples = Matcher(names), []
    for name, key in zip(names, keys, strict=True):
        is_part = 0 < len(key) < len(name) and matcher.find(key) is None
        samples.append(sample_name(key if is_part else name))
    return samples if given is None else [a or b for a, b in zip(given, samples, strict=True)]


def column_named(sheet: Path, table: pd.DataFrame, *names: str) -> str | None:
    """The column of that name in any case. Two that disagree are refused."""
    found = [c for c in table.columns if plain(re.sub(r" \(column \d+\)$", "", c)) in names]
    if any(not table[other].equals(table[found[0]]) for other in found[1:]):
        raise InputError(sheet, f"Two columns are named {found[0]!r}", "Rename one of them.")
    return found[0] if found else None


def _orient_sheet(sheet: Path, table: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """The sheet with a row for each sample. A matrix is refused: it has only numbers for them."""
    columns = list(table.columns)
    matched = list(set(map(Matcher(columns).find, names[:_MOST_IN_PARTS])) - {None})
    has_sample_columns = len(matched) > max(2, len(names) / 2)
    if has_sample_columns and len(table) <= _MAX_TRANSPOSED_ROW_COUNT:
        rows = table.iloc[:, matched].to_numpy()
        if any(2 * sum(is_number(x) or is_missing(x) for x in row) <= len(row) for row in rows):
            transposed = table.set_index(columns[0]).T
            if transposed.columns.is_unique and "file" not in transposed:
                transposed.insert(0, "file", columns[1:])
                return transposed.set_axis(range(2, len(columns) + 1)).astype(object)
    numbered = sum(in_series(columns))
    is_long = len(table) > max(1000, 2 * len(names)) and numbered > max(7, 0.9 * len(columns))
    if has_sample_columns or (is_long and is_number(table.iat[0, -1])):
        cause = "It has a column for each sample, so it looks like an expression matrix"
        raise InputError(sheet, cause, _AS_SOURCE)
    return table


def _file_column(
    sheet: Path, table: pd.DataFrame, names: list[str]
) -> tuple[str, list[int | None]]:
    """The column that names the arrays, and the position in `names` that each row stands for."""
    if table.empty:
        raise InputError(sheet, "The sheet has no rows", "Add one row for each array.")
    matcher = Matcher(names)
    columns = {name: cells.tolist() for name, cells in table.items()}
    matches = {name: list(map(cache(matcher.find), cells)) for name, cells in columns.items()}
    hits = {name: len(set(found) - {None}) for name, found in matches.items()}
    if 2 * max(hits.values()) < min(len(names), len(table)) and len(names) <= _MOST_IN_PARTS:
        # Programs add a folder or a suffix to the samples' names.
        texts = [name for name, cells in columns.items() if not is_number(cells[0])]
        for name in texts[:_MOST_NAMED] if len(table) <= _MOST_IN_PARTS else []:
            found = match_parts(columns[name], names)
            if len(set(found) - {None}) > max(1, hits[name]):
                matches[name], hits[name] = found, len(set(found) - {None})
    best = max(hits.values())
    if best == 0:
        raise InputError(
            sheet,
            f"No column names the arrays, such as {names[0]!r}; "
            f"the first row has {', '.join(map(repr, table.iloc[0, :3]))}",
            "Add a column `file` with each array's name.",
        )
    # A header counts for more than a few hits: row numbers match numbered samples by accident.
    for header in _FILE_HEADERS:
        for name in table.columns:
            if header.fullmatch(plain(name)) and 2 * hits[name] > best:
                return name, matches[name]
    first, *rivals = [name for name in table.columns if hits[name] == best]
    for rival in rivals:
        if matches[rival] != matches[first]:
            cause = f"Columns {first!r} and {rival!r} both name the arrays, but disagree"
            raise InputError(sheet, cause, "Rename the right one to `file`.")
    return first, matches[first]


def _is_excluded(
    sheet: Path, table: pd.DataFrame, row: int, column: str | None, problems: Problems
) -> bool:
    text = table.at[row, column] if column else ""
    word = text.casefold().rstrip(".")
    if not (is_missing(text) or _YES.fullmatch(word) or _NO.fullmatch(word)):
        cause = f"{text!r} in row {row}, column {column!r}, is neither yes nor no"
        problems.add(InputError(sheet, cause, "Write yes to drop the array, or leave it blank."))
    return bool(_YES.fullmatch(word))


def _join(
    sheet: Path,
    table: pd.DataFrame,
    key: str,
    matches: list[int | None],
    names: list[str],
    problems: Problems,
) -> tuple[list[int | None], dict[int, str]]:
    """The row of each name; and the other rows, with what they name."""
    rows: list[int | None] = [None] * len(names)
    strays = {}
    for row, text, position in zip(table.index.tolist(), table[key], matches, strict=True):
        if position is None:
            strays[row] = text
        elif (earlier := rows[position]) is None:
            rows[position] = row
        elif not table.loc[row].equals(table.loc[earlier]):
            cause = f"Rows {earlier} and {row} both describe {names[position]!r}"
            problems.add(InputError(sheet, cause, "Keep one of them."))
    return rows, strays


def _report_lost(
    sheet: Path, key: str, lost: list[str], strays: dict[int, str], problems: Problems
) -> None:
    """Arrays without a row; and rows without an array, unless the sheet is of a larger cohort."""
    for row, text in list(strays.items())[:_MOST_NAMED] if len(strays) <= len(lost) else []:
        cause = f"Row {row} names {text!r}, which is not in the source"
        if not text:
            cause = f"Row {row} has nothing in column {key!r}"
        problems.add(InputError(sheet, cause, did_you_mean(text, lost) + "Correct the name."))
    for name in lost[:_MOST_NAMED]:
        remedy = "Add a row for it or, to analyse only the sheet's samples, use --set subset=true."
        if Matcher([name]).find(key) is not None or match_parts([key], [name]) == [0]:
            remedy = "It is in the first row, which must name the columns: add a header."
        hint = did_you_mean(name, list(strays.values())[:_MOST_IN_PARTS])
        if hint and len(strays) <= len(lost):
            remedy = "Correct the name."
        problems.add(InputError(sheet, f"There is no row for {name!r}", hint + remedy))
    if len(lost) > _MOST_NAMED:
        cause = f"In all, {len(strays)} rows have no array and {len(lost)} arrays have no row"
        problems.add(InputError(sheet, cause, "Check that the sheet is for this study."))


def _check_names(
    subject: object, names: list[str], samples: list[str], excluded: list[bool], problems: Problems
) -> None:
    used = [(n, s) for n, s, skip in zip(names, samples, excluded, strict=True) if not skip]
    for name, sample in used:
        if sample.casefold() in _RESERVED:
            cause = f"{name!r} has the sample name {sample!r}, which heads a column of the results"
            remedy = "Give it another name in a sample sheet's `sample` column."
            problems.add(InputError(subject, cause, remedy))
    repeated = [sample for sample, count in Counter(s for _, s in used).items() if count > 1]
    for sample in repeated[:_MOST_NAMED]:
        owners = " and ".join([repr(name) for name, other in used if other == sample][:5])
        remedy = "Give each its own name in the sheet's `sample` column, or exclude one."
        problems.add(InputError(subject, f"{owners} share the sample name {sample!r}", remedy))
