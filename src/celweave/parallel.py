"""Threads and progress. Kernels release the GIL, so a thread pool is all that they need."""

import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sized
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any


def available_cores() -> int:
    """The cores that this process may use, which a cluster limits."""
    return os.process_cpu_count() or 1


def spans(length: int, size: int) -> list[slice]:
    """Consecutive slices of at most `size` that cover `length` items."""
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]


@cache
def get_progress_bar_class() -> Any:
    """tqdm with a thread lock. Its default adds a semaphore, which leaks on `os._exit`."""
    from tqdm.std import TqdmDefaultWriteLock, tqdm

    class ProgressBar(tqdm):
        pass

    ProgressBar.set_lock(TqdmDefaultWriteLock.th_lock)
    return ProgressBar


def create_progress_bar(items: Iterable[Any] | None, label: str, **options: Any) -> Any:
    """A bar that appears after 2 s on a terminal, and is written every 30 s to a log."""
    interval = 0.2 if sys.stderr.isatty() else 30
    timing = {"delay": max(interval, 2), "mininterval": interval, "maxinterval": 5 * interval}
    return get_progress_bar_class()(items, label, leave=False, **timing, **options)


def progress[Item](items: Iterable[Item], label: str, total: int | None = None) -> Iterable[Item]:
    return create_progress_bar(items, label, total=total)


def imap[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item], threads: int, label: str = ""
) -> Iterator[Result]:
    """Yield `function(item)` in order. Few results wait at once, so memory stays bounded."""
    results = map(function, items) if threads <= 1 else _map_in_threads(function, items, threads)
    if not label:
        return results
    return iter(progress(results, label, len(items) if isinstance(items, Sized) else None))


def each[Item](
    function: Callable[[Item], object], items: Iterable[Item], threads: int, label: str = ""
) -> None:
    """Call `function` on every item, for its effect."""
    deque(imap(function, items, threads, label), maxlen=0)


def _map_in_threads[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item], threads: int
) -> Iterator[Result]:
    # Closing the iterator of `map` cancels its pending futures.
    with ThreadPoolExecutor(threads) as pool:
        yield from pool.map(function, items, buffersize=2 * threads)
