"""The part of a network that comes from gene sets, as a Python user gets it."""

from celweave.enrichment.report import figures
from celweave.enrichment.tables import EnrichmentTables
from celweave.errors import InputError
from celweave.report.display import Figure, styled


class Enrichment(EnrichmentTables):
    @styled
    def plot_enrichment(self) -> Figure:
        """The leading gene sets of each module, by the strength of the evidence."""
        if self.enrichment.empty:
            raise InputError("The network", "has no significant gene set", "Try other sets.")
        return figures.enrichment_figure(self)

    @styled
    def plot_score(self) -> Figure:
        """How well neighbours predict each gene set, with the network's score and chance's."""
        if self.set_scores.empty:
            raise InputError("The network", "has no gene set of a size to score", "Try other sets.")
        return figures.score_figure(self)
