"""Writes a layout in the formats that vendors and Bioconductor use."""

import sqlite3
import struct
from collections.abc import Iterator
from contextlib import closing
from itertools import pairwise
from pathlib import Path

from celweave.formats.layouts.model import Layout
from celweave.simulate.cel_files import write_bytes

_FIRST_GENE_ID = 10_000_000  # clear of the numbers of the exon-level probesets
_PROBES_PER_EXON = 4

Probes = list[tuple[int, int]]


def write_layout(path: str | Path, layout: Layout, format: str = "table") -> None:
    """Write a "table", "cdf_text", "cdf_xda", "pgf" (with its CLF and MPS) or "pd" database.

    The first three are gzipped if the name ends in .gz. CDF files hold PM cells only.
    """
    writers = {"table": _table, "cdf_text": _cdf_text, "cdf_xda": _cdf_xda, "pgf": _pgf, "pd": _pd}
    writers[format](Path(path), layout)


def _probesets(layout: Layout) -> Iterator[tuple[str, Probes]]:
    x, y = layout.x.tolist(), layout.y.tolist()
    for name, (a, b) in zip(layout.probesets, pairwise(layout.offsets.tolist()), strict=True):
        yield name, list(zip(x[a:b], y[a:b], strict=True))


def _grid(layout: Layout) -> tuple[int, int]:
    if not layout.rows or not layout.cols:
        raise ValueError("this format needs the layout's rows and columns")
    return layout.rows, layout.cols


def _write_lines(path: Path, lines: list[str], ending: str = "\n") -> None:
    write_bytes(path, ending.join([*lines, ""]).encode())


def _table(path: Path, layout: Layout) -> None:
    rows = [f"{name}\t{x}\t{y}" for name, probes in _probesets(layout) for x, y in probes]
    _write_lines(path, ["probeset\tx\ty", *rows])


def _cdf_text(path: Path, layout: Layout) -> None:
    rows, cols = _grid(layout)
    count = len(layout.probesets)
    lines = ["[CDF]", "Version=GC3.0", "", "[Chip]", f"Name={layout.name}"]
    lines += [f"Rows={rows}", f"Cols={cols}", f"NumberOfUnits={count}", f"MaxUnit={count}"]
    lines += ["NumQCUnits=0", "ChipReference="]
    columns = "X Y PROBE FEAT QUAL EXPOS POS CBASE PBASE TBASE ATOM INDEX CODONIND CODON"
    header = "CellHeader=" + "\t".join([*columns.split(), "REGIONTYPE", "REGION"])
    for unit, (name, probes) in enumerate(_probesets(layout), 1):
        sizes = [f"NumAtoms={len(probes)}", f"NumCells={len(probes)}"]
        lines += ["", f"[Unit{unit}]", "Name=NONE", "Direction=1", *sizes, f"UnitNumber={unit}"]
        lines += ["UnitType=3", "NumberBlocks=1", "", f"[Unit{unit}_Block1]", f"Name={name}"]
        lines += ["BlockNumber=1", *sizes, "StartPosition=0", f"StopPosition={len(probes) - 1}"]
        lines.append(header)
        lines += [
            f"Cell{atom + 1}={x}\t{y}\tN\tcontrol\t{name}\t{atom}\t13\tA\tT\tA\t{atom}"
            f"\t{x + y * cols}\t-1\t-1\t99\t"
            for atom, (x, y) in enumerate(probes)
        ]
    _write_lines(path, lines, "\r\n")


def _cdf_xda(path: Path, layout: Layout) -> None:
    rows, cols = _grid(layout)
    count = len(layout.probesets)
    opening = struct.pack("<iiHHiii", 67, 1, cols, rows, count, 0, 0)
    position = len(opening) + 68 * count
    names, offsets, units = [], [], []
    for number, (name, probes) in enumerate(_probesets(layout), 1):
        size = len(probes)
        names.append(struct.pack("64s", name.encode()))
        offsets.append(struct.pack("<i", position))
        unit = struct.pack("<HBiiiiB", 1, 1, size, 1, size, number, 1)
        unit += struct.pack("<iiBBii", size, size, 1, 1, 0, 0) + names[-1]
        unit += b"".join(
            struct.pack("<iHHicc", atom, x, y, atom, b"T", b"A")
            for atom, (x, y) in enumerate(probes)
        )
        units.append(unit)
        position += len(unit)
    write_bytes(path, b"".join([opening, *names, *offsets, *units]))


