"""Writes a result to a directory without overwriting a user's file or another result."""

from collections.abc import Callable, Collection
from pathlib import Path

from celweave.errors import InputError
from celweave.files import nearest_existing
from celweave.store.expression import read_expression
from celweave.store.manifest import list_files, read_manifest, replace_files
from celweave.store.similarity import has_correlated_values
from celweave.store.snapshot import MANIFEST

_REMEDY = "Save to a new or empty directory."
_REPLACE_REMEDY = "Save to another directory, or pass replace=True."


def save_directory(
    directory: Path,
    write_files: Callable[[Path], None],
    names: Collection[str],
    declared_patterns: Collection[str],
    expression_name: str | None,
    replace: bool,
) -> None:
    """Stage the files with `write_files`, then move them into `directory`.

    `names` are their relative paths. `expression_name` is the one that identifies the study.
    `declared_patterns` match every file that a result of this type can have.
    """
    _check_directory(directory)
    known = {*read_manifest(directory / MANIFEST), *names}
    if unknown := [name for name in list_files(directory) if name not in known]:
        raise InputError(directory, f"holds {unknown[0]}, which is no part of this result", _REMEDY)

    def check_outdated(staging_directory: Path, outdated: list[str]) -> None:
        _check_same_study(directory, staging_directory, expression_name)
        for name in outdated:
            if not any(map(Path(name).full_match, declared_patterns)):
                cause = f"holds a larger saved result, whose {name} would be deleted"
                raise InputError(directory, cause, _REPLACE_REMEDY)

    replace_files(directory / MANIFEST, write_files, None if replace else check_outdated)


def _check_directory(directory: Path) -> None:
    if not (ancestor := nearest_existing(directory)).is_dir():
        raise InputError(ancestor, "is a file, and a result is saved as a directory", _REMEDY)
    if (directory / ".celweave").exists():
        raise InputError(directory, "holds the results of a run", _REMEDY)


def _check_same_study(directory: Path, staging_directory: Path, name: str | None) -> None:
    if not (name and (directory / name).exists()):
        cause = "holds a different saved result, which may be of another study"
    elif has_correlated_values(
        *(read_expression(d / name) for d in (directory, staging_directory))
    ):
        return
    else:
        cause = "holds the saved result of another study"
    raise InputError(directory, cause, _REPLACE_REMEDY)
