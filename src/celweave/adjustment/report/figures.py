"""The samples before and after the adjustment."""

import numpy as np
from matplotlib.figure import Figure

from celweave.adjustment.tables import AdjustmentTables
from celweave.qc.report.similarity_figures import colour_by_class, colour_by_number
from celweave.report.style import new_figure, short

_MOST_SHOWN = 2  # of the removed columns, and of the protected ones


def pca_figure(adjusted: AdjustmentTables) -> Figure:
    """A row of panels for each column that colours the samples."""
    summary = adjusted.summary
    shown = summary.adjustment.removed[:_MOST_SHOWN] + summary.adjustment.protected[:_MOST_SHOWN]
    figure, grid = new_figure(len(shown), 2, height=2.7 * len(shown) + 0.3, squeeze=False)
    for variable, row in zip(shown, grid, strict=True):
        for state, axes in zip(("before", "after"), row, strict=True):
            scores, shares = adjusted.pca[adjusted.pca["values"] == state], getattr(summary, state)
            x, y = scores[["PC1", "PC2"]].to_numpy().T
            colour = colour_by_class if variable.levels else colour_by_number
            colour(axes, x, y, float(np.clip(1400 / len(x), 5, 40)), variable.values)
            axes.set_title(f"{state.capitalize()}, by {short(variable.name)}")
            axes.set(xlabel=f"PC1 ({shares[0]:.0%})", ylabel=f"PC2 ({shares[1]:.0%})")
            axes.locator_params(nbins=4)
            axes.margins(0.1)
    return figure