def _genes(layout: Layout) -> Iterator[tuple[int, str, bool, dict[int, Probes]]]:
    """Each probeset as on a Gene ST chip: a number, a name, and several numbered exons."""
    exon = 1
    for index, (name, probes) in enumerate(_probesets(layout)):
        starts = range(0, len(probes), _PROBES_PER_EXON)
        exons = {exon + i: probes[a : a + _PROBES_PER_EXON] for i, a in enumerate(starts)}
        exon += len(exons)
        number = int(name) if name.isdecimal() else _FIRST_GENE_ID + index
        yield number, name, bool(layout.controls[index]), exons


def _pgf(path: Path, layout: Layout) -> None:
    rows, cols = _grid(layout)
    chip = [f"#%chip_type={layout.name}", f"#%lib_set_name={layout.name}", "#%lib_set_version=r1"]
    pgf = ["#%pgf_format_version=1.0", *chip, "#%header0=probeset_id\ttype"]
    pgf += ["#%header1=\tatom_id", "#%header2=\t\tprobe_id\ttype"]
    mps = [*chip, "probeset_id\ttranscript_cluster_id\tprobeset_list\tprobe_count"]
    atom = 0
    for number, name, control, exons in _genes(layout):
        for exon, probes in exons.items():
            pgf.append(f"{exon}\t{'control->affx' if control else 'main'}")
            for x, y in probes:
                atom += 1
                pgf += [f"\t{atom}", f"\t\t{x + y * cols + 1}\tpm:st"]
        count = sum(map(len, exons.values()))
        mps.append(f"{number}\t{name}\t{' '.join(map(str, exons))}\t{count}")
    clf = ["#%clf_format_version=1.0", *chip, f"#%rows={rows}", f"#%cols={cols}"]
    clf += ["#%sequential=1", "#%order=col_major", "#%header0=probe_id\tx\ty"]
    clf += [f"{cell + 1}\t{cell % cols}\t{cell // cols}" for cell in range(rows * cols)]
    _write_lines(path, pgf)
    _write_lines(path.with_suffix(".clf"), clf)
    _write_lines(path.with_suffix(".mps"), mps)


def _pd(path: Path, layout: Layout) -> None:
    _, cols = _grid(layout)
    features: list[tuple] = []
    sets, members = [], []
    for number, name, control, exons in _genes(layout):
        for exon, probes in exons.items():
            sets.append((exon, name, 2 if control else 1))
            members.append((number, name, exon))
            atoms = enumerate(probes, len(features) + 1)
            features += [(x + y * cols + 1, exon, atom, x, y) for atom, (x, y) in atoms]
    tables: dict[str, list] = {
        "pmfeature (fid INTEGER, fsetid INTEGER, atom INTEGER, x INTEGER, y INTEGER)": features,
        "featureSet (fsetid INTEGER PRIMARY KEY, transcript_cluster_id TEXT, type INTEGER)": sets,
        "core_mps (meta_fsetid INTEGER, transcript_cluster_id TEXT, fsetid INTEGER)": members,
        "type_dict (type INTEGER PRIMARY KEY, type_id TEXT)": [(1, "main"), (2, "control->affx")],
    }
    path.unlink(missing_ok=True)
    with closing(sqlite3.connect(path)) as database, database:
        for table, records in tables.items():
            database.execute(f"CREATE TABLE {table}")
            slots = ", ".join("?" * len(records[0]))
            database.executemany(f"INSERT INTO {table.split()[0]} VALUES ({slots})", records)
