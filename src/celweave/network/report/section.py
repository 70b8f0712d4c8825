"""The network's section: genes and edges, then the parts on modules and stability."""

from collections import Counter
from dataclasses import replace
from math import comb

import pandas as pd

from celweave.correlation.stored import Correlations
from celweave.design.roles import StudyDesign
from celweave.design.words import calibrated_for
from celweave.formats.wording import listed
from celweave.network import genes as status
from celweave.network.report import module_section, trait_section
from celweave.network.report.edge_figures import AGREEMENTS, null_figure, stability_figure
from celweave.network.tables import NetworkTables
from celweave.report.citations import BENJAMINI_1995
from celweave.report.method_names import method_label
from celweave.report.section import Finding, Heading, Plot, Section, Table, filled_columns
from celweave.settings.network import BuildSettings, EdgeSettings

_LEFT_OUT = {
    status.CONTROL: "as controls",
    status.TOO_MANY_MISSING: "with too many missing values",
    status.NO_SPREAD: "with one value in most samples",
    status.NOT_EXPRESSED: "as not expressed",
    status.OTHER_PROBESET: "since another probeset stands for their gene",
    status.LESS_VARIABLE: "as less variable",
}
_REMOVED = {
    status.CONTROL: "control probesets",
    status.TOO_MANY_MISSING: "genes with too many missing values",
    status.NOT_EXPRESSED: "probesets that stayed at the background",
    status.OTHER_PROBESET: "all but the brightest probeset of each gene",
}
_WIDESPREAD = 0.25  # of the pairs
_MANY_UNUSABLE = 0.1  # of the genes
_OFF_CENTRE = 0.1
_SHOWN_EDGES = 200
_STABILITY_HEADINGS = {
    "method": "Method",
    "modules": "Modules found",
    **{column: f"Agreement: {name.lower()}" for column, name in AGREEMENTS.items()},
    "random_pairs_mean": "Mean of random pairs",
}


def network_section(
    network: NetworkTables, matrix: Correlations, settings: BuildSettings, design: StudyDesign
) -> Section:
    section = _start_section(network.genes)
    # The Methods start with the edges, but a reader wants the modules first.
    edges = replace(section, findings=[], items=[])
    _add_edges(edges, network, settings)
    section.methods += calibrated_for(design)
    module_section.add_modules(section, network, settings)
    if len(network.modules):
        module_section.add_figures(section, network, matrix, design)
        trait_section.add_traits(section, network, design, settings.fdr)
    section.findings += edges.findings
    section.items += edges.items
    if network.has("stability"):
        _add_stability(section, network)
    return section


def _start_section(genes: pd.DataFrame) -> Section:
    counts = Counter(genes["status"])
    chosen = counts[status.CHOSEN]
    left_out = [f"{counts[key]:,} {words}" for key, words in _LEFT_OUT.items() if counts[key]]
    section = Section(
        "Co-expression network",
        f"The network has {chosen:,} genes. An edge joins two whose correlation, positive or "
        "negative, is too strong for chance; it does not show that one regulates the other. A "
        "module is a group of genes that rise and fall together. "
        + (f"Genes left out: {listed(left_out)} (network/genes.tsv). " if left_out else "")
        + "For Cytoscape, open network/network.xgmml in the results folder.",
    )
    which = "with the greatest" if counts[status.LESS_VARIABLE] else "with a non-zero"
    removed = listed([words for key, words in _REMOVED.items() if counts[key]])
    section.methods.append(
        f"The network was built on the {chosen:,} genes {which} median absolute deviation"
        + (f", after {removed} were removed." if removed else ".")
    )
    unusable = genes[genes["status"].isin([status.TOO_MANY_MISSING, status.NO_SPREAD])]
    if len(unusable) > _MANY_UNUSABLE * len(genes):
        reasons = [f"{counts[key]:,} {_LEFT_OUT[key]}" for key in unusable["status"].unique()]
        text = f"{len(unusable):,} of {len(genes):,} genes cannot enter the network: "
        section.findings.append(Finding(f"{text}{listed(reasons)}.", warning=True))
    if len(unusable):
        caption = (
            "These have no robust correlation. no_spread: over half of the values are the same. "
            "too_many_missing: values in under half of the samples, or in fewer than "
            f"{status.MIN_SHARED_SAMPLES}."
        )
        section.items.append(
            Table("Genes that cannot be used", caption, unusable, NetworkTables.genes.path)
        )
    return section


