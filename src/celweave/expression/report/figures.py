"""One gene's values across the samples."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from celweave.numerics.colours import category_colour
from celweave.report.style import legend_above, must_stand_upright, new_figure, short

MOST_NAMED = 60


def gene_figure(values: pd.DataFrame, title: str) -> Figure:
    """`values` has a row for each probeset, and a column for each sample."""
    figure, axes = new_figure(height=3.6)
    x, lines = np.arange(values.shape[1]) + 1, []
    for number, row in enumerate(values.to_numpy()):
        lines += axes.plot(x, row, "o-", color=category_colour(number), linewidth=0.5)
    if len(x) <= MOST_NAMED:
        names = [short(name) for name in values.columns]
        axes.set_xticks(x, names, rotation=90 if must_stand_upright(names) else 0)
    else:
        axes.set_xlabel("Sample, by its column in the matrix")
    axes.set(title=short(title, 60), ylabel="Expression (log2)")
    legend_above(figure, lines, [short(name) for name in values.index])
    return figure
