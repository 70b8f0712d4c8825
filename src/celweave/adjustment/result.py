"""The adjustment as a Python user gets it."""

from celweave.adjustment.report.figures import pca_figure
from celweave.adjustment.tables import AdjustmentTables
from celweave.design.words import names
from celweave.report.display import Displayed, Figure, Overview, styled


class Adjusted(AdjustmentTables, Displayed):
    """Expression without its batch and covariates: `results.adjusted`, or `network.adjusted`.

    Attributes:
        values: The values that the network sees: the genes' names, then a column per sample.
        pca: The samples' first two principal components, before and after.
        explained: The share of the variance that each column accounts for, before and after.
    """

    @styled
    def plot_pca(self) -> Figure:
        """The samples before and after, coloured by what was removed and what was protected."""
        return pca_figure(self)

    def _overview(self) -> Overview:
        if not self.has("summary"):
            return Overview("Adjusted expression", ["No batch or covariate was removed."])
        removed = names(self.summary.adjustment.removed)
        return Overview(f"Expression adjusted for {removed}", preview=self.explained)
