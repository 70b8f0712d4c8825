"""The section on the design: in words, the adjustment, and genes against traits."""

import pandas as pd

from celweave.adjustment.report.section import add_adjustment
from celweave.adjustment.tables import AdjustmentTables
from celweave.design.words import allowed_for
from celweave.formats.wording import counted, listed
from celweave.report.citations import BENJAMINI_1995, SMYTH_2004
from celweave.report.section import Finding, Heading, Plot, Section, Table, filled_columns
from celweave.traits.report import figures
from celweave.traits.tables import FDR, TraitTables

_SHOWN_GENES, _MOST_NAMED = 20, 3


def design_section(traits: TraitTables, adjusted: AdjustmentTables) -> Section:
    design = traits.design
    section = Section(
        "Design and traits",
        "The design says which samples belong together, and so what counts as evidence. It comes "
        "from the sample sheet, and the settings under design change it.",
        [Finding(" ".join(design.statement)), *(Finding(text, True) for text in design.warnings)],
        [*design.statement, *design.warnings],
    )
    if design.adjustment.removed:
        add_adjustment(section, adjusted)
    elif batch := design.nuisance.batch:
        section.methods.append(f'"{batch.name}" was confounded with the groups, and not removed.')
    if len(traits.comparisons):
        _add_genes(section, traits)
    return section


def _add_genes(section: Section, traits: TraitTables) -> None:
    comparisons = figures.clearest(traits.comparisons)
    found = comparisons[comparisons["significant"] > 0].drop_duplicates("trait")
    counts = [
        f"{row['significant']:,} for {figures.comparison_name(row)}"
        for _, row in found.head(_MOST_NAMED).iterrows()
    ]
    text = f"No gene follows a trait at a false discovery rate of {FDR:.0%}."
    if counts:
        text = (
            f"Genes that follow a trait, at a false discovery rate of {FDR:.0%}: {listed(counts)}."
        )
    if len(found) > _MOST_NAMED:
        text += f" There are some for {counted(len(found) - _MOST_NAMED, 'more trait')}."
    section.findings.append(Finding(text))
    section.methods.append(
        "Each gene was tested against each trait in a linear model, by moderated t and F "
        "statistics (Smyth 2004), with Benjamini and Hochberg's (1995) correction within each "
        f"comparison.{allowed_for(traits.design.nuisance)}"
    )
    section.citations += [SMYTH_2004, BENJAMINI_1995]

    caption = (
        "Each dot is a gene: its effect on the log scale, against the evidence for it. Orange and "
        f"blue ones are higher and lower at a false discovery rate of {FDR:.0%}."
    )
    if len(comparisons) > figures.MOST_PANELS:
        caption += f" The {figures.MOST_PANELS} comparisons with the most such genes are drawn."
    shown = (traits.genes_of(row) for row in comparisons.index)
    top = pd.concat([genes.head(_SHOWN_GENES) for genes in shown])
    figure, path = figures.volcano_figure(traits, comparisons), TraitTables.genes.path
    section.items += [
        Heading("Genes and traits"),
        Table(
            "Comparisons",
            "A row with no level is a number, or the overall test of a factor's levels.",
            filled_columns(comparisons),
            TraitTables.comparisons.path,
        ),
        Plot("volcano", "Genes against traits", caption, figure, path),
        Table(
            "The clearest genes",
            f"The first {_SHOWN_GENES} of each comparison; the file has all genes.",
            filled_columns(top.dropna(axis=1, how="all")),
            path,
        ),
    ]
