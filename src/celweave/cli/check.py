"""`celweave check` and `celweave fetch`: all that comes before the first job."""

from argparse import Namespace
from itertools import filterfalse
from pathlib import Path
from tempfile import TemporaryDirectory

from celweave.cli.settings import settings_of
from celweave.errors import InputError
from celweave.files import require_writable
from celweave.formats.accession import is_accession
from celweave.formats.wording import listed
from celweave.parallel import available_cores
from celweave.study.locate import locate
from celweave.study.plan import Plan
from celweave.workflow.ledger import PROVENANCE, Ledger
from celweave.workflow.machine import check_gpu_for, check_memory_for
from celweave.workflow.plan_summary import format_plan_summary
from celweave.workflow.planner import Planner
from celweave.workflow.prepare import prepare


def check(options: Namespace) -> None:
    plan = _plan(options, is_fetch=False)
    if plan.is_combined:
        print(f"No problems: {len(plan.members)} studies.", *format_plan_summary(plan), sep="\n")
        return
    source = f"{plan.chip or 'an unnamed chip'}" if plan.from_cel else "an expression matrix"
    size = f"{len(plan.samples):,} samples and {plan.n_genes:,} genes"
    print(f"No problems: {size}, from {source}.", *format_plan_summary(plan), sep="\n")
    try:
        check_memory_for(plan)
        check_gpu_for(plan)
    except InputError as error:  # the run may be meant for a cluster
        print(f"- It cannot run on this machine. {error}")
    ledger = Ledger(Path(plan.config.out))
    try:
        ledger.require_ours(ledger.outputs_of(ledger.entries), "stop before it read or replaced")
    except InputError as error:  # only Snakemake knows whether a job needs these files
        print(f"- {error}")


def fetch(options: Namespace) -> None:
    plan = _plan(options, is_fetch=True)
    at_hand = [f"{len(plan.samples):,} arrays", "their layout"] if plan.from_cel else ["the matrix"]
    at_hand += ["gene symbols"] if plan.has_symbols else []
    at_hand += ["gene sets"] if "gene_sets" in plan.prepared else []
    print(f"A run needs no network. At hand: {listed(at_hand)}.")
    for note in plan.notes:
        print(f"- {note}")
    if is_accession(plan.config.source):
        sheet = next(entry["path"] for entry in plan.inputs if entry["role"] == "samples")
        print(f"The sample sheet, which you may edit: {sheet}")


def _plan(options: Namespace, is_fetch: bool) -> Plan:
    config = settings_of(options)
    out = Path(config.out)
    with TemporaryDirectory(prefix="celweave-") as folder:
        study = locate(config, Path(folder), out if is_fetch else None)
        plan = prepare(study, config, Path(folder), options.cores or available_cores())
        if not is_fetch:
            require_writable(out)
            ledger = Ledger(out)
            Planner(out).require_usable_folder(plan, ledger, study, Path(folder))
            always_written = (out / name for name in (PROVENANCE, "report.html", "methods.md"))
            ledger.require_ours(filterfalse(ledger.lists, always_written), "replace")
        return plan
