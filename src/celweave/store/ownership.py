"""Keeps a run, an export or `celweave rma` from writing over files that are not its own."""

import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from celweave.errors import InputError
from celweave.store.manifest import read_manifest
from celweave.store.snapshot import MANIFEST

_SAVED_NETWORK = "network/saved.json"  # earlier releases saved it without a manifest
_EXPORT_DIRECTORIES = ("expression", "network", "conditions")  # hold matrices and graph files


def check_no_saved_result(output_directory: Path) -> None:
    """A run's files would be loaded together with those that `save` wrote, as one study."""
    if any((output_directory / name).exists() for name in (MANIFEST, _SAVED_NETWORK)):
        raise InputError(
            output_directory.resolve(),
            "holds a saved result, which a run would mix with its own",
            "Choose another directory with --out, or delete the saved result.",
        )


def is_stream(path: Path) -> bool:
    """Whether `path` is a standard stream, a device or a pipe, which is never replaced."""
    is_descriptor = str(path).startswith(("/dev/std", "/dev/fd/"))
    return is_descriptor or (path.exists() and not (path.is_file() or path.is_dir()))


def check_replaceable(path: Path, format_name: str, has_format: Callable[[Path], bool]) -> None:
    """Allow a new file, a stream, or a file outside any result that is empty or `has_format`."""
    if is_stream(path) or not path.exists():
        return
    if path.is_dir():
        raise InputError(path, "is a directory", "Give the name of a file.")
    # A result may be a symlink, or be reached through one.
    for file in (path.parent.resolve() / path.name, path.resolve()):
        for directory in file.parents:
            if _is_result_file(directory, file.relative_to(directory)):
                cause = f"is part of the results in {directory}, and would be overwritten"
                raise InputError(path, cause, "Give another file name.")
    if path.stat().st_size and not has_format(path):
        cause = f"exists and is not {format_name}"
        raise InputError(path, cause, "Give another file name, or delete the file first.")


def _is_result_file(directory: Path, name: Path) -> bool:
    """Whether a run or `save` wrote `name` in `directory`."""
    if (directory / MANIFEST).exists():
        return str(name) in read_manifest(directory / MANIFEST)
    if entries := list(directory.glob(".celweave/ledger/*.json")):
        return any(str(name) in _read_entry_files(entry) for entry in entries)
    # Without a list of files, as in a copy that omits hidden files, the subdirectory decides.
    has_results = any((directory / n).exists() for n in ("provenance.json", _SAVED_NETWORK))
    return has_results and name.parts[0] in _EXPORT_DIRECTORIES


def _read_entry_files(entry: Path) -> list[str]:
    with suppress(OSError, ValueError, LookupError, TypeError):
        return list(json.loads(entry.read_bytes())["files"])
    return []
