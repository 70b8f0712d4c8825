"""Write the enrichment's section of the report."""

from pathlib import Path

from celweave.enrichment.report.section import enrichment_section
from celweave.enrichment.tables import EnrichmentTables
from celweave.formats.results import read_result
from celweave.report.section import write_section
from celweave.report.style import styled


@styled
def write_enrichment_section(folder: Path, modules: Path, page: Path, figures: Path) -> None:
    section = enrichment_section(EnrichmentTables(folder), read_result(modules))
    write_section(section, page, figures, "network/enrichment_figures")
