"""Detects that a results directory was rewritten after it was loaded."""

from contextlib import suppress
from pathlib import Path

from celweave.errors import InputError

MANIFEST = ".celweave-saved.json"  # written by `Result.save`
# The first of these that exists identifies the directory's run. A run removes provenance.json with
# any outdated result, and writes it again unless a user's workflow does not request it.
_MARKER_FILES = ("provenance.json", MANIFEST, ".celweave/plan.json")


class Snapshot:
    """Identifies the run, or the call of `save`, whose results a directory held when loaded."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self.refresh()

    def refresh(self) -> None:
        self._version = self._read_version()

    def check_unchanged(self) -> None:
        if self._read_version() != self._version:
            raise make_outdated_error(self.directory)

    def _read_version(self) -> tuple[str, int, int] | None:
        for name in _MARKER_FILES:
            with suppress(FileNotFoundError):
                return name, *get_file_version(self.directory / name)
        return None


def get_file_version(path: Path) -> tuple[int, int]:
    """The size and mtime, which both survive a backup and restore by a refused run."""
    status = path.stat()
    return status.st_size, status.st_mtime_ns


def make_outdated_error(path: Path) -> InputError:
    return InputError(
        path,
        "has changed since this result was loaded, so reading it would mix two runs",
        "Call celweave.load again. To keep two runs, give each its own output directory.",
    )
