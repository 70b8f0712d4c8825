"""Keeps the last plan, so that inputs are checked again only when something has changed."""

import json
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from celweave.code_digest import code_digest
from celweave.errors import InputError
from celweave.files import atomic, digest, remove, stamp
from celweave.records import from_builtins
from celweave.settings.run import EXAMPLE, PATHS, Settings
from celweave.store.ownership import check_no_saved_result
from celweave.study.locate import StudyFiles, locate
from celweave.study.pipes import is_stream
from celweave.study.plan import Plan
from celweave.workflow.ledger import PROVENANCE, Ledger
from celweave.workflow.lock import STATE
from celweave.workflow.same_study import EarlierStudy


def plan_ahead(config: Settings, threads: int) -> Exception | None:
    """Check the inputs, so that the Snakefile finds its plan ready. Return what is wrong."""
    names = [
        *(getattr(config, key) for key in PATHS),
        *config.gene_sets,
        config.combine.orthologues,
    ]
    if any(is_stream(name) for name in names if name):
        return None  # a pipe can be read once, and only by the process that was given it
    try:
        Planner(Path(config.out)).plan(config, threads, deep=True, ahead=True)
    except (InputError, OSError, MemoryError) as error:
        return error
    except Exception:  # a fault of ours, which the Snakefile meets again and shows in full
        return None
    return None


class Planner:
    def __init__(self, out: Path) -> None:
        self.out = out
        self.folder = out / STATE / "prepared"
        self.study = StudyFiles()
        self._is_new = False
        self._file = out / STATE / "plan.json"
        self._draft = self.folder / "draft.json"  # a plan whose run has not begun
        self._fingerprint = ""

    def kept(self) -> Plan:
        return from_builtins(Plan, json.loads(self._file.read_bytes())["plan"])

    def plan(self, config: Settings, threads: int, deep: bool, ahead: bool = False) -> Plan:
        """With `ahead`, the Snakefile of the same run will ask for the plan next."""
        check_no_saved_result(self.out)
        # Plain `snakemake` runs the example. Stop it before it writes among another study's files.
        earlier = config.source == EXAMPLE and self._earlier_study(config, Ledger(self.out))
        if earlier and earlier.source != EXAMPLE:
            raise earlier.refusal(self.out, "the simulated example")
        self.study = locate(config, self.folder, keep=self.out)
        stamps = [stamp(path) for path in self.study.paths()]
        code = code_digest("celweave.workflow.prepare")
        self._fingerprint = digest([asdict(config), stamps, code])
        for file in (self._file, self._draft):
            plan = self._unchanged(file)
            # A failed download is tried again by the next run, but only once in each.
            if plan and (not plan.failed_download or (file == self._draft and not ahead)):
                self._is_new = file == self._draft
                break
        else:
            from celweave.workflow.prepare import prepare

            self._is_new = True
            plan = prepare(self.study, config, self.folder, threads, deep)
            if deep:
                self._write(plan, self._draft)
        if plan.failed_download and not ahead:
            self._draft.unlink(missing_ok=True)
        return plan

    def require_usable_folder(
        self, plan: Plan, ledger: Ledger, study: StudyFiles, prepared: Path
    ) -> None:
        """Refuse to replace another study, or to consume a result that the run would outdate."""
        check_no_saved_result(self.out)
        ledger.require_others(study.paths())
        if not ledger.entries:  # a run may then find nothing to do, and come to no later check
            ledger.require_ours([ledger.out / PROVENANCE], "replace")
        earlier = self._earlier_study(plan.config, ledger)
        if earlier and not earlier.continues_in(plan, prepared):
            raise earlier.refusal(self.out, plan.config.source)

    def keep(self, plan: Plan) -> None:
        """Save the plan for cluster jobs and the next run."""
        if self._is_new:
            self._write(plan, self._file)
            self._is_new = False

    def has_saved_plan(self) -> bool:
        return self._file.exists()

    def prune(self, plan: Plan) -> None:
        """Delete the prepared files that only earlier plans used."""
        inputs = [path.resolve() for path in self.study.paths()]
        in_use = {*inputs, *(parent for path in inputs for parent in path.parents)}
        names = {"scans.json", *plan.prepared.values()}
        for path in self.folder.iterdir():
            if path.name not in names and path.resolve() not in in_use:
                remove(path)

    def _unchanged(self, file: Path) -> Plan | None:
        """The plan in `file`, if it is whole, and of the same inputs, settings and code."""
        with suppress(FileNotFoundError, ValueError, LookupError):  # missing or damaged
            kept = json.loads(file.read_bytes())
            files = (self.folder / name for name in kept["plan"]["prepared"].values())
            if kept["fingerprint"] == self._fingerprint and all(map(Path.exists, files)):
                return from_builtins(Plan, kept["plan"])
        return None

    def _write(self, plan: Plan, file: Path) -> None:
        with atomic(file) as partial:
            partial.write_text(json.dumps({"fingerprint": self._fingerprint, "plan": asdict(plan)}))

    def _earlier_study(self, config: Settings, ledger: Ledger) -> EarlierStudy | None:
        if config.replace or not ledger.holds_results():
            return None
        return EarlierStudy.read(self._file, self.out / PROVENANCE, self.folder)
