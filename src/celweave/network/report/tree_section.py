"""The part of the network's section that only the tree has."""

import numpy as np

from celweave.network.report import module_figures as figures
from celweave.network.tables import NetworkTables
from celweave.network.tree.power import GOOD_FIT
from celweave.report.citations import LANGFELDER_2008, LANGFELDER_2008_TREE_CUT
from celweave.report.section import Finding, Heading, Plot, Section
from celweave.settings.network import ModuleSettings

_LOOSE_KME, _MANY_LOOSE = 0.3, 0.1  # the second is a share of the genes in modules


def add_soft_threshold(section: Section, network: NetworkTables, settings: ModuleSettings) -> None:
    found = network.module_summary
    reason = {
        "set": "the one in network.power",
        "fit": f"the lowest with a scale-free fit above R² = {GOOD_FIT}",
        "default": "the default for this number of samples, since no power from 1 to 20 gave a "
        f"scale-free fit above R² = {GOOD_FIT}",
    }[found.power_source]
    base = "(1 + correlation) / 2" if settings.signed else "their absolute correlation"
    text = f"The link between two genes is {base}, raised to the power {found.power:g}: {reason}."
    if found.power_source == "default":
        text += " A poor fit usually means few samples, or one difference that moves most genes."
    if found.slope > 0:
        text += (
            " At this power well-connected genes outnumber poorly connected ones (the slope is "
            "positive), so hubs mean little: check for a batch or a dominant group."
        )
    caption = (
        "A power suppresses weak correlations. The fit is high when few genes have many "
        "connections and most have few; it is negative when the reverse holds. The upright line "
        "is the power that was used."
    )
    figure, path = figures.soft_threshold_figure(network), NetworkTables.soft_threshold.path
    plot = Plot("soft_threshold", "Choice of the power", caption, figure, path)
    section.items += [Heading("Soft threshold"), text, plot]
    kind = "signed" if settings.signed else "unsigned"
    section.methods.append(
        f"Connectivity was taken from {kind} adjacency at power {found.power:g}, "
        f"{'set in advance' if found.power_source == 'set' else reason} "
        "(Langfelder and Horvath 2008)."
    )
    section.citations.append(LANGFELDER_2008)


def add_tree(section: Section, network: NetworkTables, settings: ModuleSettings) -> None:
    found, nodes = network.module_summary, network.nodes
    section.methods.append(
        "Genes were clustered in one tree by average linkage on topological overlap. Modules came "
        "from the hybrid dynamic tree cut (Langfelder et al. 2008; minimum size "
        f"{settings.smallest_module}, deep split {settings.deep_split}), and were merged where "
        f"their eigengenes' correlation exceeded {1 - settings.merge_height:g}."
    )
    section.citations.append(LANGFELDER_2008_TREE_CUT)
    if found.power_source == "default":
        text = "No soft threshold gave a scale-free network, so the default power"
        section.findings.append(Finding(f"{text}, {found.power:g}, was used."))
    kme = nodes["kme"].dropna()
    loose = ((kme if settings.signed else abs(kme)) < _LOOSE_KME).sum()
    if not settings.test_members and loose > _MANY_LOOSE * len(kme):
        text = (
            f"Members were not tested, and {loose:,} barely follow their module (kME below "
            f"{_LOOSE_KME}): filter network/nodes.tsv on kme before reading a module as a list."
        )
        section.findings.append(Finding(text, warning=True))
    if not settings.test_members and np.any(np.array(found.unmerged)[nodes["module"] == 0]):
        section.methods.append(
            "Because of missing values, genes whose correlation with their module's eigengene was "
            "not significant (Fisher's z, p > 0.05) were left unassigned."
        )
    caption = (
        "Each leaf is a gene, and deep branches are tight groups. The bands colour the genes by "
        "module, as the tree was cut and in the end; grey is none."
    )
    figure, path = figures.dendrogram_figure(network), NetworkTables.dendrogram.path
    section.items.append(Plot("dendrogram", "The tree of genes", caption, figure, path))
