"""Compare a matrix's samples with each other, and write quality control's tables."""

from pathlib import Path

from celweave.formats.results import read_result
from celweave.qc.matrix import assess_matrix
from celweave.qc.tables import Samples
from celweave.store.expression import read_blocks, read_expression


def write_tables(
    expression: Path, gene_info: Path, to: Path, samples: Samples, prepared: dict[str, list[float]]
) -> None:
    qc = assess_matrix(
        samples,
        read_blocks(expression),
        lambda rows: read_expression(expression, rows).values,
        read_result(gene_info, text=["gene", "symbol"])["control"].to_numpy(bool),
        prepared,
    )
    qc.save(to, *qc.OF_SAMPLES)
