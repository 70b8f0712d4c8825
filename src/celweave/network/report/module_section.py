"""The part of the network's section on modules, their hubs, and traits."""

import pandas as pd

from celweave.correlation.stored import Correlations
from celweave.design.roles import StudyDesign
from celweave.formats.wording import counted, listed
from celweave.network import kinds
from celweave.network.clustering import choices
from celweave.network.graph import hub_table
from celweave.network.report import module_figures as figures
from celweave.network.report import tree_section
from celweave.network.tables import NetworkTables
from celweave.report.citations import TRAAG_2019
from celweave.report.section import Finding, Heading, Plot, Section, Table, filled_columns
from celweave.settings.network import ModuleSettings

_NAMED = 3  # modules in a finding
_FEW_SAMPLES = 24


def add_modules(section: Section, network: NetworkTables, settings: ModuleSettings) -> None:
    if settings.method == "tree":
        tree_section.add_soft_threshold(section, network, settings)
    if not settings.modules:
        section.items.append("Modules were not sought, since network.modules is false.")
        return
    section.findings.append(_count(network, settings))
    section.items.append(Heading("Modules"))
    if settings.method == "tree":
        tree_section.add_tree(section, network, settings)
    else:
        _describe_graph(section, settings)
    if settings.test_members:
        section.methods.append(
            "A module was kept if it was tighter than any choice among unrelated genes would be, "
            "and a gene if it fitted the mean of the other members better than "
            f"{100 * (1 - choices.FALSE_MEMBERS):g}% of permuted genes fitted their best module."
        )
    if len(network.modules):
        _add_subgroups(section, network.modules)
        _add_technical(section, network.modules)
        _add_tables(section, network)
    else:
        section.items.append("No module was found.")


def _count(network: NetworkTables, settings: ModuleSettings) -> Finding:
    sizes, genes, samples = network.modules["genes"], len(network.nodes), len(network.eigengenes)
    if not len(sizes):
        text = (
            f"No module was found: no {settings.smallest_module} or more genes move together more "
            "than chance would allow. More samples, or a lower network.min_module_size, may help."
        )
        return Finding(text, warning=True)
    text = f"{sizes.sum():,} of {genes:,} genes form one module."
    if len(sizes) > 1:
        text = (
            f"{sizes.sum():,} of {genes:,} genes fall into {len(sizes)} modules, of "
            f"{sizes.min():,} to {sizes.max():,} genes."
        )
    if len(inner := network.submodules["genes"]):
        text += f" Within, {inner.sum():,} genes form {counted(len(inner), 'submodule')}."
    elif settings.method == "graph":
        text += " The samples support no finer structure, so there are no submodules."
    weak = (network.modules["stability"] < figures.HOLDS).sum()
    if weak:
        text += (
            f" {counted(weak, 'module')} held poorly in samples that were set aside (stability "
            f"below {figures.HOLDS}), and may not recur in another study."
        )
    if samples < _FEW_SAMPLES:
        text += f" With {samples} samples, only the closest members of a module can be shown."
    return Finding(text, warning=2 * weak > len(sizes))


def _describe_graph(section: Section, settings: ModuleSettings) -> None:
    section.items.append(
        "A module is a set of genes that are each other's nearest neighbours, once the few broad "
        "differences between samples no longer outweigh all else. A submodule is a tighter set "
        "within one, often a pathway or complex. Only those that the samples support are shown."
    )
    section.methods.append(
        "Genes were placed by the eigenvectors of the correlation matrix, with the eigenvalues "
        f"levelled, and linked to their {choices.NEIGHBOURS} nearest by mutual rank. Modules of at "
        f"least {settings.smallest_module} genes, and submodules of at least "
        f"{choices.SMALLEST_SUBMODULE} within them, were found by the Leiden algorithm "
        "(Traag et al. 2019) with the constant Potts model. Modules that the samples could not "
        "tell apart were merged. Genes that stood out in the same few samples (by over "
        f"{choices.STANDS_OUT} robust standard deviations, in at least "
        f"{choices.SMALLEST_SUBGROUP}) formed subgroup modules."
    )
    section.citations.append(TRAAG_2019)


