"""Files that travel inside the report, so that a mailed copy can still give them."""

import gzip
from base64 import b64encode
from collections.abc import Iterable
from pathlib import Path
from typing import Any

LARGEST_FILE, MOST_PACKED = 1_000_000, 2_500_000  # bytes


def packed(content: bytes) -> str:
    """Gzipped and in base64, as `unpack` in templates/dom.js expects."""
    return b64encode(gzip.compress(content, compresslevel=4, mtime=0)).decode()


def attach(folder: Path, pages: Iterable[dict[str, Any]]) -> dict[str, str]:
    """The figures' PDFs and the tables that the pages name, the smallest first, while they fit."""
    items = [item for page in pages for item in page["items"]]
    paths = {item["path"] for item in items if "path" in item}
    paths |= {f"{item['stem']}.pdf" for item in items if "stem" in item}
    sizes = {path: (folder / path).stat().st_size for path in paths if (folder / path).is_file()}
    attached, room = {}, MOST_PACKED
    for path in sorted(sizes, key=lambda path: (sizes[path], path)):
        if sizes[path] > LARGEST_FILE:
            break
        content = packed((folder / path).read_bytes())
        room -= len(content)
        if room < 0:
            break
        attached[path] = content
    return attached
