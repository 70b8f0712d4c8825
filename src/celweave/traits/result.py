"""Genes against traits, as a Python user gets them."""

from collections.abc import Sequence

from celweave.errors import InputError, did_you_mean
from celweave.formats.wording import counted, listed
from celweave.report.display import Displayed, Figure, Overview, styled
from celweave.report.section import filled_columns
from celweave.store.input_record import InputRecordTable
from celweave.traits.report.figures import volcano_figure
from celweave.traits.tables import TraitTables


class Traits(TraitTables, InputRecordTable, Displayed):
    """Every gene against every trait: `results.traits`, `network.traits` or `celweave.gene_traits`.

    Attributes:
        genes: A row for each gene and comparison, with its effect, moderated t or F, p and q.
        comparisons: A row for each comparison, with its counts of significant genes.
        design: The block, batch, covariates and traits. `design.statement` has them in words.
        input_record: The role of each column, sample and level, or why it was excluded.
        notes: From `celweave.gene_traits`: what was noticed, or changed, while the input was read.
    """

    notes: Sequence[str] = ()

    @styled
    def plot_volcano(self, trait: str | None = None) -> Figure:
        """Each gene's effect against its p-value, in the clearest comparisons, or a trait's own."""
        shown, known = self.comparisons, self.comparisons["trait"].unique().tolist()
        if not known:
            raise InputError("The study", "has no traits", "Give a sheet whose columns vary.")
        if trait is not None:
            if trait not in known:
                remedy = f"{did_you_mean(str(trait), known)}Choose from {listed(known, 12)}."
                raise InputError("trait", f"{trait!r} was not tested", remedy)
            shown = shown[shown["trait"] == trait]
        return volcano_figure(self, shown)

    def _overview(self) -> Overview:
        if not self.has("design"):
            return Overview("Genes against traits", ["No trait was tested.", *self.notes])
        title = f"Genes against {counted(len(self.design.traits), 'trait')}"
        lines = [*self.design.statement, *self.design.warnings, *self.notes]
        return Overview(title, lines, filled_columns(self.comparisons))
