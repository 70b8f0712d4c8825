"""Settings for a process that is celweave's own: a command or a job, never a user's Python."""

import atexit
import gc
import io
import os
import signal
import sys
import threading
from collections.abc import Callable
from functools import partial
from types import FrameType

_received_signals: list[int] = []


def exit_on_signals() -> None:
    """End without a traceback when interrupted, after `finally` blocks have cleaned up."""
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda number, frame: sys.exit(128 + number))


def record_stop_signals() -> None:
    """Wrap the current handlers of SIGINT and SIGTERM, so that `get_stop_signal` reports them."""
    if threading.current_thread() is not threading.main_thread():
        return
    for number in (signal.SIGINT, signal.SIGTERM):
        if callable(handler := signal.getsignal(number)):
            signal.signal(number, partial(_record_signal, handler))


def get_stop_signal() -> int:
    """The number of the last recorded signal, or 0."""
    return _received_signals[-1] if _received_signals else 0


def _record_signal(handler: Callable[..., object], number: int, frame: FrameType | None) -> None:
    _received_signals.append(number)
    handler(number, frame)


def tune_process() -> None:
    """Call this before NumPy is imported."""
    # Steps spread fixed tiles over their own threads, so that results never depend on cores.
    for library in ("OPENBLAS", "OMP", "MKL"):
        os.environ[f"{library}_NUM_THREADS"] = "1"
    # Collecting while libraries load, and again at exit, took a fifth of a short job's time.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a label may be outside the locale's encoding
        sys.stdout.reconfigure(errors="backslashreplace")
