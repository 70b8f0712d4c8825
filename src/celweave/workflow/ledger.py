"""What each finished job read and wrote, and with which settings.

Snakemake knows only the jobs of the current targets. The ledger also knows the results of earlier
settings, so that they can be removed, and which files are the user's, so that they never are.
"""

import hashlib
import json
import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from celweave.errors import InputError, Problems
from celweave.files import PARTIAL, atomic, digest, remove, sha256
from celweave.workflow.lock import STATE, earlier_folders

PROVENANCE = "provenance.json"
_MOST_NAMED = 5
_UNLISTED = "is not celweave's, or the record of it is lost"
_DESKTOP_LITTER = {".DS_Store", "Thumbs.db", ".snakemake_timestamp"}


@dataclass(frozen=True)
class Entry:
    step: str
    wildcards: dict[str, str]
    digest: str  # of the job's settings and code
    inputs: list[str]
    outputs: list[str]
    files: dict[str, str]  # each file written, with its checksum


class Ledger:
    """Its paths are relative to the results folder, which may therefore be moved."""

    def __init__(self, out: Path) -> None:
        self.out = out
        self.folder = out / STATE / "ledger"

    def record(
        self,
        job: Mapping[str, Any],
        wildcards: dict[str, str],
        inputs: Iterable[Path],
        written: Mapping[Path, Path],
    ) -> None:
        """Claim outputs while they still lie at the temporary paths that `written` gives."""
        files = {
            self._name(final / file.relative_to(partial)): _checksum(file)
            for final, partial in written.items()
            for file in _files_in(partial)
        }
        outputs = [self._name(path) for path in written]
        names = [self._name(path) for path in inputs]
        entry = Entry(job["step"], wildcards, digest(job), names, outputs, files)
        with atomic(self.folder / f"{digest(outputs)}.json") as partial:
            partial.write_text(json.dumps(asdict(entry)))

    @cached_property
    def entries(self) -> dict[Path, Entry]:
        entries = {}
        for path in self.folder.glob("[0-9a-f]*.json"):
            with suppress(ValueError, TypeError):  # damaged: its files then count as the user's
                entries[path] = Entry(**json.loads(path.read_bytes()))
        return entries

    def reload(self) -> None:
        for cached in ("entries", "_checksums"):
            vars(self).pop(cached, None)

    def outdated(self, is_current: Callable[[Entry], bool]) -> set[Path]:
        """The entries of the jobs that are not current, and of all that was made from them."""
        readers = defaultdict(set)
        for path, entry in self.entries.items():
            for name in entry.inputs:
                readers[name].add(path)
        waiting = [path for path, entry in self.entries.items() if not is_current(entry)]
        found = set(waiting)
        while waiting:
            for name in self.entries[waiting.pop()].outputs:
                waiting.extend(readers[name] - found)
                found |= readers[name]
        return found

    def makers_of(self, name: str) -> set[Path]:
        return {path for path, entry in self.entries.items() if name in entry.outputs}

    def outputs_of(self, entries: Iterable[Path]) -> list[Path]:
        return sorted({self.out / name for path in entries for name in self.entries[path].outputs})

    def results_of(self, entries: Iterable[Path]) -> list[str]:
        """The names of those outputs that exist, and are not intermediates."""
        names = (self._name(path) for path in self.outputs_of(entries) if path.exists())
        return [name for name in names if not name.startswith("work/")]

    def holds_results(self) -> bool:
        """Those that a failed run left set aside count too: the next success deletes them."""
        waiting = (Ledger(folder).holds_results() for folder in earlier_folders(self.out))
        return bool(set(self.results_of(self.entries)) - {PROVENANCE}) or any(waiting)

    def lacks_part(self, entry: Entry) -> bool:
        """Whether a file is missing from a folder that the job wrote, such as one figure."""
        inside = (name for name in entry.files if name not in entry.outputs)
        return not all((self.out / name).exists() for name in inside)

    def lists(self, path: Path) -> bool:
        return self._name(path) in self._checksums

    def require_ours(self, paths: Iterable[Path], verb: str) -> None:
        """Refuse to go on if any of these holds something that celweave did not write."""
        problems = Problems()
        for file in (file for path in paths for file in _files_in(path)):
            listed = self.lists(file)
            if listed and _is_unchanged(file, self._checksums[self._name(file)]):
                continue
            if file.name not in _DESKTOP_LITTER:
                cause = "was edited after celweave wrote it" if listed else _UNLISTED
                remedy = "Move or delete it, or choose another results folder."
                problems.add(
                    InputError(file.resolve(), f"{cause}, and this run would {verb} it", remedy)
                )
        if len(problems.errors) > _MOST_NAMED and not self.entries:
            cause = f"holds results, but not the list of them that celweave keeps in {STATE}/"
            remedy = "Restore that hidden folder, or choose another results folder."
            raise InputError(self.out.resolve(), cause, remedy)
        problems.raise_any()

    def require_others(self, inputs: Iterable[Path]) -> None:
        """A run whose input is one of the folder's results would outdate and delete it."""
        # Any part of either path may be a link.
        ours = {(self.out / name).resolve() for name in self._checksums}
        ours |= {folder.resolve() for folder in earlier_folders(self.out)}
        for path in inputs:
            if ours & {path.resolve(), *path.resolve().parents}:
                cause = "is a result in the folder that this run would write to"
                raise InputError(path, cause, "Choose another results folder with --out.")

    @cached_property
    def _checksums(self) -> dict[str, set[str]]:
        known = defaultdict(set)
        for entry in self.entries.values():
            for name, checksum in entry.files.items():
                known[name].add(checksum)
            known.update({name: set() for name in entry.outputs if name not in known})  # folders
        return dict(known)

    def clear_partials(self, folders: Iterable[Path]) -> None:
        """Remove what killed jobs left half written."""
        for folder in {self.folder, self.folder.parent, *folders}:
            for partial in folder.glob(f"{PARTIAL}{'[0-9a-f]' * 8}-*"):
                with suppress(OSError):  # a job of a killed run may be clearing it too
                    remove(partial)

    def _name(self, path: Path) -> str:
        return os.path.relpath(path, self.out)


def _files_in(path: Path) -> list[Path]:
    return [file for file in (path.rglob("*") if path.is_dir() else [path]) if file.is_file()]


def _checksum(file: Path) -> str:
    if file.suffix != ".h5":
        return sha256(file)
    from xxhash import xxh3_128  # HDF5 files run to gigabytes, for which SHA-256 is too slow

    with file.open("rb") as stream:
        return hashlib.file_digest(stream, xxh3_128).hexdigest()


def _is_unchanged(file: Path, checksums: set[str]) -> bool:
    # Release 0.1 recorded only the size of an HDF5 file.
    return str(file.stat().st_size) in checksums or _checksum(file) in checksums
