"""Draw the comparison of normalizations from its tables."""

from pathlib import Path

from celweave.comparison.report.section import evaluation_section
from celweave.comparison.tables import ComparisonTables
from celweave.enrichment.report.methods import add_method_scores
from celweave.report.section import write_section
from celweave.report.style import styled


@styled
def write_evaluation_section(
    folder: Path,
    page: Path,
    figures: Path,
    primary: str,
    within: str | None,
    dilution: str | None,
    scored: bool = False,
) -> None:
    tables = ComparisonTables(folder)
    section = evaluation_section(tables, primary, within, dilution)
    if scored:
        add_method_scores(section, tables.method_scores)
    write_section(section, page, figures, "evaluation/figures")
