"""Which of a matrix file's columns hold the rows' names, symbols, numbers and other text."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from itertools import islice

from celweave.errors import InputError
from celweave.formats import headers
from celweave.formats.cells import is_missing, is_number, plain
from celweave.formats.symbols import SYMBOL_HEADERS
from celweave.formats.tables import Table

_JUDGED_CELLS = 9


@dataclass(frozen=True)
class Roles:
    names: int
    symbols: int | None
    numbers: list[int]
    text: list[int]
    unnamed: list[int]  # before the names, such as row numbers


def column_roles(table: Table, ignore: Collection[str]) -> Roles:
    if not table.head:
        remedy = "Give the series' accession, to start from its CEL files."
        remedy = remedy if table.from_geo else "Check that it was saved whole."
        raise InputError(table.path, "The matrix has no rows of values", remedy)
    # Rows from all over the head, since a sorted table may start with a sample's odd cells.
    step = 1 + len(table.head) // _JUDGED_CELLS
    rows = [row for start in range(step) for row in table.head[start::step]]
    given = [
        list(islice((row[i] for row in rows if not is_missing(row[i])), _JUDGED_CELLS))
        for i in range(len(table.columns))
    ]
    used = [i for i, name in enumerate(table.columns) if name or given[i]]
    numeric = {i for i in used if 2 * sum(map(is_number, given[i])) >= len(given[i])}
    if used and not all(map(is_number, given[used[0]])):  # names can be mostly numbers
        numeric.discard(used[0])
    names = _name_column(table, [i for i in used if table.columns[i] not in ignore], numeric)
    others = [i for i in used if i != names and (i > names or table.columns[i])]  # not row numbers
    # A column that is named like the samples is one, and its words are faults.
    usual = Counter(headers.series(table.columns[i]) for i in numeric if table.columns[i])
    numbers = [i for i in others if i in numeric or usual[headers.series(table.columns[i])] > 1]
    text = [i for i in sorted(set(others) - set(numbers)) if table.columns[i]]
    found = (table.find(header) for header in SYMBOL_HEADERS)
    candidates = [i for i in found if i not in (None, names) and table.columns[i] not in ignore]
    symbols = next(iter(candidates), None)
    if symbols in numbers and not headers.names_annotation(table.columns[symbols]):
        symbols = None
    _check_header(table, names, numbers)
    numbers, text = ([i for i in indices if i != symbols] for indices in (numbers, text))
    return Roles(
        names, symbols, numbers, text, sorted(set(used) - {names, symbols, *numbers, *text})
    )


def _name_column(table: Table, columns: list[int], numeric: set[int]) -> int:
    """The first column whose cells could identify the rows."""
    named = table.find(*headers.PROBE_HEADERS)
    if named in columns and (named not in numeric or named == columns[0] or _are_ids(table, named)):
        return named
    text = [i for i in columns if i not in numeric]
    cells = {i: [row[i] for row in table.head if row[i]] for i in {*columns[:1], *text}}

    def distinct(i: int) -> bool:
        return 2 * len(set(cells[i])) > len(cells[i])

    def is_prose(i: int) -> bool:
        return 2 * sum(" " in cell for cell in cells[i]) > len(cells[i])

    # Text that follows the values describes the rows, so it names them only as a last resort.
    last_number = max(numeric, default=len(table.columns))
    names = [i for i in text if i < last_number and distinct(i)]
    names.sort(key=is_prose)
    if columns and (first := columns[0]) in numeric and cells[first]:
        header = plain(table.columns[first])
        whole = all(cell.isdecimal() and len(cell) < 20 for cell in cells[first])
        start = int(cells[first][0]) if whole else 2
        counts_rows = start < 2 and cells[first] == [
            str(start + i) for i in range(len(cells[first]))
        ]
        labelled = headers.names_annotation(header) or header in ("gene", "sample")
        names_last = bool(header) and text == columns[-1:]
        if names and (counts_rows or not distinct(first)):
            return names[0]
        # As in a table of counts without names.
        is_sample = header and (
            headers.in_series(table.columns)[first] or not _are_ids(table, first)
        )
        if labelled or (whole and not is_sample and not (text and (counts_rows or names_last))):
            return first
    if not text:
        cause = "The first column holds values, not names"
        raise InputError(table.path, cause, "Put each gene's name in a first column.")
    return (names or text)[0]


def _are_ids(table: Table, column: int) -> bool:
    """Whether the column holds integers that rarely repeat. Counts repeat far more often."""
    cells = [row[column] for row in table.head if row[column]]
    return all(map(str.isdecimal, cells)) and len(set(cells)) >= 0.9 * len(cells)


def _check_header(table: Table, names: int, numbers: list[int]) -> None:
    row, corner = [table.columns[i] for i in numbers], table.columns[names]
    measured = all(is_number(text) or is_missing(text) for text in row) and (
        not all(text.isdecimal() or not text for text in row)
        or headers.sample_likeness([corner]) < 0
    )
    usual_corners = ("", "id", "gene", *map(plain, headers.PROBE_HEADERS))
    if row and measured and plain(corner) not in usual_corners:
        cause = f"The first row holds values ({', '.join(row[:3])}), not names"
        raise InputError(table.path, cause, "Add a header that names the samples.")
    if "" in row:
        cause = f"Column {numbers[row.index('')] + 1} has values but no name"
        raise InputError(table.path, cause, "Name it in the header, or remove it.")
