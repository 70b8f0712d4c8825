"""The part of the network's section on modules and traits."""

import pandas as pd

from celweave.design.roles import StudyDesign
from celweave.design.words import allowed_for, names
from celweave.formats.wording import listed
from celweave.network.graph import technical_modules
from celweave.network.report.trait_figures import MOST_TRAITS, signed_tests, trait_figure
from celweave.network.tables import NetworkTables
from celweave.report.section import Finding, Heading, Plot, Section, Table, filled_columns

_MOST_NAMED, _SHOWN_ROWS = 3, 300
_COLUMNS = (
    "The clearest come first. A row with no correlation is the overall test of a factor. effect is "
    "in standard deviations of the eigengene, and explained is a share of its variance. "
    "hub_correlation is high where the most central genes are also those most tied to the trait."
)


def add_traits(section: Section, network: NetworkTables, design: StudyDesign, fdr: float) -> None:
    nuisance = design.nuisance
    traits, path = network.module_traits, NetworkTables.module_traits.path
    section.items.append(Heading("Modules and traits"))
    if traits.empty:
        section.items.append(
            "There is no trait to relate the modules to. Give a sample sheet with numeric "
            "columns, or columns of groups, that differ between samples."
        )
        return
    technical = technical_modules(network)
    hits = traits[(traits["q"] <= fdr) & ~traits["module"].isin(technical)]
    uncounted = " Technical modules are not counted." if technical else ""
    section.findings.append(
        Finding(_finding(hits, len(network.modules) - len(technical)) + uncounted)
    )
    section.methods.append(_methods(design, len(traits)))
    caption = (
        "Red: the module is higher where the trait is higher, or in that group than in the "
        f"others. A star marks significance at a false discovery rate of {100 * fdr:g}%."
    )
    if nuisance.variables:
        caption += f" Colours and tests allow for {names(nuisance.variables)}."
    if not nuisance.block:
        caption += " If some samples share a subject, name its column in design.block."
    if len(signed_tests(traits).drop_duplicates(["trait", "level"])) > MOST_TRAITS:
        caption += f" The {MOST_TRAITS} traits with the clearest associations are drawn."
    if traits["correlation"].notna().any():
        figure = trait_figure(network, fdr)
        section.items.append(Plot("module_traits", "Modules against traits", caption, figure, path))
    section.items.append(Table("Associations", _COLUMNS, filled_columns(traits), path))
    if len(inner := network.submodule_traits):
        caption = "The same tests for submodules, with a false discovery rate of their own."
        path = NetworkTables.submodule_traits.path
        shown = filled_columns(inner)
        section.items.append(Table("Submodules and traits", caption, shown, path, _SHOWN_ROWS))


def _finding(hits: pd.DataFrame, modules: int) -> str:
    if hits.empty:
        return "No module follows a trait more closely than chance would allow."
    text = f"Modules that follow a trait: {hits['module'].nunique()} of {modules}"
    counts = hits.groupby("trait")["module"].nunique().sort_values(ascending=False, kind="stable")
    text += f" ({listed([f'{n} for {trait}' for trait, n in counts.items()], _MOST_NAMED)})."
    # Ranks cannot tell a clear difference from a vast one, and nor can their p-values.
    strongest = signed_tests(hits).sort_values("explained", ascending=False, kind="stable")
    examples = [
        f"module {row.module} with {row.name} ({row.pearson:+.2f})"
        for row in strongest.drop_duplicates("module").head(_MOST_NAMED).itertuples()
    ]
    return f"{text} The strongest correlations: {'; '.join(examples)}." if examples else text


def _methods(design: StudyDesign, tests: int) -> str:
    nuisance, what = design.nuisance, "Eigengenes"
    if design.adjustment.batch:
        what = "Modules' kME-weighted means, taken without ComBat's rescaling,"
    how = "by their ranks (the tests of Spearman, and of Kruskal and Wallis)"
    if nuisance.variables:
        how = (
            "in a linear model of their ranks or, with 30 residual degrees of freedom or fewer, of "
            "their values with outliers winsorized"
        )
    return (
        f"{what} were related to numeric traits, to categorical ones as a whole, and to each "
        f"level against the others, {how}, with Benjamini and Hochberg's correction over all "
        f"{tests:,} tests.{allowed_for(nuisance)}"
    )
