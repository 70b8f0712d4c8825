"""Write the stage's section of the report."""

from pathlib import Path

from celweave.combination.report.section import combined_section
from celweave.combination.tables import CombinedTables, Comparison
from celweave.network.tables import NetworkTables
from celweave.report.section import write_section
from celweave.report.style import styled


@styled
def write_combined_section(
    folder: Path, root: str, page: Path, figures: Path, about: Comparison
) -> None:
    section = combined_section(CombinedTables(folder / root), NetworkTables(folder / root), about)
    write_section(section, page, figures, f"{root}figures")
