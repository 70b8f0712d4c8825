"""Finds the CEL files of a folder, and unpacks those of a tar or zip archive."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from celweave.errors import InputError
from celweave.files import atomic, digest, remove, stamp
from celweave.formats.compressed import read_start
from celweave.formats.limits import MAX_CEL_BYTES
from celweave.formats.sample_names import is_cel_name
from celweave.formats.unpack import ZIP, is_clutter, unpack

_ARCHIVE_NAME = re.compile(r"\.(zip|tgz|tar(\.gz|\.bz2|\.xz)?)$", re.IGNORECASE)
# Spreadsheets are zip files too. These are the names of their first members.
_WORKBOOK_PARTS = (b"[Content_Types].xml", b"_rels/", b"docProps/", b"xl/", b"mimetype")


def is_archive(path: Path) -> bool:
    """By its name, so that a damaged archive is refused as one, or else by its bytes."""
    if not path.is_file():
        return False
    if _ARCHIVE_NAME.search(path.name):
        return True
    start = read_start(path, 512)
    if start.startswith(ZIP):
        return not start[30:].startswith(_WORKBOOK_PARTS)
    return start[257:263] in (b"ustar\0", b"ustar ")


def find_cel_files(source: Path, unpack_to: Path) -> list[Path]:
    """The CEL files in a folder, at any depth, or in an archive, sorted by name.

    A folder without CEL files stands for the archives in it. An archive is unpacked below
    `unpack_to`, once: while it is unchanged, later calls return the same untouched files.
    """
    if source.is_dir():
        files = list(files_below(source, skip=unpack_to))
        found = [path for path in files if is_cel_name(path.name)]
        archives = [] if found else [path for path in files if _ARCHIVE_NAME.search(path.name)]
    elif is_archive(source):
        found, archives = [], [source]
    elif source.exists():
        found, archives = [source] if is_cel_name(source.name) else [], []
    else:
        raise InputError(source, "there is no such file or folder", "Check the path.")
    for archive in archives:
        found += files_below(_unpacked(archive, unpack_to))
    if not found:
        raise InputError(
            source,
            "it holds no CEL files",
            "Give a folder, tar or zip archive with files whose names end in .CEL or .CEL.gz.",
        )
    return sorted(found, key=lambda path: (path.name, path))


def files_below(folder: Path, skip: Path | None = None) -> Iterator[Path]:
    """Files at any depth, less hidden ones. Links to folders are followed, each once."""

    def refuse(error: OSError) -> None:
        cause = f"the folder cannot be read ({error.strerror})"
        raise InputError(error.filename, cause, "Check its permissions, or move it elsewhere.")

    seen = {folder.resolve(), (skip or folder).resolve()}
    for parent, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        for name in sorted(folders):
            real = Path(parent, name).resolve()
            if is_clutter(name) or real in seen:
                folders.remove(name)
            seen.add(real)
        folders.sort()
        yield from (Path(parent, name) for name in sorted(names) if not is_clutter(name))


def _unpacked(archive: Path, unpack_to: Path) -> Path:
    # The folder's name stays when the archive is only touched, so the run's record stays too.
    folder, state = unpack_to / digest(str(archive.resolve())), digest(stamp(archive.resolve()))
    marker = f".unpacked-{state}"
    if not (folder / marker).exists():
        with atomic(folder) as partial:
            unpack(archive, partial, is_cel_name, MAX_CEL_BYTES)
            (partial / marker).mkdir()
            remove(folder)
    return folder
