"""The files of the correlation stage, and the records that go with them."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from celweave.store.result import Part, Record, Result, Table

if TYPE_CHECKING:
    from celweave.correlation.stored import CorrelationMatrix

_PAIR = ["source", "target", "source_symbol", "target_symbol"]


@dataclass(frozen=True)
class Measure:
    estimator: str
    breakdown: float


@dataclass(frozen=True)
class Summary(Measure):
    samples: int
    unusual_genes: dict[str, int]  # how many have each problem
    unusual_pairs: dict[str, int]


@dataclass(frozen=True)
class Origin:
    """What a later run needs in order to reuse the matrix."""

    fingerprint: str
    tally: dict[str, Any]


@dataclass(frozen=True)
class FlagCounts:
    threshold: float
    pairs: int  # that have both correlations
    flagged: int
    examined: int  # the flagged pairs on which each array's share rests


class _MatrixFile(Part["CorrelationMatrix"]):
    def read(self, file: Path) -> CorrelationMatrix:
        from celweave.correlation.stored import open_matrix

        return open_matrix(file)

    def write(self, file: Path, value: CorrelationMatrix) -> None:
        value.save(file)


class CorrelationTables(Result):
    stored = _MatrixFile("network/correlation.h5")
    unusual_genes = Table("network/unusual_genes.tsv", ["gene", "symbol", "detail"])
    unusual_pairs = Table("network/unusual_pairs.tsv", _PAIR)
    summary = Record("work/network/correlation.json", Summary)
    origin = Record("work/network/correlation_origin.json", Origin)
    flagged_pairs = Table("network/flagged_pairs.tsv", [*_PAIR, "samples"])
    flagged_arrays = Table("network/flagged_arrays.tsv", ["sample"])
    flagged_points = Table("network/flagged_points.tsv", [*_PAIR, "sample"])
    flag_counts = Record("work/network/flagged.json", FlagCounts)

    # The parts that each step writes, besides the matrix.
    UNUSUAL = (unusual_genes, unusual_pairs, summary)
    FLAGGED = (flagged_pairs, flagged_arrays, flagged_points, flag_counts)
