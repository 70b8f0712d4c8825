"""Gene symbols for probesets, from GEO's, the vendor's or the user's own table."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from celweave.errors import InputError
from celweave.formats.cells import plain
from celweave.formats.headers import series
from celweave.formats.symbols import SYMBOL_HEADERS, describes_transcripts, tidy_symbols
from celweave.formats.tables import Table

_ENTREZ_HEADERS = ("entrez", "entrez id", "entrez gene", "entrez gene id", "gene id")
_KEY_PREFIXES = ("probe", "transcriptclusterid", "id", "affy")


@dataclass(frozen=True)
class Annotation:
    symbols: list[str]  # for each probeset "", `A` or `A /// B`
    notes: list[str]
    entrez: Sequence[str] = ()  # for each probeset, if the table has such a column


def read_annotation(path: Path, probesets: Sequence[str]) -> Annotation:
    table = Table(path)
    symbol = symbol_column(table)
    # GEO's tables and its series can differ in the case of their IDs.
    wanted = {probeset.casefold() for probeset in probesets}
    keys = _key_columns(table, symbol, wanted)
    entrez = table.find(*_ENTREZ_HEADERS)
    positions = list(dict.fromkeys([*keys, symbol, symbol if entrez is None else entrez]))
    columns = dict(zip(positions, table.read(text=positions).text, strict=True))
    key = max(keys, key=lambda i: len(wanted.intersection(map(str.casefold, columns[i]))))
    if key == symbol:
        symbol = keys[0]
    exact: dict[str, list[int]] = {}
    for row, name in enumerate(columns[key]):
        exact.setdefault(name, []).append(row)
    folded = {name.casefold(): found for name, found in exact.items()}
    rows = [exact.get(probeset) or folded.get(probeset.casefold(), []) for probeset in probesets]
    matched = sum(map(bool, rows))
    # Layouts share IDs by chance: Brainarray's 1000_at is CDH2, and the stock U95's is MAPK3.
    # A user's own table may describe a part of the layout, but then it holds little else.
    expected = len(probesets) if table.from_geo else min(len(probesets), max(len(exact), 1))
    if 2 * matched < expected:
        cause = f"None of the probesets, such as {probesets[0]!r}, is in the annotation"
        if matched:
            cause = f"Only {matched:,} of the {len(rows):,} probesets are in the annotation"
        if table.from_geo:  # fetched unasked, so it must not stop a run with another layout
            note = f"{cause} {path.name}: it describes another layout, and is not used."
            return Annotation([""] * len(probesets), [note])
        raise InputError(path, cause, "Give the annotation that goes with this layout.")
    cells = ("///".join(columns[symbol][row] for row in found) for found in rows)
    symbols, notes = tidy_symbols(table.columns[symbol], cells)
    ids = [] if entrez is None else [columns[entrez][found[0]] if found else "" for found in rows]
    summary = symbol_summary(symbols)
    summary += f"; {len(rows) - matched:,} are not in {path.name}" if matched < len(rows) else ""
    return Annotation(symbols, [f"{summary}.", *notes, *table.notes], ids)


def symbol_summary(symbols: Sequence[str]) -> str:
    several = sum("///" in text for text in symbols)
    summary = f"{sum(map(bool, symbols)):,} of {len(symbols):,} probesets have a gene symbol"
    return f"{summary}; {several:,} have several" if several else summary


def symbol_column(table: Table) -> int:
    found = table.find(*SYMBOL_HEADERS)
    if found is None:
        cells = (cell for row in table.head for cell in enumerate(row))
        found = next((position for position, text in cells if describes_transcripts(text)), None)
    named = [position for position, name in enumerate(table.columns) if name]
    if found is None and len(named) == 2 and not table.from_geo:
        found = named[1]
    if found is None or len(table.columns) < 2:
        raise InputError(
            table.path,
            f"It needs a column of probesets and one of gene symbols, and has {table.columns[:8]}",
            "Name them `probeset` and `symbol`.",
        )
    return found


def _key_columns(table: Table, symbol: int, wanted: set[str]) -> list[int]:
    """The columns that may hold the probesets: those whose first cells are shaped like them."""
    others = [position for position in range(len(table.columns)) if position != symbol]
    if len(others) == 1:  # of two columns, either: `gene` can head IDs as well as symbols
        return [*others, symbol]
    shapes = set(map(series, wanted))
    alike = [i for i in others if any(series(row[i].casefold()) in shapes for row in table.head)]
    # Of columns that match equally well the first wins, and a numbering can match by chance.
    alike.sort(key=lambda i: not plain(table.columns[i]).startswith(_KEY_PREFIXES))
    return alike or others[:6]
