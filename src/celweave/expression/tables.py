"""The expression files, and what their jobs are told. Rules import this, so it stays light."""

from dataclasses import dataclass, field
from typing import Self

from celweave.settings.methods import BASELINES, find_method
from celweave.settings.normalization import NormalizationSettings
from celweave.store.result import Matrix, Result


@dataclass(frozen=True)
class Arrangement:
    """Where the included samples are stored, and which are normalized together."""

    places: list[list[int]]  # each sample's block and row
    batches: list[list[int]]


@dataclass(frozen=True)
class Normalization:
    """A method with only the settings that it uses, so that others can change without a re-run."""

    method: str
    baseline: int | str = "median_array"  # a sample's position, or one of `BASELINES`
    scaling_probesets: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, method: str, settings: NormalizationSettings, samples: list[str]) -> Self:
        kind = find_method(method)
        baseline = settings.baseline if kind.uses_baseline else "median_array"
        return cls(
            method,
            baseline if baseline in BASELINES else samples.index(baseline),
            settings.scaling_probesets if kind.uses_scaling_probes else [],
        )


class ExpressionTables(Result):
    """docs/outputs.md describes the columns."""

    genes = Matrix("expression/genes.tsv", text=["gene", "probeset"])

    @staticmethod
    def stored(method: str) -> str:
        """The path of a method's matrix, which is written and read in blocks."""
        return f"expression/{method}.h5"

    @staticmethod
    def exported(method: str) -> str:
        """The path of the same as text. A source that is a matrix is exported as `matrix`."""
        return f"expression/{method}.tsv"