def _add_subgroups(section: Section, modules: pd.DataFrame) -> None:
    found = modules[modules["kind"] == kinds.SUBGROUP]
    if found.empty:
        return
    # Those that the sample sheet explains come first.
    found = found.sort_values("subgroup_levels", key=lambda levels: levels == "", kind="stable")
    examples = []
    for row in found.head(_NAMED).itertuples():
        samples, level = row.subgroup_samples.split("; "), row.subgroup_levels.split("; ")[0]
        which = f"{len(samples)} samples, mostly {level}" if level else listed(samples, 4)
        examples.append(f"module {row.module} ({row.genes:,} genes) in {which}")
    section.findings.append(
        Finding(
            f"In {counted(len(found), 'module')}, the genes stand out in the same few samples, "
            f"which may be a subtype: {'; '.join(examples)}."
        )
    )
    caption = (
        "These genes are high, or low, in a few samples. A robust correlation sets those samples "
        "aside, so such genes may share no edge. subgroup_levels are those of the sample sheet "
        "that most of the samples have."
    )
    shown = found.filter(regex="^(module|genes|top_|subgroup_)")
    path = NetworkTables.modules.path
    section.items.append(Table("Subgroups", caption, filled_columns(shown), path))


def _add_technical(section: Section, modules: pd.DataFrame) -> None:
    section.methods.append(
        "A module was marked as technical if its eigengene correlated with a measure of the "
        f"samples' quality more than with any trait, and at {kinds.CHIPS_FOLLOW} or more "
        f"({kinds.FOLLOWS} for a matrix, {kinds.RATIOS_FOLLOW} for log ratios). So was "
        "one whose genes varied little, and moved with the median of the network's least variable "
        "quarter and against the mean of its other genes, which is how a shift by "
        "normalization shows."
    )
    found = modules[modules["kind"] == kinds.TECHNICAL]
    if len(found):
        text = (
            f"Technical, and not to be read as biology: module{'s' * (len(found) > 1)} "
            f"{listed([*map(str, found['module'])], 12)} ({found['genes'].sum():,} genes). Such a "
            "module follows a measure of the samples' quality more closely than any trait: here "
            f"{listed(list(found['quality_measure'].value_counts().index))}."
        )
        if kinds.COMMON_SHIFT in set(found["quality_measure"]):
            text += (
                f" {kinds.COMMON_SHIFT} is a small rise or fall of all genes in a sample, as when "
                "normalization makes up for many genes that really changed."
            )
        section.findings.append(Finding(text, warning=True))


def _add_tables(section: Section, network: NetworkTables) -> None:
    section.methods.append(
        f"Stability was the correlation, in each of {choices.FOLDS} parts of the samples, of a "
        "module's genes with the mean of the neighbours that they had in the other parts, times "
        "the square root of the share of those neighbours that were in the module."
    )
    caption = (
        "variance_explained is the share of the variation that the eigengene holds. stability, "
        "from 0 to 1, is how well it holds in samples that did not define it."
    )
    if network.modules["top_set"].ne("").any():
        caption += " top_set is the gene set that names it."
    else:
        caption += " None has a label; those come from gene sets (--gene-sets go, or a GMT file)."
    hidden = ["subgroup_samples", "subgroup_levels"]
    modules = filled_columns(network.modules.drop(columns=hidden))
    section.items.append(Table("Modules", caption, modules, NetworkTables.modules.path))
    inner = network.submodules[network.submodules["kind"] != kinds.TECHNICAL]
    if len(inner):
        inner = inner.drop(columns=hidden).sort_values("stability", ascending=False, kind="stable")
        caption = "The most stable come first. Technical ones are only in the file."
        path = NetworkTables.submodules.path
        section.items.append(Table("Submodules", caption, filled_columns(inner), path))


def add_figures(
    section: Section, network: NetworkTables, matrix: Correlations, design: StudyDesign
) -> None:
    traits = figures.followed_traits(network, {**design.categorical, **design.numeric})
    order = f" Samples are in the order of {next(iter(traits))}, the top strip." if traits else ""
    dots = ", and dots their submodules" if len(network.submodules) else ""
    hubs = (
        "The genes that follow the eigengene most closely (kME, the size of the dot), clockwise "
        f"from the top. Lines join those that correlate at {figures.LINKED} or more, either way."
    )
    if len(network.modules) > figures.MOST_RINGS:
        hubs += f" The {figures.MOST_RINGS} largest modules are drawn."
    section.items += [
        Plot(
            "module_stability",
            "How well the modules hold",
            f"Bars are modules{dots}. Noise would give 0. Below the dotted "
            "line, expect little of a set to recur in another study.",
            figures.module_stability_figure(network),
            NetworkTables.modules.path,
        ),
        Plot(
            "eigengenes",
            "Eigengenes",
            "An eigengene is a module's typical profile. Red marks the samples in which the module "
            "is high. A row that stands out in one sample alone may reflect a faulty array."
            + order,
            figures.eigengene_figure(network, traits),
            NetworkTables.eigengenes.path,
        ),
        Plot(
            "hubs",
            "The hubs of each module",
            hubs,
            figures.hub_figure(network, matrix),
            hub_table(network.nodes),
        ),
    ]
