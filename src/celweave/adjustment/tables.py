"""The adjustment's files. Rules take their names from here, so nothing heavy is imported."""

from dataclasses import dataclass

from celweave.design.roles import Adjustment
from celweave.store.result import Record, Result, Table


@dataclass(frozen=True)
class AdjustmentSummary:
    """`before` and `after` are the shares of the variance on the first principal components."""

    adjustment: Adjustment
    before: list[float]
    after: list[float]


class AdjustmentTables(Result):
    """docs/design.md describes the columns."""

    values = Table("expression/adjusted.tsv", text=["probeset", "gene", "symbol"])
    pca = Table("expression/adjusted_pca.tsv", text=["sample", "values"])
    explained = Table("expression/adjusted_variance.tsv", text=["column", "role"])
    summary = Record("expression/adjusted.json", AdjustmentSummary)

    EVIDENCE = (pca, explained, summary)
