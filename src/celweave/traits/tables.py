"""The files on genes and traits. Rules take their names from here, so nothing heavy is imported."""

from __future__ import annotations

from typing import TYPE_CHECKING

from celweave.design.roles import StudyDesign
from celweave.store.result import Record, Result, Table

if TYPE_CHECKING:
    import pandas as pd

COMPARISON = ["trait", "level", "versus", "compared"]  # the columns that tell one from another
MOST_LEVELS_LISTED = 30  # a factor with more gets its overall test alone
FDR = 0.05  # at which genes are counted


class TraitTables(Result):
    """docs/design.md describes the columns."""

    genes = Table("traits/genes.tsv", text=["gene", "symbol", *COMPARISON])
    comparisons = Table("traits/comparisons.tsv", text=[*COMPARISON, "top_gene", "top_symbol"])
    design = Record("traits/design.json", StudyDesign)

    ALL = (genes, comparisons, design)

    def genes_of(self, comparison: int) -> pd.DataFrame:
        """The rows of `genes` for one row of `comparisons`, the clearest first."""
        genes = len(self.genes) // len(self.comparisons)
        return self.genes.iloc[comparison * genes : (comparison + 1) * genes]
