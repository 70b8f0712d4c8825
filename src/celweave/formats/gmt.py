"""Gene sets as GMT: a line for each set, with two leading fields and then its genes."""

import csv
import re
from collections import Counter
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from celweave.errors import InputError
from celweave.formats.cells import clean, is_missing
from celweave.formats.table_text import MAX_TABLE_BYTES, read_utf8
from celweave.formats.unpack import unpack

_ACCESSION = re.compile(r"[A-Za-z-]{1,12}[:-]?\d{3,}(\.\d+)?")  # GO:0005840, R-HSA-156902, WP254
_LINK = re.compile(r"\W*(https?|ftp)://")
_WEIGHT = re.compile(r",[\d.]+$")  # as in Enrichr's files
_LONGEST_NAME = 200
GMT_FORMAT = "Each line needs a set's name, a description and its genes, with tabs between."


@dataclass(frozen=True)
class GeneSet:
    id: str
    name: str
    genes: list[str]


def read_gmt(path: Path) -> list[GeneSet]:
    """The file may be compressed, a spreadsheet, or a zip archive of GMT files."""
    if path.suffix.lower() != ".zip":
        return _parse(path, read_utf8(path))
    with TemporaryDirectory(prefix="celweave-sets-") as scratch:
        unpack(path, Path(scratch), lambda name: name.lower().endswith(".gmt"), MAX_TABLE_BYTES)
        members = sorted(member for member in Path(scratch).rglob("*") if member.is_file())
        return _parse(path, b"\n".join(map(read_utf8, members)))


def _parse(path: Path, data: bytes) -> list[GeneSet]:
    text = data.decode(errors="replace")
    separator = "\t" if "\t" in text else max(",;", key=text.count)
    tidy = cache(lambda cell: "" if is_missing(cell := clean(cell)) else _WEIGHT.sub("", cell))
    rows = []
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        cells = _cells(line, separator)
        genes = list(dict.fromkeys(filter(None, map(tidy, cells[2:]))))
        if not genes or clean(cells[0]).startswith("#"):  # a title, a comment or an empty set
            continue
        if not clean(cells[0]):
            raise InputError(path, f"the set in line {number} has no name", GMT_FORMAT)
        rows.append((clean(cells[0]), clean(cells[1]), tuple(genes)))
    if not rows:
        raise InputError(path, "it holds no gene set", GMT_FORMAT)
    rows = list(dict.fromkeys(rows))
    uses = Counter(second for _, second, _ in rows)
    return [
        GeneSet(*_id_and_name(first, second if uses[second] == 1 else ""), list(genes))
        for first, second, genes in rows
    ]


def _cells(line: str, separator: str) -> list[str]:
    """Spreadsheets quote a cell that has a comma. Other files have stray quote marks."""
    try:
        return next(csv.reader([line], delimiter=separator, strict=True))
    except csv.Error:
        return line.split(separator)


def _id_and_name(first: str, second: str) -> tuple[str, str]:
    """MSigDB has a name and a link, Reactome a name and an ID, others an ID and a name."""
    if is_missing(second) or _LINK.match(second) or len(second) > _LONGEST_NAME:
        return first, first
    if _ACCESSION.fullmatch(second) and not _ACCESSION.fullmatch(first):
        return second, first
    return first, second
