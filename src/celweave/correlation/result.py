"""The correlations of a network's genes, as Python users get them."""

import numpy as np
import pandas as pd

from celweave.correlation.report import figures
from celweave.correlation.selection import Genes, rows_of
from celweave.correlation.tables import CorrelationTables
from celweave.errors import InputError
from celweave.formats.wording import counted, listed
from celweave.report.display import Displayed, Figure, Overview, styled

NAMED_SUSPECTS = 5


class Correlation(CorrelationTables, Displayed):
    """The correlation of every pair of a network's genes, and where outliers swayed it.

    `matrix()` gives the correlations. These DataFrames are the files of the same names:

    - `flagged_pairs`: the pairs on which Pearson's correlation and the biweight disagree most.
    - `flagged_points`: each sample of the worst of those pairs, with its weight.
    - `flagged_arrays`: for how many flagged pairs each sample is responsible.
    - `unusual_genes`, `unusual_pairs`: those that are constant, collinear and the like.
    """

    def matrix(self, genes: Genes | None = None) -> pd.DataFrame:
        """The correlations as float32, with NaN where a pair has none.

        `genes` names one gene or several, as in the column `gene` of the tables. Only their rows
        are then read from a results folder. The whole matrix takes 4 bytes for each cell.
        """
        names, values = pd.Index(self.stored.genes), self.stored.values
        if genes is None:
            # A matrix in memory is copied, so that editing the frame leaves the result alone.
            return pd.DataFrame(values[:, :], names, names, copy=isinstance(values, np.ndarray))
        rows = rows_of(genes, names)
        ascending, order = np.unique(rows, return_inverse=True)  # as HDF5 wants them
        return pd.DataFrame(values[ascending, :][order], names[rows], names, copy=False)

    @property
    def suspects(self) -> list[str]:
        """The samples that are behind far more flagged pairs than the rest, the worst first."""
        arrays = self.flagged_arrays.sort_values("share", ascending=False, kind="stable")
        return arrays.loc[arrays["suspect"].astype(bool), "sample"].tolist()

    @styled
    def plot_flagged_pairs(self) -> Figure:
        """Scatter plots of the pairs that disagree most, with the samples responsible."""
        self._require_flags()
        return figures.pairs_figure(self.flagged_points)

    @styled
    def plot_flagged_samples(self) -> Figure:
        """The share of the flagged pairs for which each sample is responsible."""
        self._require_flags()
        return figures.samples_figure(self.flagged_arrays)

    def _require_flags(self) -> None:
        if self.flagged_pairs.empty:
            remedy = "Flags need network.correlation: biweight; a lower network.flag_difference"
            raise InputError("flagged_pairs", "is empty", f"{remedy} flags more pairs.")

    def _overview(self) -> Overview:
        lines = []
        if self.has("stored"):
            described = self.stored.attributes
            genes = counted(len(self.stored.genes), "gene")
            line = f"{genes} on {described['samples']:,} samples, by {described['estimator']}"
            if "breakdown" in described:
                line += f" at breakdown {described['breakdown']:g}"
            lines.append(f"{line}; matrix(genes) gives their rows")
        if self.has("flag_counts") and self.flag_counts.pairs:
            counts = self.flag_counts
            differ = f"Pearson's correlation differs by more than {counts.threshold:g}"
            lines.append(f"{differ} in {counts.flagged:,} of {counted(counts.pairs, 'pair')}")
        if self.has("flagged_arrays") and self.suspects:
            lines.append(f"Suspect samples: {listed(self.suspects, NAMED_SUSPECTS)}")
        preview = self.flagged_pairs if self.has("flagged_pairs") else None
        return Overview("Correlations", lines, preview)
