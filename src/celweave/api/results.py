"""`celweave.load`: a results folder as Python objects."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from celweave.adjustment.result import Adjusted
from celweave.breakdown.result import Breakdown
from celweave.combination.result import Combined
from celweave.combination.tables import CONDITIONS
from celweave.comparison.result import Evaluation
from celweave.correlation.result import Correlation
from celweave.errors import InputError
from celweave.expression.result import StudyExpression
from celweave.files import with_home
from celweave.formats.design import Design
from celweave.formats.results import read_json
from celweave.network.result import Network
from celweave.qc.result import QualityControl
from celweave.report.display import Displayed, Overview
from celweave.store.input_record import InputRecordTable
from celweave.store.result import KeptPlan, Result
from celweave.store.snapshot import Snapshot
from celweave.study.members import is_combination
from celweave.traits.result import Traits
from celweave.workflow.ledger import PROVENANCE

_STAGES = ("expression", "qc", "evaluation", "traits", "network")


@dataclass(frozen=True)
class _Study:
    design: Design
    notes: list[str]


class Results(InputRecordTable, Displayed):
    """The results of one run. Each table or matrix is read when it is first used.

    Asking for something that the run did not make raises an `InputError` that names the file.
    So does reading a file after a run with other inputs or settings has written to the directory.

    Attributes:
        folder: Where the results are.
        expression: The log2 values; `.matrix()` reads them.
        input_record: The role of each column, sample and level, or why it was excluded.
        qc: Quality control; start with `.arrays`.
        evaluation: The comparison of normalizations; start with `.summary`.
        traits: Every gene against every trait, and the design in words.
        adjusted: With a batch or covariates, the values that the network sees.
        network: Nodes, edges, modules and their ties to traits.
        correlation: The correlation of all pairs of nodes, and the pairs that outliers sway.
        breakdown: How many outliers the biweight withstands at this study's size.
    """

    folder: Path
    _kept = KeptPlan(_Study)

    def __init__(self, folder: Path) -> None:
        snapshot = Snapshot(folder)
        super().__init__(folder)
        self.expression = StudyExpression(folder)
        self.qc = QualityControl(folder)
        self.evaluation = Evaluation(folder)
        self.network = Network(folder)
        self.correlation: Correlation = self.network.correlation
        self.traits: Traits = self.network.traits
        self.adjusted: Adjusted = self.network.adjusted
        self.breakdown = Breakdown(folder)
        if (conditions := Combined(folder / CONDITIONS)).has("studies"):
            conditions.network.settings = self.network.settings
            self.network.conditions = conditions
        if self.has("_kept"):
            self.network.design, self.network.notes = self._kept.design, self._kept.notes
        self._bind_snapshot(snapshot)

    @cached_property
    def provenance(self) -> dict[str, Any]:
        """The inputs' checksums, the settings and the versions of the software."""
        self.check_unchanged()
        if not (self.folder / PROVENANCE).exists():
            raise InputError(self.folder, f"has no {PROVENANCE}", "Only a run writes one.")
        return read_json(self.folder / PROVENANCE)

    @property
    def report(self) -> Path:
        """The path of the report, which a run writes unless it stops at a stage."""
        self.check_unchanged()
        return self.folder / "report.html"

    def with_inner(self, folder: Path) -> list[tuple[Result, Path]]:
        stages = self.expression, self.qc, self.evaluation, self.breakdown, self.network
        return [inner for stage in stages for inner in stage.with_inner(folder)]

    def _overview(self) -> Overview:
        stages = [getattr(self, name) for name in _STAGES if (self.folder / name).is_dir()]
        lines = [stage._overview().title for stage in stages]
        lines.append(
            "Parts: expression, qc, evaluation, traits, adjusted, network, correlation, breakdown"
        )
        if self.report.exists():
            lines.append(f"Report: {self.report}")
        return Overview(f"celweave results in {self.folder}", lines)


class CombinedResults(Combined, Results):
    """The folder of `celweave combine`: a `Combined`, with its `report` and `provenance`."""

    def __init__(self, folder: Path) -> None:
        snapshot = Snapshot(folder)
        super().__init__(folder)
        self._bind_snapshot(snapshot)  # `Combined` has replaced `network`


def load(folder: str | os.PathLike[str] = "results") -> Results:
    """Open the results folder of a run, by this or any earlier release. It is never changed.

    Args:
        folder: The `--out` folder of `celweave run`, or one that a result's `save` wrote.

    Returns:
        The results, whose tables and large matrices are read on demand: for the folder of
        `celweave combine`, they are also a `Combined`.

    Raises:
        InputError: If the folder holds no results.

    Example:
        >>> results = celweave.load("results")
        >>> results.qc.arrays
        >>> results.network.modules
    """
    path = with_home(folder).absolute()
    if not any((path / name).exists() for name in (PROVENANCE, *_STAGES)):
        raise InputError(path, "holds no celweave results", "Give the --out folder of a run.")
    is_combined = is_combination(path) or Combined(path).has("studies")  # a run's, or saved
    return CombinedResults(path) if is_combined else Results(path)
