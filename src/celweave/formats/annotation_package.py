"""Bioconductor's annotation packages, read without R: a chip's, an organism's, and GO.db.

Each is one SQLite file, given alone, in a source package, or in the folder that R installed.
"""

import re
import sqlite3
import zipfile
from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from celweave.errors import InputError
from celweave.formats.archives import is_archive
from celweave.formats.compressed import read_start
from celweave.formats.database import open_database, real_tables
from celweave.formats.limits import MAX_DATABASE_BYTES
from celweave.formats.malformed import Malformed, naming
from celweave.formats.unpack import unpack

CHIP, ORGANISM, GO = "a chip's package", "an organism's package", "GO.db"
_REMEDY = "Give a package such as hgu133a.db, org.Hs.eg.db or GO.db, as Bioconductor serves it."
_GO_TABLES = ("go_bp_all", "go_cc_all", "go_mf_all", "go_all")  # these count a term's offspring


@dataclass(frozen=True)
class Package:
    """What celweave uses of a package. Each kind fills its own fields."""

    kind: str
    name: str
    version: str
    date: str  # of its data, from Entrez Gene or GO
    organism: str
    # A chip's: the IDs of the genes that each probeset measures.
    probesets: dict[str, list[str]] = field(default_factory=dict)
    # An organism's. `genes_of` takes Entrez, Ensembl and locus IDs to places in `symbols`.
    symbols: list[str] = field(default_factory=list)
    genes_of: dict[str, list[int]] = field(default_factory=dict)
    aliases: dict[str, str] = field(default_factory=dict)  # of one gene, and no gene's symbol
    go_genes: dict[str, str] = field(default_factory=dict)  # places in `symbols`, with commas
    # GO.db's.
    go_names: dict[str, str] = field(default_factory=dict)


def is_package(path: Path) -> bool:
    if path.is_dir():
        return True
    if zipfile.is_zipfile(path):  # it may also hold a table, as NetAffx's does
        with suppress(zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
            return any(name.endswith(".sqlite") for name in archive.namelist())
    return is_archive(path) or read_start(path, 16) == b"SQLite format 3\0"


def package_file(path: Path) -> Path:
    """The file that holds the data, which for a folder is the database in it."""
    if not path.is_dir():
        return path
    found = [*path.glob("extdata/*.sqlite"), *path.glob("inst/extdata/*.sqlite")]
    if len(found) != 1:
        raise InputError(path, "the folder is not an annotation package", _REMEDY)
    return found[0]


def read_package(path: Path) -> Package:
    if not is_archive(path):
        return _read(path, package_file(path), path / "DESCRIPTION")
    with TemporaryDirectory(prefix="celweave-package-") as scratch:
        wanted = re.compile(r"DESCRIPTION|.*\.sqlite").fullmatch
        unpack(path, Path(scratch), lambda name: bool(wanted(name)), MAX_DATABASE_BYTES)
        databases = list(Path(scratch).rglob("*.sqlite"))
        if len(databases) != 1:
            raise InputError(path, "the archive is not an annotation package", _REMEDY)
        return _read(
            path, databases[0], min(Path(scratch).rglob("DESCRIPTION"), default=path / "-")
        )


def _read(given: Path, database: Path, description: Path) -> Package:
    text = description.read_text(errors="replace") if description.is_file() else ""
    described = dict(re.findall(r"^(\w+): *(.*\S)", text, re.MULTILINE))
    with naming(given), open_database(database) as connection:
        tables = _Tables(connection)
        about = dict(tables.pairs("metadata", "name", "value"))
        kind = tables.kind()
        date = about.get("GOSOURCEDATE" if kind == GO else "EGSOURCEDATE", "an unknown date")
        package = Package(
            kind,
            described.get("Package", f"{database.stem}.db"),
            described.get("Version", f"of {date}"),
            date,
            about.get("ORGANISM") or described.get("organism", ""),
        )
        {CHIP: _fill_chip, ORGANISM: _fill_organism, GO: _fill_go}[kind](package, tables)
    return package


class _Tables:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self.connection, self.names = connection, real_tables(connection)

    def kind(self) -> str:
        for table, kind in {"probes": CHIP, "genes": ORGANISM, "go_term": GO}.items():
            if table in self.names:
                return kind
        raise Malformed("it is not the package of a chip, an organism or GO", _REMEDY)

    def pairs(self, table: str, key: str, value: str) -> list[tuple[str, str]]:
        """Two columns as text, with "" for NULL; nothing if there is no such table or column."""
        if table not in self.names:
            return []
        columns = {row[1] for row in self.connection.execute(f"PRAGMA table_info({table})")}
        if not columns >= {key, value}:
            return []
        texts = (f"ifnull(CAST({column} AS TEXT), '')" for column in (key, value))
        return self.connection.execute(f"SELECT {', '.join(texts)} FROM {table}").fetchall()


def _fill_chip(package: Package, tables: _Tables) -> None:
    rows = tables.pairs("probes", "probe_id", "gene_id")
    package.probesets.update(
        _grouped(rows or tables.pairs("probes", "probe_id", "systematic_name"))
    )


def _fill_go(package: Package, tables: _Tables) -> None:
    package.go_names.update(tables.pairs("go_term", "go_id", "term"))


def _fill_organism(package: Package, tables: _Tables) -> None:
    """Tables refer to a gene by its `_id`. Yeast's and Arabidopsis' go by locus, not by Entrez."""
    loci = tables.pairs("sgd", "_id", "systematic_name")
    genes = tables.pairs("genes", "_id", "gene_id")
    named = tables.pairs("gene_info", "_id", "symbol") or tables.pairs("sgd", "_id", "gene_name")
    symbols = {gene: names[0] for gene, names in _grouped(named).items() if names}
    if "entrez_genes" in tables.names:  # Arabidopsis, where unrelated genes often share a symbol
        loci, uses = genes, Counter(symbols.values())
        symbols = {gene: symbol for gene, symbol in symbols.items() if uses[symbol] == 1}
    symbols = {gene: locus for gene, locus in loci if locus} | symbols
    places = {gene: place for place, gene in enumerate(symbols)}
    package.symbols.extend(symbols.values())

    others = tables.pairs("entrez_genes", "_id", "gene_id")
    others += tables.pairs("ensembl", "_id", "ensembl_id")
    identified = _grouped((name, gene) for gene, name in [*genes, *loci, *others] if gene in places)
    package.genes_of.update(
        {name: [places[g] for g in found] for name, found in identified.items()}
    )

    aliases = tables.pairs("alias", "_id", "alias_symbol")
    current = set(package.symbols)
    for alias, found in _grouped((name, symbols.get(gene, "")) for gene, name in aliases).items():
        if len(found) == 1 and alias not in current:
            package.aliases[alias] = found[0]

    for table in filter(tables.names.__contains__, _GO_TABLES):
        query = f"SELECT go_id, group_concat(DISTINCT _id) FROM {table} NOT INDEXED GROUP BY go_id"
        for term, members in tables.connection.execute(query):
            known = (places[gene] for gene in str(members).split(",") if gene in places)
            if text := ",".join(map(str, known)):
                package.go_genes[str(term)] = text


def _grouped(pairs: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    """The distinct values of each key, without blank ones."""
    groups: dict[str, list[str]] = defaultdict(list)
    for key, value in pairs:
        if value not in (group := groups[key]) and value:
            group.append(value)
    groups.pop("", None)
    return dict(groups)
