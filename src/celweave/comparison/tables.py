"""The comparison's files. Rules take their names from here, so nothing heavy is imported."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from celweave.enrichment.tables import EnrichmentTables
from celweave.errors import InputError
from celweave.expression.tables import ExpressionTables
from celweave.store.result import Record, Result, Table

if TYPE_CHECKING:
    import numpy as np


@dataclass(frozen=True)
class BaselineChoice:
    """The arrays on which baselines were compared. It is empty if none were."""

    groups: list[str] = field(default_factory=list)
    sizes: list[int] = field(default_factory=list)
    median_array: str = ""


class ComparisonTables(Result):
    """docs/evaluation.md describes the columns."""

    summary = Table("evaluation/summary.tsv")
    not_computed = Table("evaluation/not_computed.tsv")
    densities = Table("evaluation/densities.tsv", text=["sample"])
    probe_ma = Table("evaluation/probe_ma.tsv", text=["first", "second"])
    variance = Table("evaluation/variance.tsv", text=["probeset"])
    variance_ratios = Table("evaluation/variance_ratios.tsv", text=["group"])
    pairwise = Table("evaluation/pairwise.tsv")
    spike_in_slopes = Table("evaluation/spike_in_slopes.tsv", text=["probeset"])
    spike_in_values = Table("evaluation/spike_in_values.tsv", text=["probeset", "sample"])
    dilution_slopes = Table("evaluation/dilution_slopes.tsv", text=["probeset"])
    dilution_curves = Table("evaluation/dilution_curves.tsv")
    OF_METHODS = (
        *(summary, not_computed, densities, probe_ma, variance, variance_ratios, pairwise),
        *(spike_in_slopes, spike_in_values, dilution_slopes, dilution_curves),
    )

    baseline_sensitivity = Table("evaluation/baseline_sensitivity.tsv", text=["baseline"])
    baseline_densities = Table("evaluation/baseline_densities.tsv", text=["baseline"])
    baseline_ma = Table("evaluation/baseline_ma.tsv", text=["probeset"])
    baseline_choice = Record("work/evaluation/baseline.json", BaselineChoice)
    OF_BASELINES = (baseline_sensitivity, baseline_densities, baseline_ma, baseline_choice)

    method_scores = EnrichmentTables.method_scores  # only with gene sets

    @staticmethod
    def measurements(method: str) -> str:
        """The path of all that was measured on one method."""
        return f"work/evaluation/{method}.h5"

    @property
    def methods(self) -> list[str]:
        """The normalizations that were compared, after `none`."""
        return self.densities["method"].unique().tolist()

    @cached_property
    def samples(self) -> list[str]:
        """The names of the arrays."""
        from celweave.store.expression import read_labels

        return read_labels(self._file(ExpressionTables.stored("none")))[1]

    @cached_property
    def drawn(self) -> dict[str, dict[str, np.ndarray]]:
        """For each method, the measurements behind the figures' clouds of points."""
        from celweave.store.measurements import read_measurements

        names = ("ma_pairs", "ma_points", "ma_curves", "moments")
        return {m: read_measurements(self._file(self.measurements(m)), names) for m in self.methods}

    def _file(self, path: str) -> Path:
        self.check_unchanged()
        if not (self.folder and (self.folder / path).exists()):
            remedy = "If work/ was deleted, the report still has this figure."
            raise InputError(self.folder or "The result", f"has no {path}", remedy)
        return self.folder / path
