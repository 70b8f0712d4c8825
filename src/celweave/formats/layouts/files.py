"""Which files make up a layout, and of what kind it is. Stdlib only."""

import re
from codecs import BOM_UTF8
from pathlib import Path
from typing import NamedTuple

from celweave.errors import InputError
from celweave.formats.archives import files_below, is_archive
from celweave.formats.compressed import read_start
from celweave.formats.layouts.library_header import HEADER_BYTES, parse_library_header
from celweave.formats.malformed import naming, refuse_placeholder
from celweave.formats.wording import listed

# A package's probe sequences and gene annotation are .rda files too.
_PART = re.compile(r"(?!netaffx|.*Sequence\.rda$).*\.(sqlite|rda|pgf|clf|mps|cdf)(?:\.gz)?", re.I)
_KINDS = "a CDF, an .rda environment, a cdf or pd package, PGF and CLF files, or a table"


class LayoutFiles(NamedTuple):
    kind: str  # cdf_text, cdf_xda, rda, pd, pgf, table or archive
    paths: list[Path]  # for pgf: the PGF, the CLF, and the MPS if there is one


def layout_files(path: Path) -> list[Path]:
    """Every file that reading the layout at `path` reads."""
    return identify_layout(path).paths


def is_layout_part(name: str) -> bool:
    return bool(_suffix(name))


def identify_layout(path: Path) -> LayoutFiles:
    if path.is_dir():
        return _in_folder(path)
    start = read_start(path, HEADER_BYTES)
    with naming(path):
        refuse_placeholder(start)
    if start.removeprefix(BOM_UTF8).lstrip().startswith(b"[CDF]"):
        return LayoutFiles("cdf_text", [path])
    if start.startswith(b"\x43\0\0\0"):
        return LayoutFiles("cdf_xda", [path])
    if re.match(rb"RD[XAB][23]\n|X\n\0\0\0", start):
        return LayoutFiles("rda", [path])
    if start.startswith(b"SQLite format 3\0"):
        return LayoutFiles("pd", [path])
    if kind := parse_library_header(start).kind:
        return _library_set(path, kind)
    if is_archive(path):
        return LayoutFiles("archive", [path])
    if _suffix(path.name) or start.startswith((b"[CEL]", b"\x40\0\0\0", b"\x3b\x01")):
        cause = f"it is damaged, or not a layout: it starts with {start[:16]!r}"
        raise InputError(path, cause, f"Give {_KINDS}.")
    return LayoutFiles("table", [path])


def _suffix(name: str) -> str | None:
    part = _PART.fullmatch(name)
    return part[1].lower() if part else None


def _in_folder(folder: Path) -> LayoutFiles:
    parts = [path for path in files_below(folder) if is_layout_part(path.name)]
    for suffix in ("sqlite", "pgf", "cdf", "rda"):
        found = [path for path in parts if _suffix(path.name) == suffix]
        if suffix == "rda" and found:  # the chip's size may be in a file of its own
            return LayoutFiles("rda", found)
        if len(found) == 1:
            return identify_layout(found[0])
        if found:
            cause = f"it holds several layouts: {_names(found)}"
            raise InputError(folder, cause, "Give the file that you mean.")
    raise InputError(folder, "it holds no layout", f"Give {_KINDS}.")


def _library_set(given: Path, kind: str) -> LayoutFiles:
    """Any one of the PGF, CLF and MPS files stands for the others in its folder."""
    found = {k: given if k == kind else _companion(given, k) for k in ("pgf", "clf", "mps")}
    for needed in ("pgf", "clf"):
        if not found[needed]:
            raise InputError(
                given,
                f"its folder has no {needed.upper()} file for the same chip",
                "Put the chip's PGF, CLF and MPS library files in one folder, or give its pd "
                "package from Bioconductor.",
            )
    return LayoutFiles("pgf", [path for path in found.values() if path])


def _companion(given: Path, suffix: str) -> Path | None:
    chips, stem = _chips(given), bare_name(given)
    beside = [path for path in sorted(given.parent.iterdir()) if not path.name.startswith(".")]
    found = [path for path in beside if _suffix(path.name) == suffix and path.is_file()]
    found = [path for path in found if not chips or not _chips(path) or _chips(path) & chips]
    # Exon chips have core, extended and full MPS files; core is oligo's default.
    for is_better in (
        lambda path: bare_name(path) == stem,
        lambda path: path.name.startswith(f"{stem}.") or stem.startswith(f"{bare_name(path)}."),
        lambda path: "core" in path.name.lower().split("."),
    ):
        found = list(filter(is_better, found)) or found
    if len(found) > 1:
        cause = f"several {suffix.upper()} files could go with it: {_names(found)}"
        raise InputError(given, cause, f"Give the {suffix.upper()} file that you mean.")
    return found[0] if found else None


def _chips(path: Path) -> set[str]:
    return parse_library_header(read_start(path, HEADER_BYTES)).chips


def bare_name(path: Path) -> str:
    """Without its suffix and any .gz."""
    return Path(path.name.removesuffix(".gz")).stem


def _names(paths: list[Path]) -> str:
    return listed([path.name for path in paths], 10)
