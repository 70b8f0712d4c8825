"""Outdated results wait in a folder of their own until the run that replaces them has succeeded."""

import shutil
import time
from contextlib import suppress
from pathlib import Path
from tempfile import mkdtemp

from celweave.files import remove
from celweave.workflow.ledger import Ledger
from celweave.workflow.lock import EARLIER, STATE, earlier_folders


class EarlierResults:
    """The waiting folder mirrors the results folder, with the ledger's entries for its files."""

    def __init__(self, out: Path) -> None:
        self._out = out.absolute()
        self._folder: Path | None = None
        self._moved: list[Path] = []
        self._results: list[str] = []

    def set_aside(self, ledger: Ledger, entries: set[Path]) -> None:
        self._results = ledger.results_of(entries)
        prefix = EARLIER + time.strftime("%Y%m%d-%H%M%S-")
        self._folder = Path(mkdtemp(prefix=prefix, dir=self._out / STATE))
        self._folder.chmod(self._out.stat().st_mode)
        # The entries go last, so that a crash leaves no file unaccounted for.
        for path in [*ledger.outputs_of(entries), *entries]:
            if path.exists():
                name = path.relative_to(ledger.out)
                self._moved.append(name)  # first, since Ctrl-C may come at any point
                _move(self._out / name, self._folder / name)
        ledger.reload()

    def put_back(self) -> None:
        if self._folder:
            for name in reversed(self._moved):
                if not (self._out / name).exists():
                    _move(self._folder / name, self._out / name)
            remove(self._folder)
            self._folder = None

    def discard(self) -> int:
        """Delete what this run and failed ones set aside. Count the results not made again."""
        for folder in earlier_folders(self._out):
            remove(folder)
        for name in self._moved:
            with suppress(OSError):  # unless it holds something else
                (self._out / name).parent.rmdir()
        self._folder = None
        return sum(not (self._out / name).exists() for name in self._results)


def _move(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(source, target)