def _add_edges(section: Section, network: NetworkTables, settings: EdgeSettings) -> None:
    rate, per_gene = f"{100 * settings.fdr:g}%", settings.edges_per_gene
    found, exported = network.edge_summary, len(network.edges)
    significant, tested, pairs = found.significant, found.tested, comb(len(network.nodes), 2)
    if significant:
        text = (
            f"{significant:,} of {tested:,} pairs of genes are co-expressed, at a false discovery "
            f"rate of {rate}."
        )
        if significant > _WIDESPREAD * tested:
            text += (
                " So many point to broad differences between the samples, such as groups or "
                "batches, so a single edge says little."
            )
        if significant > exported:
            text += (
                f" The exported network keeps each gene's {per_gene} strongest: "
                f"{exported:,} edges, leaving out {significant - exported:,}."
            )
    else:
        text = (
            f"No pair of genes is co-expressed at a false discovery rate of {rate}: among "
            f"{tested:,} pairs, the strongest could be chance. More samples, or fewer genes "
            "(network.genes), would give more power."
        )
    if untested := pairs - tested:
        text += (
            f" The other {untested:,} of all {pairs:,} pairs were not tested: they share "
            f"fewer than {status.MIN_SHARED_SAMPLES} samples, or their correlation is undefined."
        )
    section.findings.append(Finding(text, warning=not significant))
    section.methods.append(
        "Each pair's p-value came from a null distribution made by permuting the samples of the "
        "same genes, with its tail estimated by multilevel splitting. Edges were called at a false "
        f"discovery rate of {rate} (Benjamini and Hochberg 1995), and each gene's {per_gene} "
        "strongest were exported."
    )
    section.citations.append(BENJAMINI_1995)

    section.items.append(Heading("Edges"))
    if tested:
        caption = (
            "The dashed line is what these genes give when their samples are shuffled. Where the "
            "observed line is far above it, few pairs are there by chance."
        )
        if found.cutoff is not None:
            caption += (
                f" A pair with {found.cutoff_samples} samples needs an absolute correlation "
                f"of {found.cutoff:.3g} to be an edge."
            )
        figure, path = null_figure(network), NetworkTables.null.path
        section.items.append(Plot("null", "Correlations against chance", caption, figure, path))
    if significant:
        caption = (
            "q is the lowest false discovery rate at which the pair is an edge. The calibration "
            "stops at a floor, so the strongest edges may share a p and q that are upper bounds."
        )
        shown, path = filled_columns(network.edges), NetworkTables.edges.path
        section.items.append(Table("The strongest edges", caption, shown, path, _SHOWN_EDGES))


def _add_stability(section: Section, network: NetworkTables) -> None:
    summary = network.stability
    named = summary.assign(method=summary["method"].map(method_label))
    reference, others = named.iloc[0], named.iloc[1:]
    normalized = others[others["method"] != method_label("none")]
    sentences = []
    if len(normalized):
        sentences.append(
            f"Between {reference['method']} and the other normalizations, the strongest 1% of "
            f"pairs overlap by {_span(100 * normalized['strongest_jaccard'], '.0f')}%"
        )
        if len(modules := normalized["module_ari"].dropna()):
            sentences[0] += f", and modules agree at {_span(modules, '.2f')} (1 is identical)"
    shifted = named[named["random_pairs_mean"].abs() > _OFF_CENTRE]
    if len(shifted):
        means = [f"{row.method} ({row.random_pairs_mean:+.2f})" for row in shifted.itertuples()]
        sentences.append(
            f"The correlations of random gene pairs do not centre on zero in the {listed(means)} "
            "data, so differences between whole arrays may pass for co-expression there"
        )
    else:
        sentences.append("The correlations of random gene pairs centre on zero, as they should")
    warning = reference["method"] in set(shifted["method"])
    section.findings.append(Finding(". ".join(sentences) + ".", warning))

    centring = "should centre on zero: a shift means that array-wide differences remain"
    caption = f"Random pairs of genes {centring}."
    if len(others):
        caption = (
            f"Left: the network of the {reference['genes']:,} most variable genes under each "
            f"method, against {reference['method']}; 1 is identical. Correlations are compared "
            "by their own correlation, sets of pairs by the share in both among those in either, "
            "and modules by the adjusted Rand index, with the genes in no module as one more. "
            f"Right: random pairs of genes {centring}."
        )
        compared = "edges were compared by Jaccard's index"
        if summary["modules"].notna().any():
            compared += " and modules by the adjusted Rand index"
        section.methods.append(
            f"The network of the {reference['genes']:,} most variable genes was rebuilt under "
            f"each normalization; {compared}."
        )
    shown = named[list(_STABILITY_HEADINGS)].dropna(axis=1, how="all").round(3)
    shown = shown.rename(columns=_STABILITY_HEADINGS)
    path, figure = NetworkTables.stability.path, stability_figure(network)
    section.items += [
        Heading("Stability across normalizations"),
        Plot("stability", "Does the normalization change the network?", caption, figure, path),
        Table("Network stability", "The first row is the reference.", shown, path),
    ]


def _span(values: pd.Series, form: str) -> str:
    return " to ".join(dict.fromkeys(format(value, form) for value in (values.min(), values.max())))
