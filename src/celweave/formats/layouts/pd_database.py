"""The SQLite database of a Bioconductor pd.* package, at the level that oligo's RMA uses."""

import sqlite3
from pathlib import Path
from typing import Any

import numpy as np

from celweave.formats.database import open_database, real_tables
from celweave.formats.genotyping import not_expression
from celweave.formats.layouts.grouping import (
    Numbers,
    control_names,
    gene_name,
    is_control_type,
    join,
)
from celweave.formats.layouts.model import CHECK_LAYOUT, Layout, build_layout
from celweave.formats.limits import MAX_PROBES, MAX_PROBESETS, MAX_SIDE, check_count
from celweave.formats.malformed import Malformed


def read_pd_database(path: Path) -> Layout:
    with open_database(path) as connection:
        return _layout(_Tables(connection), path.name.removesuffix(".sqlite"))


class _Tables:
    """Plain scans of real tables only: a view or a join could be made to run without end."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self.connection = connection
        self.names = real_tables(connection)

    def columns(self, table: str) -> set[str]:
        if table not in self.names:
            return set()
        return {row[1] for row in self.connection.execute(f"PRAGMA table_info({table})")}

    def rows(self, table: str, *columns: str) -> list[tuple[Any, ...]]:
        self._check(table, columns, MAX_PROBESETS)
        return self.connection.execute(f"SELECT {', '.join(columns)} FROM {table}").fetchall()

    def integers(self, table: str, *columns: str) -> list[Numbers]:
        """Whole columns; joined into text by SQLite, they arrive much sooner than row by row."""
        self._check(table, columns, MAX_PROBES)
        joined = ", ".join(f"group_concat(CAST({column} AS INTEGER))" for column in columns)
        present = " AND ".join(f"{column} IS NOT NULL" for column in columns)
        texts = self.connection.execute(f"SELECT {joined} FROM {table} WHERE {present}").fetchone()
        return [np.fromstring(text or "", np.int64, sep=",") for text in texts]

    def _check(self, table: str, columns: tuple[str, ...], limit: int) -> None:
        if not self.columns(table) >= set(columns):
            raise Malformed(
                f"it is not the database of a pd package for an expression chip: it has no "
                f"table {table} with {' and '.join(columns)}",
                CHECK_LAYOUT,
            )
        (count,) = self.connection.execute(f"SELECT count(*) FROM {table}").fetchone()
        check_count(count, limit, f"rows in {table}")


def _layout(tables: _Tables, name: str) -> Layout:
    if "dbsnp_rs_id" in tables.columns("featureSet") or "pmfeatureCNV" in tables.names:
        raise not_expression("its probesets are SNP or copy-number markers")
    custom = "mps1pm" in tables.names  # the generic schema, which Brainarray's packages have
    probe_table, set_table = ("mps1pm", "featureSet1") if custom else ("pmfeature", "featureSet")
    positions, set_of_probe = tables.integers(probe_table, "fid", "fsetid")
    if "core_mps" in tables.names:
        members = tables.rows("core_mps", "fsetid", "meta_fsetid", "transcript_cluster_id")
        members = [(fsetid, gene_name(*gene)) for fsetid, *gene in members if gene[0] is not None]
    else:
        members = tables.rows(set_table, "fsetid", "man_fsetid")
    members = [(fsetid, label) for fsetid, label in members if isinstance(fsetid, int)]
    names = [str(fsetid if label is None else label) for fsetid, label in members]
    set_ids = np.array([fsetid for fsetid, _ in members], np.int64)

    probes, owners = join(set_of_probe, set_ids)
    controls = control_names(names, np.isin(set_ids, _control_sets(tables, set_table)))
    cols = _chip_width(tables)
    return build_layout(name, names, owners, positions[probes] - 1, None, None, cols, controls)


def _control_sets(tables: _Tables, set_table: str) -> Numbers:
    if "type" not in tables.columns(set_table) or "type_id" not in tables.columns("type_dict"):
        return np.empty(0, np.int64)
    codes = [
        code for code, kind in tables.rows("type_dict", "type", "type_id") if is_control_type(kind)
    ]
    set_ids, types = tables.integers(set_table, "fsetid", "type")
    return set_ids[np.isin(types, [code for code in codes if isinstance(code, int)])]


def _chip_width(tables: _Tables) -> int | None:
    """No table states it, but fid = x + y * columns + 1. Without it, fid alone is enough."""
    if not tables.columns("pmfeature") >= {"fid", "x", "y"}:
        return None
    query = "SELECT (fid - 1.0 - x) / y FROM pmfeature WHERE y > 0 LIMIT 10000"
    widths = {width for (width,) in tables.connection.execute(query)}
    width = widths.pop() if len(widths) == 1 else None
    return int(width) if width and 0 < width <= MAX_SIDE and width % 1 == 0 else None
