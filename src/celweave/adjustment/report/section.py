"""The part of the design's section on the adjustment."""

from celweave.adjustment.report.figures import pca_figure
from celweave.adjustment.tables import AdjustmentTables
from celweave.design.words import names
from celweave.formats.wording import percent
from celweave.report.citations import JOHNSON_2007
from celweave.report.section import Finding, Heading, Plot, Section, Table


def add_adjustment(section: Section, adjusted: AdjustmentTables) -> None:
    adjustment, first = adjusted.summary.adjustment, adjusted.explained.iloc[0]
    section.findings.append(
        Finding(
            f'Among the most variable genes, "{first["column"]}" alone accounts for '
            f"{percent(first['before'])} of the variance before the adjustment, and for "
            f"{percent(first['after'])} after."
        )
    )
    section.items += [
        Heading("Adjusted values"),
        "The network is built on expression/adjusted.tsv. The other tables of expression are left "
        "as they were, and the tests of genes use those, with the same columns in their model.",
        Plot(
            "adjusted_pca",
            "Principal components, before and after",
            "After the adjustment, samples should mix by what was removed, and still lie apart by "
            "what was protected. Both sides show the genes that varied most before.",
            pca_figure(adjusted),
            AdjustmentTables.pca.path,
        ),
        Table(
            "Variance explained",
            "The share of those genes' variance that a removed column accounts for beyond the "
            "protected ones, and a protected column beyond the removed ones.",
            adjusted.explained,
            AdjustmentTables.explained.path,
        ),
    ]
    ways = []
    if adjustment.batch:
        ways.append(f"for {names([adjustment.batch])} by parametric ComBat (Johnson et al. 2007)")
        section.citations.append(JOHNSON_2007)
    if adjustment.covariates:
        ways.append(f"for {names(adjustment.covariates, None)} by subtracting their fitted effects")
    kept = f", with {names(adjustment.protected, None)} kept in the model"
    section.methods.append(
        f"For the network, expression was adjusted {' and '.join(ways)}"
        f"{kept if adjustment.protected else ''}."
    )
