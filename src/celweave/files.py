"""Writing a file whole or not at all, checksums, and the cache folder."""

import hashlib
import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from secrets import token_hex

from celweave.errors import InputError

PARTIAL = ".partial-"


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a temporary path, for a file or a folder, that becomes `path` once it is on disk."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{PARTIAL}{token_hex(4)}-{path.name}")
    try:
        yield partial
        for written in partial.rglob("*") if partial.is_dir() else [partial]:
            descriptor = os.open(written, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)
        partial.replace(path)
    finally:
        remove(partial)


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def with_home(name: str | os.PathLike[str]) -> Path:
    """Expand `~`. As in a shell, `~results` stays if there is no such user: `Path` would raise."""
    return Path(os.path.expanduser(name))  # noqa: PTH111


def nearest_existing(path: Path) -> Path:
    """The path itself, or the first folder above it that exists and may be looked at."""
    return next(filter(os.path.exists, (path, *path.absolute().parents)))


def can_write(folder: Path) -> bool:
    """Whether files can be made in `folder`, which need not exist yet."""
    nearest = nearest_existing(folder)
    return nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)


def require_writable(folder: Path) -> None:
    if not can_write(folder):
        cause = "is not a folder in which you may write"
        raise InputError(folder, cause, "Give another as --out, or change its permissions.")


def sha256(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def digest(content: object) -> str:
    """A short name for anything that JSON can hold."""
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:20]


def stamp(path: Path) -> str:
    """Changes whenever the file does, even if a tool restores its size and date."""
    status = path.stat()
    return f"{path.absolute()}:{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


def cache_folder() -> Path:
    """Where downloads and compiled kernels are kept, for all of a user's runs."""
    from platformdirs import user_cache_path

    return Path(os.environ.get("CELWEAVE_CACHE") or user_cache_path("celweave"))
