"""Processes that run one job after another, so that libraries and kernels are loaded once.

Starting Python and importing NumPy, numba and matplotlib takes longer than most jobs of a small
study. Run as a module, this file is the worker.
"""

import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from celweave.process import exit_on_signals, tune_process

# An idle worker's memory is not in Snakemake's books, so few and only small ones are kept.
MOST_IDLE = 4
MOST_IDLE_BYTES = 600_000_000  # the libraries and kernels alone take 300 MB


class WorkerDied(Exception):
    pass


class Workers:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._started: list[subprocess.Popen[bytes]] = []
        self._idle: list[subprocess.Popen[bytes]] = []
        self._stopped = False

    def call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """Run a function in the worker that was used last, or in a new one. Threads may share."""
        try:
            worker = self._idle.pop()
        except IndexError:
            worker = self._start()
        assert worker.stdin and worker.stdout
        try:
            worker.stdin.write(pickle.dumps((function, arguments)))
            worker.stdin.flush()
            result = pickle.load(worker.stdout)
            is_small = psutil.Process(worker.pid).memory_info().rss <= MOST_IDLE_BYTES
        except BrokenPipeError, EOFError, psutil.NoSuchProcess:
            raise WorkerDied from None
        if is_small and len(self._idle) < MOST_IDLE:
            self._idle.append(worker)
        else:
            worker.communicate()
        return result

    def stop(self) -> None:
        self._stopped = True
        for worker in self._started:
            worker.terminate()
        for worker in self._started:
            worker.wait()

    def _start(self) -> subprocess.Popen[bytes]:
        if self._stopped:
            raise WorkerDied
        # The worker inherits this mask. Ctrl-C would make it print a traceback; we stop it instead.
        before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            command = [sys.executable, "-P", "-m", __name__]
            worker = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=self._folder
            )
            self._started.append(worker)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, before)
        return worker


def _serve() -> None:
    tune_process()
    exit_on_signals()
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # stray output must not pass for a reply
    with suppress(EOFError, BrokenPipeError, SystemExit):
        while True:
            function, arguments = pickle.load(sys.stdin.buffer)
            replies.write(pickle.dumps(function(*arguments)))
            replies.flush()
    os._exit(0)  # every job has cleaned up after itself, and unloading the libraries is slow


if __name__ == "__main__":
    _serve()
