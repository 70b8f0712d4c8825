"""The enrichment's section: what the modules are, and whether the network knows biology."""

import pandas as pd

from celweave.enrichment import labels, leads, overlap
from celweave.enrichment.report import figures
from celweave.enrichment.scores import SHUFFLES
from celweave.enrichment.tables import EnrichmentTables
from celweave.formats.wording import counted, listed, percent
from celweave.report.citations import ASHBURNER_2000, BALLOUZ_2017, BENJAMINI_1995
from celweave.report.section import Finding, Heading, Plot, Section, Table

_NAMED_MODULES = 4
_SHOWN_SETS, _SHOWN_LEADS = 30, 600
_FEW_ANNOTATED = 0.25


def enrichment_section(result: EnrichmentTables, modules: pd.DataFrame) -> Section:
    about = result.enrichment_summary
    section = Section(
        "What the modules are",
        f"Each module and submodule is compared with {counted(about.tested_sets, 'gene set')} from "
        f"{listed(about.sources)}. The background is the network's own "
        f"{counted(about.background, 'annotated gene')}, each counted once. A label says what a "
        "module is rich in; most of its genes may lie outside that set.",
    )
    if about.background < _FEW_ANNOTATED * about.nodes:
        text = (
            f"The gene sets cover only {about.background:,} of the network's {about.nodes:,} "
            "genes, so a module without a label may still have a clear role."
        )
        section.findings.append(Finding(text, warning=True))
    if len(modules):
        _add_labels(section, result, modules)
    _add_score(section, result)
    if about.has_go:
        section.methods.append(
            "A Gene Ontology term (Ashburner et al. 2000) included the genes of the terms below "
            "it, on evidence of any kind."
        )
        section.citations.append(ASHBURNER_2000)
    return section


def _add_labels(section: Section, result: EnrichmentTables, modules: pd.DataFrame) -> None:
    table, about, rate = result.enrichment, result.enrichment_summary, f"{overlap.FDR:.0%}"
    section.findings.append(Finding(_summary(table, modules)))
    broad = f" (for GO, at most {labels.MOST_GO_GENES})" if about.has_go else ""
    section.methods.append(
        f"Modules and submodules were tested for over-representation of {about.tested_sets:,} "
        f"gene sets with at least {labels.FEWEST_GENES} genes in the network{broad}, from "
        f"{listed(about.sources)}, by the hypergeometric test against the network's "
        f"{about.background:,} annotated genes. The "
        f"false discovery rate was held to {rate} over all tests (Benjamini and Hochberg 1995), "
        f"and within each module (Simes' test); an overlap also needed {overlap.FEWEST_SHARED} "
        f"genes, and p ≤ {overlap.P_AMONG_ALL} against all of the network's genes. "
        "Sets whose genes in a module overlapped by a "
        f"Jaccard index of {leads.ALIKE} or more were grouped, and each module was named after the "
        "most specific of its strong leading sets."
    )
    section.citations.append(BENJAMINI_1995)
    if table.empty:
        return
    path = EnrichmentTables.enrichment.path
    caption = (
        "The leading sets of each module, its label first. Beside each bar: how many of the set's "
        "genes in the network are in this module, and how many times more that is than by chance."
    )
    figure = figures.enrichment_figure(result)
    section.items += [Heading("Gene sets"), Plot("enrichment", "Labels", caption, figure, path)]
    leading = table[table["set"] == table["lead"]].drop(columns="lead")
    caption = (
        "Each row stands for a group of near-identical sets; the file lists them all. overlap: the "
        "genes in both. fold: how many times more than by chance. annotated: the module's genes "
        "that are in the background."
    )
    whole = leading["submodule"] == 0
    if whole.any():
        shown = _readable(leading[whole].drop(columns="submodule"), "module", 5)
        section.items.append(
            Table("The leading sets of modules", caption, shown, path, _SHOWN_LEADS)
        )
    if not whole.all():
        shown = _readable(leading[~whole], "submodule", 2)
        title = "The leading sets of submodules"
        section.items.append(Table(title, caption, shown, path, _SHOWN_LEADS))


def _readable(leading: pd.DataFrame, level: str, each: int) -> pd.DataFrame:
    """The first few of each module, with the long lists of genes last."""
    return leading.groupby(level).head(each)[[*leading.columns.drop(["p", "genes"]), "genes"]]


def _summary(table: pd.DataFrame, modules: pd.DataFrame) -> str:
    if table.empty:
        return "No module holds more genes of any gene set than chance allows, so none has a label."
    tops = table[table["submodule"] == 0].drop_duplicates("module")
    text = f"{len(tops):,} of {counted(len(modules), 'module')}"
    if parts := table.loc[table["submodule"] > 0, "submodule"].nunique():
        text += f" and {counted(parts, 'submodule')}"
    technical = modules.loc[modules["kind"] == "technical", "module"]
    clearest = tops[~tops["module"].isin(technical)].nsmallest(_NAMED_MODULES, "p")
    named = [
        f"module {row.module}, {row.name} ({row.fold:.1f}-fold)" for row in clearest.itertuples()
    ]
    examples = f" The clearest: {'; '.join(named)}." if named else ""
    return f"Gene sets give a label to {text}.{examples}"


def _add_score(section: Section, result: EnrichmentTables) -> None:
    whole = next(result.score.itertuples())
    section.items.append(Heading("Does this network know biology?"))
    if not whole.sets:
        section.items.append("No gene set has a size that suits this score.")
        return
    verdict = "knows biology" if whole.above_chance else "is not clearly above chance"
    text = (
        f"The network {verdict}: a gene's neighbours predict its gene sets with a score of "
        f"{whole.auroc:.3f}, against {whole.chance:.3f} with the genes' names shuffled (1 is "
        "perfect)."
    )
    if 2 * whole.connected < whole.genes:
        text += f" Only {percent(whole.connected / whole.genes)} of these genes have an edge."
    section.findings.append(Finding(text, warning=not whole.above_chance))
    section.methods.append(
        f"The network was scored by neighbour voting (after Ballouz et al. 2017): the mean area "
        f"under the ROC curve, over {counted(whole.sets, 'gene set')}, for predicting a gene's "
        f"membership from that of its neighbours, against {SHUFFLES} shuffles of the genes' names."
    )
    section.citations.append(BALLOUZ_2017)
    caption = (
        f"For each of {counted(whole.sets, 'set')}, the chance that a member has a larger share of "
        "its neighbours in the set than a gene outside it has. Many sets are not co-expressed in "
        "any one study, so the mean stays far from 1."
    )
    path, figure = EnrichmentTables.set_scores.path, figures.score_figure(result)
    section.items += [
        Plot("score", "How well neighbours predict gene sets", caption, figure, path),
        Table("The sets that it knows best", "", result.set_scores, path, _SHOWN_SETS),
    ]
