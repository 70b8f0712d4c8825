"""One run at a time in a results folder. A symbolic link, since NFS and Lustre may lack locks."""

import json
import os
import shlex
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from celweave.errors import InputError

STATE = ".celweave"
EARLIER = "earlier-"  # starts the name of a folder in STATE where outdated results wait


def earlier_folders(out: Path) -> list[Path]:
    return sorted((out / STATE).glob(f"{EARLIER}*"))


def holder(out: Path) -> str | None:
    """Who holds the lock, as a text that differs from run to run."""
    with suppress(FileNotFoundError):
        # A link is made and filled in one step, so a crash or a full disk never leaves half of it.
        return str((out / STATE / "lock").readlink())
    return None


@contextmanager
def locked(out: Path) -> Iterator[None]:
    lock = out / STATE / "lock"
    lock.parent.mkdir(parents=True, exist_ok=True)
    other = holder(out)
    if other and _has_died(other):
        _clear(lock, other)
    me = _identity(os.getpid())
    try:
        lock.symlink_to(str(me))
    except FileExistsError:
        host, pid, _ = json.loads(holder(out) or '["this machine", "?", 0]')
        raise InputError(
            out.resolve(),
            f"is in use by another run (process {pid} on {host})",
            f"Wait for it. If it has died, run: rm {shlex.quote(str(lock.absolute()))}",
        ) from None
    try:
        yield
    finally:
        if holder(out) == me:
            lock.unlink()


def _clear(lock: Path, dead: str) -> None:
    """Of two runs that find the same dead holder, only one can move its lock aside."""
    aside = lock.with_name(f"lock-{os.getpid()}")
    with suppress(FileNotFoundError, FileExistsError):
        lock.rename(aside)
        moved = str(aside.readlink())
        aside.unlink()
        if moved != dead:  # the other run was quicker, and this lock is alive
            lock.symlink_to(moved)


def _has_died(other: str) -> bool:
    host, pid, _ = json.loads(other)
    return host == socket.gethostname() and _identity(pid) is None


def _identity(pid: int) -> str | None:
    import psutil

    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(pid)
        if process.status() != psutil.STATUS_ZOMBIE:
            return json.dumps([socket.gethostname(), pid, process.create_time()])
    return None
