"""Runs one step as a Snakemake job. Only the standard library may be imported up here."""

import inspect
import json
import os
import shutil
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout, suppress
from copy import deepcopy
from importlib import import_module
from pathlib import Path
from secrets import token_hex
from typing import Any

from celweave.errors import InputError
from celweave.files import PARTIAL, atomic, remove
from celweave.process import exit_on_signals, tune_process
from celweave.records import from_builtins
from celweave.workflow.failures import FAILED, explain
from celweave.workflow.ledger import Ledger
from celweave.workflow.lock import STATE, earlier_folders, holder
from celweave.workflow.order import Order
from celweave.workflow.usage import Usage


def run_job(snakemake: Any) -> None:
    """The whole of a job that Snakemake started as a script."""
    exit_on_signals()
    hide_host_packages()
    tune_process()
    sys.exit(0 if run_order(Order.of(snakemake)) else 1)


def run_order(order: Order) -> bool:
    """Whether the step succeeded. If not, the reason is on the terminal and in the log."""
    usage = Usage()
    to = order.out / STATE / f"{PARTIAL}{token_hex(4)}-{order.rule}"
    try:
        with _logged(order.log):
            _run(order, to)
            print(
                json.dumps({"rule": order.rule, **usage.so_far(), "declared_mb": order.megabytes})
            )
    except Exception as error:
        if isinstance(error, InputError):
            message = f"{FAILED}{error}"
        else:
            message = f"{FAILED}{order.rule}: {explain(error, order.out)}"
            _log_failure(order.log, traceback.format_exc())
        _log_failure(order.log, message)
        print(message, file=sys.stderr)
        return False
    finally:
        remove(to)
    return True


def hide_host_packages() -> None:
    """Snakemake lends a conda job the host's packages, which would hide an incomplete env."""
    if not os.environ.get("CELWEAVE_ISOLATED"):  # set by envs/*.yaml
        return
    sys.path[:] = [folder for folder in sys.path if Path(folder).is_relative_to(sys.prefix)]
    for name, module in list(sys.modules.items()):
        file = getattr(module, "__file__", None)
        ours = name.startswith(("celweave", "snakemake", "__main__"))
        if file and not ours and not Path(file).is_relative_to(sys.prefix):
            del sys.modules[name]


def _run(order: Order, to: Path) -> None:
    """The step writes under `to`. Its outputs are then entered in the ledger and moved."""
    out, run = order.out, holder(order.out)
    module, name = order.job["step"].split(":")
    step = getattr(import_module(f"celweave.{module}"), name)
    staged = {path: to / os.path.relpath(path, out) for path in order.outputs}
    for path in staged.values():
        path.parent.mkdir(parents=True, exist_ok=True)
    arguments = {
        **order.named_inputs,
        **{name: staged[path] for name, path in order.named_outputs.items()},
        **order.params,
        **deepcopy(order.job["settings"]),  # the ledger needs them as they were
    }
    optional = {"folder": out, "to": to, "threads": order.threads, "earlier": earlier_folders(out)}
    _call(step, arguments, optional)

    with ExitStack() as stack:
        written = {path: stack.enter_context(atomic(path)) for path in staged}
        for path, partial in written.items():
            shutil.move(staged[path], partial)  # work/ may be a link to another disk
        if holder(out) != run:
            raise InputError(out, "another run has taken over this folder", "This job is dropped.")
        for path in written:
            remove(path)
        Ledger(out).record(order.job, order.wildcards, order.inputs, written)


def _call(step: Callable[..., None], arguments: dict[str, Any], optional: dict[str, Any]) -> None:
    """Call a step with the types that it declares, and those of `optional` that it names."""
    parameters = inspect.signature(step, eval_str=True).parameters
    wanted = {name: value for name, value in optional.items() if name in parameters}
    types = {name: parameter.annotation for name, parameter in parameters.items()}
    step(**wanted | {k: from_builtins(types.get(k), v) for k, v in arguments.items()})


@contextmanager
def _logged(path: Path) -> Iterator[None]:
    """Warnings and printed text go to the log; progress bars stay on the terminal."""
    warnings.showwarning = lambda *details: print(warnings.formatwarning(*details[:4]))
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", buffering=1) as log, redirect_stdout(log):
        yield


def _log_failure(log: Path, text: str) -> None:
    with suppress(OSError), log.open("a", encoding="utf-8", errors="replace") as stream:
        print(text, file=stream)
