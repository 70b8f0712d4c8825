"""Quality control's files. Rules take their names from here, so nothing heavy is imported."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from celweave.store.result import Matrix, Record, Result, Table

if TYPE_CHECKING:
    import pandas as pd

Classes = dict[str, list[str | None]]
Numbers = dict[str, list[float | None]]


@dataclass(frozen=True)
class Samples:
    """What is known of the samples beforehand. Every list has an item for each."""

    names: list[str]
    groups: list[str | None]
    scan_dates: list[str | None]
    categorical: Classes = field(default_factory=dict)
    numeric: Numbers = field(default_factory=dict)
    nuisance: list[str] = field(default_factory=list)  # the block's and the batch's columns


@dataclass(frozen=True)
class Confounding:
    testable: bool = False  # at least two groups with replicates have dates
    confounded: bool = False
    apart: list[str] = field(default_factory=list)  # groups that share none of their days
    test: str = ""  # its figures, in words


@dataclass(frozen=True)
class QualitySummary:
    probesets: int  # behind the correlations, distances and components
    variance_shares: list[float]  # of the components
    dates: Confounding  # with the groups
    confounded_columns: list[str]  # of the sample sheet, with the dates
    categorical: Classes  # the sheet's columns, with the groups and the scan days
    numeric: Numbers


def is_matrix(arrays: pd.DataFrame | pd.Series) -> bool:
    """Whether this table of arrays, or row of it, is of a matrix and not of CEL files."""
    return "given_median" in arrays


def unit(arrays: pd.DataFrame | pd.Series) -> str:
    """What a row of the table of arrays is called."""
    return "sample" if is_matrix(arrays) else "array"


class _NumberedMatrix(Matrix):
    """A matrix whose rows are labelled by numbers."""

    def read(self, file: Path) -> pd.DataFrame:
        from celweave.formats.results import read_result

        return read_result(file)


class QualityTables(Result):
    """docs/quality-control.md describes the columns."""

    arrays = Table(
        "qc/arrays.tsv",
        text=[
            "sample",
            "flags",
            "reason",
            "group",
            "scan_date",
            "nearest_array",
            "other_group",
            "contradicted_trait",
        ],
    )
    rules = Table("qc/rules.tsv")
    distributions = Table("qc/distributions.tsv", text=["sample"])
    correlation = Matrix("qc/correlation.tsv", text=["sample"])
    pca = Table("qc/pca.tsv", text=["sample"])
    pca_columns = Table("qc/pca_columns.tsv", text=["column"])
    scan_dates = Table("qc/scan_dates.tsv", text=["day", "group"])
    summary = Record("work/qc/facts.json", QualitySummary)  # users may delete work/
    OF_SAMPLES = (arrays, rules, distributions, correlation, pca, pca_columns, scan_dates, summary)

    raw_density = _NumberedMatrix("qc/raw_density.tsv", text=["log2_intensity"])
    residual_images = _NumberedMatrix("qc/residual_images.tsv", text=["x", "y"])
    OF_PROBES = (raw_density, residual_images)

    @property
    def unit(self) -> str:
        return unit(self.arrays)

    @property
    def compared_by(self) -> str:
        rows = "genes" if is_matrix(self.arrays) else "probesets"
        return f"the {self.summary.probesets:,} most variable {rows}"
