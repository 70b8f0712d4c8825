"""The download cache. A file is in it once it and its record exist. Nothing here needs a lock."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from celweave.errors import InputError
from celweave.files import atomic, cache_folder, sha256
from celweave.settings.downloads import DownloadsSettings


def cache_root(downloads: DownloadsSettings) -> Path:
    return Path(downloads.cache or cache_folder() / "downloads").expanduser().absolute()


@contextmanager
def writing_to(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = f"the download cache cannot be written ({error.strerror})"
        raise InputError(folder, cause, "Free some space, or set downloads.cache.") from None


def safe_name(name: str) -> str:
    """A name from a server, made fit for a file in a folder of ours."""
    base = re.split(r"[/\\]", name)[-1]
    return re.sub(
        r"^\.|[\x00-\x1f]", "_", base.encode(errors="replace")[-180:].decode(errors="ignore")
    )


def admit(verified: Path, target: Path, url: str) -> None:
    """Move a verified file into the cache, unless another run has just done so."""
    if record_of(target):
        verified.unlink()
        return
    record = {"url": url, "sha256": sha256(verified), "bytes": verified.stat().st_size}
    save(_record_path(target), record)
    with atomic(target) as partial:
        verified.replace(partial)


def record_of(path: Path) -> dict[str, Any]:
    """Its `url`, `sha256` and `bytes`; nothing if it is not cached, or no longer of that size."""
    record = load(_record_path(path))
    return record if path.is_file() and path.stat().st_size == record.get("bytes") else {}


def load(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes()))
    except OSError, ValueError, TypeError:
        return {}


def save(path: Path, content: Mapping[str, Any]) -> None:
    with atomic(path) as partial:
        partial.write_text(json.dumps(content, indent=1))


def _record_path(path: Path) -> Path:
    return path.parent / "records" / f"{path.name}.json"
