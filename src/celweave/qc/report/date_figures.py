"""Which groups were scanned on which days."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from celweave.report.style import BLUE, INK, SKY, WIDTH, new_figure, short

MOST_GROUPS = 30
MOST_DAYS_NAMED = 16
MOST_DAYS_COUNTED = 24


def dates_figure(counts: pd.DataFrame) -> Figure:
    """`counts` has the columns day, group and arrays. Days are evenly spaced, in order."""
    named = counts["group"].replace("", "(no group)" if counts["group"].any() else "all arrays")
    totals = counts["arrays"].groupby(named, sort=False).sum()
    if len(totals) > MOST_GROUPS:
        named = named.where(named.isin(totals.nlargest(MOST_GROUPS - 1).index), "(other groups)")
    table = counts["arrays"].groupby([counts["day"], named]).sum().reset_index()
    x, days = pd.factorize(table["day"], sort=True)
    y, groups = pd.factorize(table["group"])  # by their first day
    arrays = table["arrays"].to_numpy()

    width = float(np.clip(2.5 + 0.8 * len(days), 5, WIDTH))
    figure, axes = new_figure(width=width, height=1.3 + 0.28 * len(groups))
    if len(days) <= MOST_DAYS_COUNTED:
        axes.scatter(x, y, 130 + 150 * arrays / arrays.max(), SKY, linewidths=0)
        for across, down, count in zip(x, y, arrays, strict=True):
            axes.text(across, down, str(count), ha="center", va="center_baseline", size=7, c=INK)
    else:
        axes.scatter(x, y, 5 + 90 * arrays / arrays.max(), BLUE, alpha=0.6, linewidths=0)
    ticks = np.unique(np.linspace(0, len(days) - 1, MOST_DAYS_NAMED).round().astype(int))
    axes.set_xticks(ticks, list(days[ticks]), rotation=90 if len(ticks) > 7 else 0)
    axes.set_yticks(np.arange(len(groups)), [short(name) for name in groups])
    margin = max(0.5, len(days) / 50)
    axes.set(xlim=(-margin, len(days) - 1 + margin), ylim=(len(groups) - 0.4, -0.6))
    axes.set_xlabel("Scan day")
    axes.grid(axis="y")
    return figure
