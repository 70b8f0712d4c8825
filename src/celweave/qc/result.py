"""Quality control as a Python user gets it."""

import pandas as pd

from celweave.errors import InputError, did_you_mean
from celweave.formats.wording import counted
from celweave.qc.flags import worst_first
from celweave.qc.report import date_figures, distribution_figures, image_figures, similarity_figures
from celweave.qc.tables import QualityTables, is_matrix
from celweave.report.display import Displayed, Figure, Overview, styled


class QualityControl(QualityTables, Displayed):
    """Each array or sample compared with the others, as `celweave.load(...).qc` gives it.

    The tables are DataFrames with the columns of their files (see docs/quality-control.md), and
    are read when first used. Each `plot_` method returns a matplotlib figure. A table or a figure
    that the run lacks raises `InputError`.

    Attributes:
        arrays: Every measure of each array, its flags, and the reasons in words.
        rules: The rule behind each flag.
        distributions: Each array's percentiles of raw intensity, RLE and NUSE; or, for a matrix, of
            the values as given and RLE. A matrix has no `raw_density` or `residual_images`.
        raw_density: The density of raw log2 intensities, with a column for each array.
        residual_images: The mean residual in each square of the most blemished chips.
        correlation: Pearson's correlation between arrays, over the most variable probesets.
        pca: Each array's scores on the first principal components.
        pca_columns: How closely each component follows each column of the sample sheet.
        scan_dates: The number of arrays of each group that were scanned on each day.
    """

    @property
    def flagged(self) -> pd.DataFrame:
        """The rows of `arrays` that break a rule; those that break the most come first."""
        return worst_first(self.arrays).query("flagged")

    @styled
    def plot_raw_intensity(self) -> Figure:
        """Each array's intensities as scanned, as a density and as a box; or a matrix's values."""
        if is_matrix(self.arrays):
            return distribution_figures.given_figure(self)
        return distribution_figures.raw_figure(self)

    @styled
    def plot_rle_nuse(self) -> Figure:
        """Boxes of relative log expression and, from three arrays on, of standard errors."""
        return distribution_figures.model_figure(self)

    @styled
    def plot_residual_images(self) -> Figure:
        """Images of up to 24 chips, in which scratches and bubbles show; the worst first."""
        return image_figures.image_figure(self)

    @styled
    def plot_correlation(self) -> Figure:
        """A heat map of the correlations between arrays, with replicates side by side."""
        self._require_variation()
        return similarity_figures.correlation_figure(self)

    @styled
    def plot_pca(self, colour_by: str | None = None) -> Figure:
        """The arrays on the first two principal components.

        Args:
            colour_by: One of `pca_columns["column"]`. By default, each of the most telling gets
                a panel. If the run's `work/` was deleted, only `group` is known, and the axes
                lack their shares of the variance.
        """
        self._require_variation()
        known = similarity_figures.colourings(self)
        if colour_by is not None and colour_by not in known:
            remedy = f"{did_you_mean(colour_by, known)}Choose from {', '.join(known) or 'none'}."
            raise InputError("colour_by", f"there is no column {colour_by!r}", remedy)
        chosen = [known[colour_by]] if colour_by else similarity_figures.telling(known)
        return similarity_figures.pca_figure(self, chosen)

    @styled
    def plot_scan_dates(self) -> Figure:
        """Which groups were scanned on which days."""
        if self.scan_dates.empty:
            raise InputError("The study", "has no scan dates", "They come from the CEL headers.")
        return date_figures.dates_figure(self.scan_dates)

    def _require_variation(self) -> None:
        if not similarity_figures.can_compare(self):
            raise InputError("The arrays", "are too few or too alike", "It takes three that vary.")

    def _overview(self) -> Overview:
        if not self.has("arrays"):
            return Overview("Quality control", ["It has not been run."])
        title = f"Quality control of {counted(len(self.arrays), self.unit)}"
        flagged = self.flagged[["sample", "flags", "reason"]]
        return Overview(title, [f"Flagged: {len(flagged) or 'none'}."], flagged)
