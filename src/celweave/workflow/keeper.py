"""Looks after the results folder while Snakemake works in it.

Snakemake tells loggers of each phase of a run with a typed event, and the keeper acts on those.
`onstart` would not do: it comes after Snakemake has chosen its jobs, and a module has none.
"""

import atexit
import json
import sys
from collections.abc import Callable
from contextlib import ExitStack
from logging import LogRecord
from pathlib import Path
from typing import Any

from snakemake.logging import logger
from snakemake_interface_logger_plugins.common import LogEvent

from celweave.errors import plain_errors
from celweave.formats.wording import counted
from celweave.process import get_stop_signal, record_stop_signals
from celweave.study.plan import Plan
from celweave.workflow.earlier import EarlierResults
from celweave.workflow.failures import explain_silent_failure
from celweave.workflow.ledger import PROVENANCE, Entry, Ledger
from celweave.workflow.lock import earlier_folders, locked
from celweave.workflow.machine import check_gpu_for, check_memory_for
from celweave.workflow.plan_summary import format_plan_summary
from celweave.workflow.planner import Planner


class Keeper:
    def __init__(
        self, workflow: Any, planner: Planner, plan: Plan, is_current: Callable[[Entry], bool]
    ) -> None:
        self._workflow, self._planner, self._plan = workflow, planner, plan
        self._is_current = is_current
        self._out = planner.out.absolute()  # Snakemake leaves its working directory before we close
        self._ledger, self._earlier = Ledger(self._out), EarlierResults(self._out)
        self._lock = ExitStack()
        self._jobs_began = False

    def listen(self) -> None:
        logger.addFilter(self._on_event)
        atexit.register(self._close)

    def _on_event(self, record: LogRecord) -> bool:
        details = vars(record)
        event = details.get("event")
        with plain_errors():
            if event == LogEvent.WORKFLOW_STARTED:
                self._before_graph()
            elif self._workflow.touch:
                self._earlier.put_back()
            elif event == LogEvent.RUN_INFO:
                record_stop_signals()  # Snakemake's scheduler has installed its handler by now
                self._before_jobs()
            elif not self._jobs_began:
                pass
            elif event == LogEvent.JOB_ERROR and not get_stop_signal():
                self._after_failed_job(details["jobid"])
            elif event == LogEvent.PROGRESS and details["done"] == details["total"]:
                self._after_jobs()
        return True

    def _before_graph(self) -> None:
        """Set outdated results aside, so that Snakemake plans to make them again."""
        is_dry = self._workflow.output_settings.dryrun
        if not is_dry:
            self._lock.enter_context(locked(self._out))
        planner = self._planner
        planner.require_usable_folder(self._plan, self._ledger, planner.study, planner.folder)
        for line in format_plan_summary(self._plan):
            print(line, file=sys.stderr)
        outdated = self._ledger.outdated(self._is_sound)
        self._ledger.require_ours(self._ledger.outputs_of(outdated), "delete")
        if is_dry:
            if results := self._ledger.results_of(outdated):
                lines = [f"A run would replace or remove {counted(len(results), 'result')}:"]
                print("\n  ".join([*lines, *results]), file=sys.stderr)
        elif outdated:
            # Provenance goes too: then there is a job to run, whichever stage is the target.
            self._earlier.set_aside(self._ledger, outdated | self._ledger.makers_of(PROVENANCE))
        elif self._ledger.entries:  # there may be no job to run; a first run may yet be refused
            self._planner.keep(self._plan)

    def _is_sound(self, entry: Entry) -> bool:
        # Snakemake looks only at a folder of figures, and would not miss one of them.
        targets = set(map(str, self._workflow.dag_settings.targets)) or {"all"}
        wants_figures = any(name.endswith(("all", "report", "report.html")) for name in targets)
        return self._is_current(entry) and not (wants_figures and self._ledger.lacks_part(entry))

    def _before_jobs(self) -> None:
        """The targets are good. Refuse the jobs that would harm a file, or that cannot run."""
        graph, ledger = self._workflow.dag, self._ledger
        ours = [job for job in graph.jobs if self._is_ours(job)]
        if not ours and not any(graph.checkpoint_jobs):  # a user's workflow, on other business
            self._earlier.put_back()
            if not (self._workflow.dryrun or self._planner.has_saved_plan()):
                self._planner.keep(self._plan)  # its cluster jobs load the Snakefile too
            return
        planned = [Path(str(file)) for job in ours for file in job.output]
        # Snakemake would take any file of the right name for a finished result.
        ledger.require_ours([path for path in planned if not ledger.lists(path)], "replace")
        jobs = [job for job in ours if graph.needrun(job)]
        outputs = {Path(str(file)) for job in jobs for file in job.output}
        inputs = {Path(str(file)) for job in jobs for file in job.input}
        ledger.require_ours(sorted(outputs), "replace")
        ledger.require_ours(filter(ledger.lists, sorted(inputs - outputs)), "build on")
        if self._workflow.dryrun:
            return
        if self._workflow.local_exec:
            self._check_machine(jobs)
        ledger.clear_partials({path.parent for path in outputs})
        self._planner.keep(self._plan)
        self._jobs_began = True

    def _check_machine(self, jobs: list[Any]) -> None:
        # In a module, rules have a prefix.
        if any(job.rule.name.endswith("network_modules") for job in jobs):
            check_memory_for(self._plan)
        # With conda, the GPU's library is in the jobs' environment and not in ours.
        uses_conda = self._workflow.deployment_settings.deployment_method
        if not uses_conda and any(job.rule.name.endswith("correlate") for job in jobs):
            check_gpu_for(self._plan)

    def _is_ours(self, job: Any) -> bool:
        order = job.params.get("step")
        # A workflow may hold celweave twice, as modules with different folders.
        return str(order).startswith(json.dumps({"out": str(self._planner.out)}).removesuffix("}"))

    def _after_failed_job(self, number: int) -> None:
        for job in self._workflow.dag.jobs:
            if job.jobid == number and self._is_ours(job):
                explain_silent_failure(job.rule.name, Path(job.log[0]), job.resources.get("mem_mb"))

    def _after_jobs(self) -> None:
        if self._workflow.remote_execution_settings.immediate_submit:
            return  # Snakemake counts a job as done once it is queued, and it may yet fail
        if gone := self._earlier.discard():
            print(f"Removed {counted(gone, 'result')} that the changes outdated.", file=sys.stderr)
        self._planner.prune(self._plan)

    def _close(self) -> None:
        with self._lock:
            if not self._jobs_began:
                self._earlier.put_back()
                return
            for folder in earlier_folders(self._out):
                if Ledger(folder).holds_results():
                    print(f"Earlier results are in {folder} until a run succeeds.", file=sys.stderr)
