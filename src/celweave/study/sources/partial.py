"""A download in progress, which a later run can take over.

Each has a name of its own, so runs that share a cache never write to one file. Taking one over is
a rename, which only one run can win, on NFS and Lustre too.
"""

import glob
import os
import time
from contextlib import suppress
from pathlib import Path
from secrets import token_hex

_ABANDONED_SECONDS = 900  # untouched for this long, its run was killed


class Partial:
    def __init__(self, target: Path) -> None:
        self._folder, self._name = target.parent / "partial", target.name
        self._folder.mkdir(parents=True, exist_ok=True)
        self._choose_path("none")
        for path in self._folder.glob(f"{glob.escape(self._name)}.*.part"):
            with suppress(OSError):
                if path.stat().st_mtime < time.time() - _ABANDONED_SECONDS:
                    os.utime(path)
                    self._choose_path(path.name.split(".")[-3])
                    path.rename(self.path)
                    return

    def restart(self, version: str = "none") -> None:
        """Begin again. `version` tells the server's file from a later one of the same name."""
        self.path.unlink(missing_ok=True)
        self._choose_path(version)

    def _choose_path(self, version: str) -> None:
        self.version = version
        self.path: Path = self._folder / f"{self._name}.{version}.{token_hex(4)}.part"

    @property
    def size(self) -> int:
        return self.path.stat().st_size if self.path.exists() else 0

    def release(self) -> None:
        """Leave what there is for the next run."""
        with suppress(FileNotFoundError):
            os.utime(self.path, (0, 0))
