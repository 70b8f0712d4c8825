"""Reads a layout of any kind. Each reader is imported only when it is needed."""

from __future__ import annotations

import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

from celweave.errors import InputError
from celweave.formats.compressed import read_bytes
from celweave.formats.layouts.files import bare_name, identify_layout, is_layout_part
from celweave.formats.limits import MAX_DATABASE_BYTES, MAX_LAYOUT_BYTES
from celweave.formats.malformed import naming
from celweave.formats.unpack import unpack

if TYPE_CHECKING:
    from celweave.formats.layouts.model import Layout


def read_layout(path: str | Path) -> Layout:
    """Read a CDF, an .rda environment, a cdf or pd package, a PGF with its CLF, or a table."""
    path = Path(path)
    kind, paths = identify_layout(path)
    if kind == "archive":
        return _read_archive(paths[0])
    with naming(paths[0] if len(paths) == 1 else path):
        return _read(kind, paths)


def _read(kind: str, paths: list[Path]) -> Layout:
    path = paths[0]
    name = bare_name(path)
    if kind == "cdf_text":
        from celweave.formats.layouts.cdf_text import parse_text_cdf

        return parse_text_cdf(read_bytes(path, MAX_LAYOUT_BYTES), name)
    if kind == "cdf_xda":
        from celweave.formats.layouts.cdf_xda import parse_xda_cdf

        return parse_xda_cdf(read_bytes(path, MAX_LAYOUT_BYTES), name)
    if kind == "rda":
        from celweave.formats.layouts.environment import environment_layout
        from celweave.formats.layouts.r_objects import parse_r_objects

        objects = {}
        for part in paths:
            objects.update(parse_r_objects(read_bytes(part, MAX_LAYOUT_BYTES)))
        return environment_layout(objects, name)
    if kind == "pd":
        from celweave.formats.layouts.pd_database import read_pd_database

        return read_pd_database(path)
    if kind == "pgf":
        from celweave.formats.layouts.pgf import read_pgf_layout

        return read_pgf_layout(path, paths[1], paths[2] if len(paths) > 2 else None)
    from celweave.formats.layouts.table import read_layout_table

    return read_layout_table(path, name)


def _read_archive(archive: Path) -> Layout:
    """A source package, or the vendor's zip of library files."""
    with tempfile.TemporaryDirectory(prefix="celweave-layout-") as scratch:
        unpack(archive, Path(scratch), is_layout_part, MAX_DATABASE_BYTES)
        try:
            kind, paths = identify_layout(Path(scratch))
            if kind == "archive":
                raise InputError(paths[0], "it is an archive in an archive", "Unpack it first.")
            with naming(paths[0]):
                return _read(kind, paths)
        except InputError as error:
            member = error.subject.removeprefix(scratch).lstrip("/\\")
            subject = f"{archive} ({member})" if member else archive
            raise InputError(subject, error.cause, error.remedy) from None
