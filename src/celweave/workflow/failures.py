"""Plain words for the failures that are the machine's doing."""

import shutil
import sys
from contextlib import suppress
from pathlib import Path

from celweave.errors import CHECK_DISK
from celweave.files import nearest_existing

FULL_DISK = "No space left on the disk of the results folder. Free some, then run the same command."
LESS_MEMORY = "Give it more memory, use fewer --cores, or lower blocks.values or network.genes."
FAILED = "celweave: "  # starts the line in which a job says why it failed
_NEARLY_NO_BYTES = 1_000_000


def disk_is_full(folder: Path) -> bool:
    """Libraries report a full disk in many ways, so ask the disk."""
    return shutil.disk_usage(nearest_existing(folder)).free < _NEARLY_NO_BYTES


def explain(error: BaseException, folder: Path) -> str:
    if isinstance(error, MemoryError):
        return f"it ran out of memory. {LESS_MEMORY}"
    if disk_is_full(folder):
        return FULL_DISK
    if isinstance(error, OSError):
        return f"{error}. {CHECK_DISK}"
    return f"{type(error).__name__}: {error}. This is a fault in celweave; the log has the details."


def explain_silent_failure(rule: str, log: Path, megabytes: int | None) -> None:
    """A job that was killed, or that could not write its log, has said nothing itself."""
    with suppress(OSError):
        if any(line.startswith(FAILED) for line in log.read_text("utf-8").splitlines()):
            return
    killed = (
        "its job was killed, most likely for lack of memory or, on a cluster, of time. "
        f"It was expected to need {megabytes} MB. {LESS_MEMORY}"
    )
    print(f"{FAILED}{rule}: {FULL_DISK if disk_is_full(log) else killed}", file=sys.stderr)
