"""PGF (probes of each probeset), CLF (cell of each probe) and MPS (probesets of each gene)."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from celweave.formats.compressed import read_bytes
from celweave.formats.genotyping import not_expression
from celweave.formats.layouts.grouping import (
    Numbers,
    control_names,
    gene_name,
    is_control_type,
    join,
)
from celweave.formats.layouts.library_header import parse_library_header
from celweave.formats.layouts.model import Layout, build_layout
from celweave.formats.limits import MAX_LAYOUT_BYTES, MAX_PROBESETS, check_count, check_grid_size
from celweave.formats.lines import pieces
from celweave.formats.malformed import Malformed, naming

_SAME_SET = "Give the PGF, CLF and MPS files of one chip and revision, each of them whole."
_TAB, _COMMENT = b"\t#"
_NUMBER_LIST = re.compile(r"(?:[0-9]{1,15}(?: +|$))*+")
_DESIGN_NAME = re.compile(r"\d+(_[a-z])?_st")  # internal names, which no annotation uses


@dataclass(frozen=True)
class Pgf:
    chip: str
    set_ids: Numbers
    set_names: list[str]
    is_control: NDArray[np.bool_]
    probe_ids: Numbers  # PM only
    owners: Numbers  # each probe's index among the sets


def read_pgf_layout(pgf_path: Path, clf_path: Path, mps_path: Path | None) -> Layout:
    with naming(pgf_path):
        pgf = parse_pgf(read_bytes(pgf_path, MAX_LAYOUT_BYTES))
    with naming(clf_path):
        x, y, rows, cols = _locate(read_bytes(clf_path, MAX_LAYOUT_BYTES), pgf.probe_ids)
    names, owners, is_control = pgf.set_names, pgf.owners, pgf.is_control
    if mps_path:
        with naming(mps_path):
            names, member_ids = _parse_mps(read_bytes(mps_path, MAX_LAYOUT_BYTES))
            sets = _look_up(member_ids, pgf.set_ids, f"{pgf_path.name} lacks its probeset")
            probes, owners = join(pgf.owners, sets)
        x, y, is_control = x[probes], y[probes], is_control[sets]
    with naming(pgf_path):
        controls = control_names(names, is_control)
        return build_layout(pgf.chip or pgf_path.stem, names, owners, x, y, rows, cols, controls)


def parse_pgf(data: bytes) -> Pgf:
    """Lines with no, one and two leading tabs are probesets, atoms and probes."""
    header = parse_library_header(data)
    set_id = header.column("header0", "probeset_id")
    set_type, set_name = (header.column("header0", c, False) for c in ("type", "probeset_name"))
    probe_id, probe_type = (header.column("header2", label) for label in ("probe_id", "type"))
    if header.column("header1", "allele_code", False) >= 0:
        raise not_expression("its probes are for the alleles of SNPs")

    set_ids, probe_ids, owners = ([np.empty(0, np.int64)] for _ in range(3))
    types: list[str] = []
    names: list[str] = []
    n_sets, ends_in_probe = 0, False
    for lines in pieces(data, header.end):
        indented = lines.byte(0) == _TAB
        is_set = ~indented & (lines.byte(0) != _COMMENT) & ~lines.is_blank()
        is_probe = indented & (lines.byte(1) == _TAB)
        sets, probes = np.flatnonzero(is_set), np.flatnonzero(is_probe)
        pm = probes[lines.begins(probes, probe_type, b"pm")]
        owner = n_sets - 1 + np.cumsum(is_set)[pm]
        lines.require(pm, owner >= 0, "comes before any probeset")
        set_ids.append(lines.integers(sets, set_id))
        probe_ids.append(lines.integers(pm, probe_id))
        owners.append(owner)
        types += lines.texts(sets, set_type) if set_type >= 0 else [""] * sets.size
        names += lines.texts(sets, set_name) if set_name >= 0 else []
        n_sets += sets.size
        check_count(n_sets, MAX_PROBESETS, "probesets")
        ends_in_probe = bool(is_probe[indented | is_set][-1:].all() and n_sets)
    stated = header.number("num_probesets") or header.number("probesets") or 0
    if not ends_in_probe or n_sets < stated:
        raise Malformed(f"the file is cut short, at its probeset number {n_sets:,}")

    ids = np.concatenate(set_ids)
    if len(set(names) - {""}) < n_sets or 2 * sum(map(_is_design_name, names)) > n_sets:
        names = list(map(str, ids.tolist()))
    flags = {kind: is_control_type(kind) for kind in set(types)}
    is_control = np.array([flags[kind] for kind in types], bool)
    chip = header.first("chip_type").strip()
    return Pgf(chip, ids, names, is_control, np.concatenate(probe_ids), np.concatenate(owners))


def _is_design_name(name: str) -> bool:
    return bool(_DESIGN_NAME.fullmatch(name))


def _locate(data: bytes, probe_ids: Numbers) -> tuple[Numbers, Numbers, int, int]:
    """The x and y of each probe, and the chip's rows and columns, from a CLF file."""
    header = parse_library_header(data)
    rows, cols, first = (header.number(key) for key in ("rows", "cols", "sequential"))
    if rows is None or cols is None:
        raise Malformed("its header lacks #%rows or #%cols")
    check_grid_size(rows, cols)
    if first is not None:  # whether #%order says row_major or, as it once did, col_major
        y, x = np.divmod(probe_ids - first, cols)
        return x, y, rows, cols

    columns = [header.column("header0", label) for label in ("probe_id", "x", "y")]
    parts = [np.empty((3, 0), np.int64)]
    for lines in pieces(data, header.end):
        listed = np.flatnonzero(~lines.is_blank() & (lines.byte(0) != _COMMENT))
        parts.append(np.array([lines.integers(listed, column) for column in columns]))
    ids, x, y = np.concatenate(parts, axis=1)
    found = _look_up(probe_ids, ids, "it lacks the probe")
    return x[found], y[found], rows, cols


