"""Gene symbols as annotation tables write them."""

import re
from collections.abc import Iterable, Sequence

from celweave.formats.cells import is_missing, plain
from celweave.formats.wording import listed

SYMBOL_HEADERS = (
    *("gene symbol", "symbol", "gene symbols", "hgnc symbol", "mgi symbol", "external gene name"),
    *("gene assignment", "gene", "gene name"),
)
_MONTH = "(jan|feb|m[aä]r|mrz|apr|ma[yi]|jun|jul|aug|sept?|o[ck]t|nov|de[cz])"
_DATE = re.compile(
    rf"\d\d?[-./ ]+{_MONTH}\.?([-./ ]+\d+)?|{_MONTH}[-./ ]+\d\d(\d\d)?"
    r"|\d{4}-\d\d-\d\d([T ][\d:]+)?|\d\d?[./-]\d\d?[./-]\d\d(\d\d)?",
    re.IGNORECASE,
)
_IN_TITLE = re.compile(r"// RefSeq // (?:(?! // ).)*\(([^\s()]+)\), (?:(?! // ).)*RNA")
_DAY_COUNT = re.compile(r"[34]\d{4}")  # a date once its cell's format is taken off


def is_date(text: str) -> bool:
    return bool(_DATE.fullmatch(text))


def tidy_symbols(header: str, cells: Iterable[str]) -> tuple[list[str], list[str]]:
    """Each cell as "", `A` or `A /// B`; and a note on those that a spreadsheet made dates."""
    is_assignment = plain(header) == "geneassignment"
    split = [_split(cell, is_assignment) for cell in cells]
    distinct = dict.fromkeys(symbol for symbols in split for symbol in symbols)
    numbered = 2 * sum(map(str.isdigit, distinct)) > len(distinct)  # Entrez IDs, not day counts
    dates = dict.fromkeys(
        s for s in distinct if is_date(s) or (not numbered and _DAY_COUNT.fullmatch(s))
    )
    tidy = [" /// ".join(sorted(set(symbols).difference(dates))) for symbols in split]
    return tidy, date_notes(list(dates), "are left blank")


def date_notes(dates: Sequence[str], outcome: str) -> list[str]:
    if not dates:
        return []
    return [
        f"{len(dates)} gene names look like dates ({listed(dates, 5)}), as when a spreadsheet "
        f"has converted SEPT2 or MARCH1. They cannot be restored with certainty, and {outcome}."
    ]


def describes_transcripts(cell: str) -> bool:
    """Whether the cell has symbols only within RefSeq's titles, as in Clariom's platform tables."""
    return bool(_IN_TITLE.search(cell))


def _split(cell: str, is_assignment: bool) -> list[str]:
    parts = cell.split("///")
    if is_assignment:  # accession // symbol // title // band // gene ID
        parts = [fields[1] for part in parts if len(fields := part.split("//", 2)) > 1]
    elif any(" // " in part for part in parts):
        parts = _IN_TITLE.findall(cell)
    # Spreadsheets and some programs write 0 for a lookup that found nothing.
    return [part for part in map(str.strip, parts) if not is_missing(part) and part != "0"]
