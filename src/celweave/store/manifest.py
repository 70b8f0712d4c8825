"""Replaces a set of files, of which a manifest in their directory lists the checksums.

Only a file that matches the manifest is ever replaced or deleted.
"""

import json
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from celweave.errors import InputError
from celweave.files import PARTIAL, atomic, sha256


def replace_files(
    manifest_path: Path,
    write_files: Callable[[Path], None],
    check_outdated: Callable[[Path, list[str]], None] | None = None,
) -> None:
    """Stage files with `write_files`, then replace those that `manifest_path` lists with them.

    `check_outdated` may raise to prevent that. It gets the staging directory, and the relative
    paths of the files that would be replaced or deleted, if there are any.
    """
    directory = manifest_path.parent
    manifest = read_manifest(manifest_path)
    directory.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=PARTIAL, dir=directory) as temporary:
        staging_directory = Path(temporary)
        write_files(staging_directory)
        checksums = {n: sha256(staging_directory / n) for n in list_files(staging_directory)}
        existing = [name for name in sorted({*manifest, *checksums}) if (directory / name).exists()]
        previous = {name: sha256(directory / name) for name in existing}
        outdated = [name for name in previous if previous[name] != checksums.get(name)]
        for name in outdated:
            if previous[name] not in manifest.get(name, ()):
                cause = "was edited after" if name in manifest else "has no record that"
                cause += " celweave saved it, and would be replaced"
                remedy = "Move or delete it, or choose another directory."
                raise InputError(directory / name, cause, remedy)
        if outdated and check_outdated:
            check_outdated(staging_directory, outdated)

        # After a crash at any point, the manifest lists every file, and all are of one result.
        final = {name: [checksum] for name, checksum in checksums.items()}
        pending = {name: [*final.get(name, ()), previous[name]] for name in outdated}
        _write_manifest(manifest_path, final | pending)
        for name in outdated:
            (directory / name).unlink()
        for name in checksums:
            if not (directory / name).exists():
                (directory / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.move(staging_directory / name, directory / name)
        _write_manifest(manifest_path, final)
    for parent in sorted({p for name in outdated for p in Path(name).parents[:-1]}, reverse=True):
        with suppress(OSError):  # not empty
            (directory / parent).rmdir()


def list_files(directory: Path) -> list[str]:
    """The relative paths of the files, including those behind symlinks, that are not hidden."""
    paths = (path for path in directory.rglob("*", recurse_symlinks=True) if path.is_file())
    names = (path.relative_to(directory) for path in paths)
    return sorted(str(name) for name in names if not any(p.startswith(".") for p in name.parts))


def read_manifest(path: Path) -> dict[str, list[str]]:
    """The valid checksums by relative path. Entries outside the directory are ignored."""
    with suppress(FileNotFoundError, ValueError, TypeError):  # then every file is the user's
        entries = dict(json.loads(path.read_bytes()))
        return {n: v for n, v in entries.items() if not {"/", ".."} & set(Path(n).parts)}
    return {}


def _write_manifest(path: Path, checksums: dict[str, list[str]]) -> None:
    if checksums != read_manifest(path):  # a new mtime would invalidate loaded results
        with atomic(path) as partial:
            partial.write_text(json.dumps(checksums, indent=1, sort_keys=True))
