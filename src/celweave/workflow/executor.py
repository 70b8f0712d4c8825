"""A Snakemake executor plugin that gives local jobs to warm workers. `celweave run` uses it."""

from threading import Thread
from types import ModuleType
from typing import Any

from snakemake_interface_executor_plugins.executors.base import SubmittedJobInfo
from snakemake_interface_executor_plugins.executors.real import RealExecutor
from snakemake_interface_executor_plugins.registry import ExecutorPluginRegistry
from snakemake_interface_executor_plugins.settings import CommonSettings, ExecMode

from celweave.workflow.job import run_order
from celweave.workflow.order import Order
from celweave.workflow.workers import WorkerDied, Workers

NAME = "celweave"


def register_executor(workers: Workers) -> None:
    plugin = ModuleType(NAME)
    vars(plugin).update(
        Executor=type("Executor", (_Executor,), {"workers": workers}),
        common_settings=CommonSettings(
            non_local_exec=False, implies_no_shared_fs=False, job_deploy_sources=False
        ),
    )
    ExecutorPluginRegistry().register_plugin(NAME, plugin)


class _Executor(RealExecutor):
    workers: Workers

    def run_jobs(self, jobs: list[Any]) -> None:
        # The first job gets the warmest worker, so the largest goes first.
        super().run_jobs(sorted(jobs, key=lambda job: -(job.resources.get("mem_mb") or 0)))

    def run_job(self, job: Any) -> None:
        submitted = SubmittedJobInfo(job)
        self.report_job_submission(submitted)
        if job.params.get("step"):
            order = Order.of(job)
            order.log.unlink(missing_ok=True)  # an earlier failure must not pass for this one's
            Thread(target=self._run, args=(submitted, order), daemon=True).start()
        else:  # a target, which only names files
            self.report_job_success(submitted)

    def _run(self, submitted: SubmittedJobInfo, order: Order) -> None:
        succeeded = False
        try:
            succeeded = self.workers.call(run_order, order)
        except WorkerDied:
            pass  # the keeper explains it
        finally:
            (self.report_job_success if succeeded else self.report_job_error)(submitted)

    def shutdown(self) -> None:
        self.workers.stop()

    def cancel(self) -> None:
        self.workers.stop()

    @property
    def cores(self) -> int:
        return self.workflow.resource_settings.cores

    def get_exec_mode(self) -> ExecMode:
        return ExecMode.SUBPROCESS

    def get_python_executable(self) -> str:
        raise NotImplementedError("no job is started as a Snakemake command")