def _parse_mps(data: bytes) -> tuple[list[str], Numbers]:
    """For each membership, the gene's name and the number of the probeset."""
    header = parse_library_header(data)
    labels = header.first_line.decode(errors="replace").strip().split("\t")
    if not {"probeset_id", "probeset_list"} <= set(labels):
        raise Malformed("it lacks the column probeset_id or probeset_list")
    names: list[str] = []
    members: list[str] = []
    for lines in pieces(data, header.end + len(header.first_line) + 1):
        genes = np.flatnonzero(~lines.is_blank() & (lines.byte(0) != _COMMENT))
        numbers, lists, clusters = (
            lines.texts(genes, labels.index(label if label in labels else "probeset_id"))
            for label in ("probeset_id", "probeset_list", "transcript_cluster_id")
        )
        valid = np.array([bool(_NUMBER_LIST.fullmatch(listed)) for listed in lists], bool)
        lines.require(genes, valid, "does not list probesets by number")
        for number, listed, cluster in zip(numbers, lists, clusters, strict=True):
            sets = listed.split()
            members += sets
            names += [gene_name(number, cluster)] * len(sets)
        check_count(len(members), MAX_PROBESETS, "probesets")
    return names, np.fromiter(map(int, members), np.int64, len(members))


def _look_up(wanted: Numbers, ids: Numbers, complaint: str) -> Numbers:
    """The index of each wanted number among `ids`."""
    order = np.argsort(ids, kind="stable")
    places = np.searchsorted(ids[order], wanted)
    missing = np.append(ids[order], -1)[places] != wanted
    if missing.any():
        cause = f"{complaint} {wanted[missing.argmax()]} ({missing.sum():,} are missing in all)"
        raise Malformed(cause, _SAME_SET)
    return order[places]
