"""Modules against traits."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from celweave.network.report.module_figures import module_map
from celweave.network.tables import NetworkTables
from celweave.report.style import INK

MOST_TRAITS, MOST_NUMBERED = 20, 60  # so that each cell has room for its number


def signed_tests(traits: pd.DataFrame) -> pd.DataFrame:
    """The tests of numbers and of single levels, each with a `name` for its trait and level."""
    levels = traits["trait"] + " = " + traits["level"]
    named = traits.assign(name=levels.where(traits["level"] != "", traits["trait"]))
    return named.dropna(subset="correlation")


def trait_figure(network: NetworkTables, fdr: float) -> Figure:
    tests, sizes = signed_tests(network.module_traits), network.modules["genes"]
    shown = tests.sort_values("p").drop_duplicates(["trait", "level"]).head(MOST_TRAITS)
    shown = shown.sort_values(["trait", "level"])
    cells = tests.pivot(index=["trait", "level"], columns="module", values=["correlation", "q"])
    cells = cells.loc[pd.MultiIndex.from_frame(shown[["trait", "level"]])]
    modules = range(1, len(sizes) + 1)
    rho, q = (cells[key].reindex(columns=modules).to_numpy(float).T for key in ("correlation", "q"))
    figure, axes = module_map(rho, sizes, list(shown["name"]), 1, "Rank correlation")
    for (row, column), value in np.ndenumerate(rho):
        number = f"{value:z.2f}".replace("0.", ".") if len(sizes) <= MOST_NUMBERED else ""
        if not np.isnan(value) and (text := number + "*" * int(q[row, column] <= fdr)):
            colour = "white" if abs(value) > 0.6 else INK
            axes.text(
                column, row, text, ha="center", va="center", size=6.5, color=colour, in_layout=False
            )
    return figure
