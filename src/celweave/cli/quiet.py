"""Runs Snakemake with one line for each finished job, in place of its dozen."""

import atexit
import io
import logging
import signal
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, redirect_stderr
from pathlib import Path
from typing import Any

from celweave.settings.run import Settings
from celweave.workflow.failures import FULL_DISK, disk_is_full
from celweave.workflow.planner import plan_ahead
from celweave.workflow.workers import WorkerDied, Workers

_CLEAN_UP_SECONDS = 3


def run_quietly(arguments: list[str], out: Path, settings: Settings, cores: int) -> None:
    workers, lines = Workers(out), _JobLines(out)
    lines.install_signal_handlers()
    with ThreadPoolExecutor(1) as pool, ExitStack() as stack:
        stack.callback(workers.stop)
        # A worker checks the inputs while Snakemake loads, and is then warm for the first job.
        checking = pool.submit(workers.call, plan_ahead, settings, cores)

        from snakemake.cli import args_to_api, parse_args
        from snakemake.logging import logger

        from celweave.workflow.executor import NAME, register_executor

        register_executor(workers)
        logger.addFilter(lines)
        with redirect_stderr(io.StringIO()):  # it announces our own profile
            parser, options = parse_args([*arguments, "--executor", NAME, "--quiet", "all"])
        # Local jobs need no rate limit, whose timer would delay the exit by a second.
        options.max_jobs_per_timespan = None
        try:
            problem = checking.result()
        except WorkerDied:
            problem = MemoryError()
        if problem:
            raise problem
        if not args_to_api(options, parser):
            sys.exit(128 + lines.stop_signal if lines.stop_signal else 1)
    if not lines.names:
        print("Nothing to be done: all results are up to date.", file=sys.stderr)


class _JobLines(logging.Filter):
    def __init__(self, out: Path) -> None:
        super().__init__()
        self.names: dict[int, str] = {}
        self.stop_signal = 0  # the number of the last SIGINT or SIGTERM
        self._signal_time = 0.0
        self._out, self._finished, self._failed = out, "", False

    def install_signal_handlers(self) -> None:
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, self._handle_signal)

    def _handle_signal(self, number: int, _frame: Any) -> None:
        # A double press, or `celweave.run` passing on the terminal's, must not break the clean-up.
        if time.time() < self._signal_time + _CLEAN_UP_SECONDS:
            return
        self.stop_signal, self._signal_time = number, time.time()
        print("Interrupted. The same command goes on from here.", file=sys.stderr)
        atexit.register(signal.signal, number, signal.SIG_IGN)  # shutdown restores the default
        sys.exit(128 + number)

    def filter(self, record: logging.LogRecord) -> bool:
        if line := None if self.stop_signal else self._line(record):
            print(line, file=sys.stderr)
        return not self.stop_signal

    def _line(self, record: logging.LogRecord) -> str | None:
        details = vars(record)
        match details.get("event"):
            case "run_info":  # Snakemake's scheduler has just replaced the SIGTERM handler
                self.install_signal_handlers()
            case "job_info":
                words = [details["rule_name"], *details["wildcards"].values()]
                self.names[details["jobid"]] = " ".join(words)
            case "job_finished":
                self._finished = self.names.get(details["job_id"], "")
            case "progress":
                return f"[{details['done']}/{details['total']}] {self._finished}"
            case "job_error":
                self._failed = True
                logs = ", ".join(str(self._out / log) for log in details["log"])
                return f"celweave: {details['rule_name']} failed. Its log: {logs}"
            # A failed job has said why, and Snakemake would add nothing to that.
            case _ if record.levelno >= logging.WARNING and not self._failed:
                return f"celweave: {FULL_DISK}" if disk_is_full(self._out) else str(record.msg)
        return None
