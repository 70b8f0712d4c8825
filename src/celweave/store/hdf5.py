"""What all of celweave's HDF5 files share: a kind, a version, and names kept as datasets."""

import io
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from celweave.errors import InputError

FORMAT_VERSION = 1


class _Disk(io.FileIO):
    """Keeps a failed write from HDF5, which would ignore some and crash on others."""

    error: OSError | None = None

    def write(self, data: Any) -> int:
        rest = memoryview(data).cast("B")
        try:
            while rest and not self.error:
                rest = rest[super().write(rest) :]
        except OSError as error:
            self.error = error
        return len(data)


@contextmanager
def create(path: Path, kind: str) -> Iterator[h5py.File]:
    """A new file. Its kind and version go in last, so an unfinished one is never accepted."""
    with _Disk(path, "w+") as disk:
        try:
            with h5py.File(disk, "w") as file:
                yield file
                file.flush()
                file.attrs["format"] = f"celweave-{kind}"
                file.attrs["format_version"] = FORMAT_VERSION
        finally:
            if disk.error:
                raise disk.error


def open_checked(path: Path, kind: str) -> h5py.File:
    """Open for reading, if this is a whole file of that kind in a version that we know."""
    remedy = "Delete it and run again."
    try:
        file = open_read_only(path)
    except OSError as error:
        if error.errno:
            cause = f"cannot be opened ({os.strerror(error.errno)})"
            raise InputError(path, cause, "Check the path and its permissions.") from error
        raise InputError(path, f"cannot be read as HDF5 ({error})", remedy) from error
    found, version = file.attrs.get("format"), file.attrs.get("format_version")
    if found == f"celweave-{kind}" and version == FORMAT_VERSION:
        return file
    file.close()
    if found != f"celweave-{kind}":
        raise InputError(path, f"is not a finished celweave {kind} file", remedy)
    cause = f"has format version {version}, and this release reads version {FORMAT_VERSION}"
    raise InputError(path, cause, "Upgrade celweave.")


def open_read_only(path: Path) -> h5py.File:
    """Open `path` without a file lock, which NFS and Lustre may not support.

    HDF5 rejects a second handle in one process unless its `locking` equals the first's, so a file
    that the user holds open needs one of the other two values.
    """
    for locking in (False, "best-effort"):
        try:
            return h5py.File(path, "r", locking=locking)
        except OSError as error:
            if "file locking" not in str(error):
                raise
    return h5py.File(path, "r", locking=True)


def write_names(group: h5py.Group, name: str, names: Sequence[str]) -> None:
    group.create_dataset(name, data=np.array(names, dtype=object), dtype=h5py.string_dtype())


def read_names(group: h5py.Group, name: str) -> list[str]:
    return [text.decode() for text in group[name][:]]
