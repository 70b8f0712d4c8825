"""Write the network's section of the report."""

from pathlib import Path

from celweave.correlation.tables import CorrelationTables
from celweave.design.roles import StudyDesign
from celweave.network.report.section import network_section
from celweave.network.tables import NetworkTables
from celweave.report.section import write_section
from celweave.report.style import styled
from celweave.settings.network import BuildSettings


@styled
def write_network_section(
    folder: Path,
    page: Path,
    figures: Path,
    settings: BuildSettings,
    design: StudyDesign,
) -> None:
    matrix = CorrelationTables(folder).stored.values
    section = network_section(NetworkTables(folder), matrix, settings, design)
    write_section(section, page, figures, "network/figures")
