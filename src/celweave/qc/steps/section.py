"""Draw quality control's part of the report from its tables."""

from pathlib import Path

from celweave.qc.report.matrix_section import matrix_section
from celweave.qc.report.probe_section import array_section
from celweave.qc.tables import QualityTables, is_matrix
from celweave.report.section import write_section
from celweave.report.style import styled


@styled
def write_quality_section(folder: Path, page: Path, figures: Path, method: str) -> None:
    qc = QualityTables(folder)
    section = matrix_section(qc) if is_matrix(qc.arrays) else array_section(qc, method)
    write_section(section, page, figures, "qc/figures")
