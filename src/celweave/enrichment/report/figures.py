"""The enrichment's figures."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from celweave.enrichment.tables import EnrichmentTables
from celweave.numerics.colours import module_colour
from celweave.report import style
from celweave.report.method_names import method_label

MOST_BARS = 45
_BARS_PER_MODULE = 3
_SMALLEST_Q = 1e-300


def enrichment_figure(result: EnrichmentTables) -> Figure:
    table = result.enrichment
    leads = table[table["set"] == table["lead"]]
    by_module = (leads["submodule"] == 0).any()
    leads = leads[(leads["submodule"] == 0) == by_module]
    level = "module" if by_module else "submodule"
    each = int(np.clip(MOST_BARS // leads[level].nunique(), 1, _BARS_PER_MODULE))
    shown = leads.groupby(level).head(each).nsmallest(MOST_BARS, "q").sort_index()

    figure, axes = style.new_figure(height=0.9 + 0.2 * len(shown))
    places, lengths = np.arange(len(shown)), -np.log10(shown["q"].clip(lower=_SMALLEST_Q))
    bars = axes.barh(places, lengths, color=[module_colour(m) for m in shown["module"]])
    counts = [f"{row.overlap} of {row.set_size}, {row.fold:.1f}×" for row in shown.itertuples()]
    axes.bar_label(bars, counts, padding=3, fontsize=7, color=style.GREY)
    names = zip(shown["name"], shown[level], strict=True)
    axes.set_yticks(places, [f"{style.short(name, 64)}  {number:>3}" for name, number in names])
    axes.set(xlabel="Evidence (−log10 q)", ylabel=f"Gene set and {level}")
    axes.set(xlim=(0, 1.25 * lengths.max()), ylim=(len(shown) - 0.4, -0.6))
    axes.tick_params(axis="y", length=0)
    return figure


def score_figure(result: EnrichmentTables) -> Figure:
    whole = result.score.iloc[0]
    figure, axes = style.new_figure(width=6, height=2.8)
    axes.hist(result.set_scores["auroc"], np.linspace(0, 1, 51), color=style.LIGHT_GREY)
    lines = [
        axes.axvline(whole["auroc"], color=style.BLUE),
        axes.axvline(whole["chance"], color=style.INK, linestyle="--"),
    ]
    labels = [f"This network: {whole['auroc']:.3f}", f"Names shuffled: {whole['chance']:.3f}"]
    style.legend_above(figure, lines, labels)
    least = min(0.3, result.set_scores["auroc"].min() - 0.02)
    axes.set(xlabel="How well neighbours predict a set (AUROC)", ylabel="Sets", xlim=(least, 1))
    return figure


def method_figure(scores: pd.DataFrame) -> Figure:
    ranked = scores.sort_values("auroc", ascending=False, kind="stable")
    figure, axes = style.new_figure(width=6, height=0.9 + 0.3 * len(ranked))
    axes.axvline(ranked["auroc"].iloc[0], color=style.LIGHT_GREY, linestyle="--")
    for place, row in enumerate(ranked.itertuples()):
        colour, noise = style.method_colour(row.method), row.noise if np.isfinite(row.noise) else 0
        axes.errorbar(row.auroc, place, xerr=noise, fmt="o", color=colour)
    axes.set_yticks(range(len(ranked)), map(method_label, ranked["method"]))
    axes.set(xlabel="How well neighbours predict gene sets (AUROC)", ylim=(len(ranked) - 0.5, -0.5))
    return figure
