"""The score of each normalization, for the section that compares them."""

import pandas as pd

from celweave.enrichment.report.figures import method_figure
from celweave.enrichment.resources import NEIGHBOURS
from celweave.enrichment.tables import EnrichmentTables
from celweave.formats.wording import counted, listed
from celweave.report.citations import BALLOUZ_2017
from celweave.report.method_names import method_label
from celweave.report.section import Finding, Heading, Plot, Section, Table

_HEADINGS = {
    "method": "Method",
    "auroc": "Score",
    "behind_best": "Behind the best",
    "noise": "Noise",
    "within_noise": "Within noise",
}


def add_method_scores(section: Section, scores: pd.DataFrame) -> None:
    if len(scores) < 2:
        return
    named = scores.assign(method=scores["method"].map(method_label))
    ranked = named.sort_values("auroc", ascending=False, kind="stable")
    section.findings.append(Finding(_verdict(ranked)))
    first = next(ranked.itertuples())
    section.methods.append(
        f"Each normalization was also scored by how well a gene's most correlated neighbours (up "
        f"to {NEIGHBOURS}) among {first.genes:,} genes predicted its membership of "
        f"{counted(first.sets, 'gene set')} (after Ballouz et al. 2017)."
    )
    section.citations.append(BALLOUZ_2017)
    caption = (
        "Genes that work together tend to be correlated, so a more accurate normalization should "
        "find more of them. Chance is about 0.5. A bar that reaches the dashed line is within "
        "noise of the best."
    )
    path, title = EnrichmentTables.method_scores.path, "Known biology under each normalization"
    section.items += [
        Heading("Known biology"),
        Plot("known_biology", title, caption, method_figure(scores), path),
        Table(title, "", ranked[list(_HEADINGS)].round(4).rename(columns=_HEADINGS), path),
    ]


def _verdict(ranked: pd.DataFrame) -> str:
    best, low = ranked.iloc[0], ranked["auroc"].min()
    behind = ranked[~ranked["within_noise"]]
    if behind.empty:
        return (
            f"All methods recover known gene sets about equally well (scores of {low:.3f} to "
            f"{best['auroc']:.3f}; chance is about 0.5): the differences are within noise."
        )
    text = (
        f"Known gene sets are recovered best under {best['method']} ({best['auroc']:.3f}; chance "
        "is about 0.5)"
    )
    if tied := ranked.loc[ranked["within_noise"], "method"].tolist()[1:]:
        text += f", with {listed(tied)} within noise of it"
    worse = [f"{row.method} ({row.auroc:.3f})" for row in behind.itertuples()]
    return f"{text}. Clearly behind: {listed(worse)}."
