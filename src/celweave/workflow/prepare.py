"""Checks all inputs and makes the plan. It runs only when an input or a setting has changed."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from celweave.code_digest import code_digest
from celweave.comparison.plan import check_evaluation
from celweave.design.accounting import assign_roles
from celweave.design.resolve import resolve_design
from celweave.errors import Problems
from celweave.expression.background import check_background
from celweave.files import atomic, sha256, stamp
from celweave.formats.cel.read import read_cel
from celweave.formats.input_record import format_exclusions
from celweave.formats.layouts.files import layout_files
from celweave.parallel import spans
from celweave.settings.run import Settings
from celweave.store.layout import StoredLayout, write_stored_layout
from celweave.study.arrays import CheckedArrays, check_arrays
from celweave.study.locate import StudyFiles
from celweave.study.members import conditions
from celweave.study.named_settings import batches
from celweave.study.plan import Plan, probeset_blocks
from celweave.study.scans import Scan, sample_cells
from celweave.workflow.prepare_matrix import prepare_matrix
from celweave.workflow.prepared import keep, other_inputs, read_genes, with_genes


def prepare(
    study: StudyFiles, config: Settings, folder: Path, threads: int, deep: bool = True
) -> Plan:
    """Raise every problem at once, or write the prepared files to `folder` and return the plan.

    Unless `deep`, new CEL files are judged by their headers, as befits a dry run.
    """
    if study.studies:
        from celweave.workflow.prepare_combination import prepare_combination

        return prepare_combination(study, config, folder)
    if study.matrix:
        plan = prepare_matrix(study, study.matrix, config, folder, threads)
    else:
        plan = _prepare_arrays(study, config, folder, threads, deep)
    plan.roles = resolve_design(plan.design, config.design, plan.scan_dates)
    plan.input_record = assign_roles(study.items, plan.roles, config)
    plan.notes[:0] = format_exclusions(plan.input_record)
    if column := config.network.compare_by:
        plan.members, notes = conditions(plan.design, column, plan.network_genes)
        plan.notes += notes
    return plan


def _prepare_arrays(
    study: StudyFiles, config: Settings, folder: Path, threads: int, deep: bool
) -> Plan:
    problems = Problems()
    scanner = _Scanner(folder / "scans.json", deep)
    arrays = check_arrays(study, config, scanner, threads, problems)
    scanner.save()
    if arrays:
        with problems.collect():
            check_evaluation(config, arrays.design.included())
        annotated = read_genes(study, arrays.layout.probesets, config, problems)
    problems.raise_any()
    assert arrays
    plan, layout = _from_arrays(study, arrays, config, folder), arrays.layout
    return with_genes(plan, folder, layout.probesets, annotated, layout.controls.tolist())


def _from_arrays(study: StudyFiles, arrays: CheckedArrays, config: Settings, folder: Path) -> Plan:
    layout, design, first = arrays.layout, arrays.design.included(), arrays.headers[0]
    included = [i for i, excluded in enumerate(arrays.design.excluded) if not excluded]
    stored = StoredLayout(layout.probesets, layout.offsets, arrays.cells, first.rows, first.cols)
    files = [[str(path), arrays.scans.get(path, Scan([])).sha256] for path in arrays.files]
    # Excluded arrays keep their places, so that excluding one repeats no reading.
    per_block = max(1, config.blocks.values // len(arrays.cells))
    return Plan(
        config,
        design,
        len(layout.probesets),
        notes=[*study.notes, *design.notes],
        inputs=[
            *(study.describe("cel", arrays.files[i], files[i][1]) for i in included),
            *(study.describe("layout", path) for path in layout_files(arrays.layout_path)),
            *other_inputs(study),
        ],
        prepared={
            "layout": keep(
                folder, "layout.h5", vars(stored), lambda p: write_stored_layout(p, stored)
            ),
        },
        n_excluded=arrays.n_excluded,
        n_probes=len(arrays.cells),
        array_blocks=[files[span] for span in spans(len(files), per_block)],
        places=[list(divmod(i, per_block)) for i in included],
        batches=batches(design, config.normalization.within),
        probeset_blocks=probeset_blocks(
            layout.offsets.tolist(), len(included), config.blocks.values
        ),
        scan_dates=[arrays.headers[i].scan_date for i in included],
        chip=" + ".join(study.chips) or None,
    )


class _Scanner:
    """Reads each CEL file once: its scan is remembered until the file or the reader changes."""

    def __init__(self, memory: Path, deep: bool) -> None:
        self.memory, self.deep = memory, deep
        self.reader = code_digest("celweave.study.scans", "celweave.expression.background")
        self.known: dict[str, Any] = {}
        self.seen: dict[str, Any] = {}
        with suppress(FileNotFoundError, ValueError):  # missing or damaged
            self.known = json.loads(memory.read_bytes())

    def __call__(self, path: Path, cells: np.ndarray | None) -> Scan | None:
        key = f"{self.reader}:{stamp(path)}"
        if key not in self.known and not self.deep:
            return None
        if key in self.known:
            self.seen[key] = self.known[key]
            return Scan(*self.seen[key])
        cel = read_cel(path)
        if cells is None:  # the run will be refused, and this half-checked scan is not remembered
            return Scan(sample_cells(cel))
        check_background(cel.intensities[cells], path)
        self.seen[key] = [sample_cells(cel), sha256(path)]
        return Scan(*self.seen[key])

    def save(self) -> None:
        if self.seen.keys() - self.known.keys():
            with atomic(self.memory) as partial:
                partial.write_text(json.dumps(self.seen))
