"""Write the report's section on the design, the adjustment and the genes' tests."""

from pathlib import Path

from celweave.adjustment.tables import AdjustmentTables
from celweave.report.section import write_section
from celweave.report.style import styled
from celweave.traits.report.section import design_section
from celweave.traits.tables import TraitTables


@styled
def write_design_section(folder: Path, page: Path, figures: Path) -> None:
    section = design_section(TraitTables(folder), AdjustmentTables(folder))
    write_section(section, page, figures, "traits/figures")
