"""What a rule asks of the cluster, from what its job is expected to need."""

from collections.abc import Callable
from math import ceil

MAX_THREADS = 16
_SECONDS_PER_THREAD = 2


def memory(megabytes: float) -> Callable[..., int]:
    """The request for a job whose expected peak is `megabytes`. It doubles on each retry."""
    return lambda wildcards, attempt: ceil(megabytes * 2 ** (attempt - 1))


def runtime(seconds: float) -> Callable[..., int]:
    """The request, in minutes, for a job that is expected to take `seconds`.

    It allows for slow nodes and a first run's compiling, and doubles on each retry.
    """
    return lambda wildcards, attempt: ceil((10 + seconds / 20) * 2 ** (attempt - 1))


def threads_for(cpu_seconds: float) -> int:
    """Short jobs are mostly start-up: on one thread each, they run side by side."""
    return min(MAX_THREADS, max(1, ceil(cpu_seconds / _SECONDS_PER_THREAD)))
