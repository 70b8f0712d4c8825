"""Joins the summarized blocks of probesets into one matrix, and writes it as a table."""

from pathlib import Path

from celweave.formats.results import read_text, write_matrix
from celweave.store.expression import read_blocks, read_labels, write_expression


def join(parts: list[Path], matrix: Path, samples: list[str]) -> None:
    probesets = [name for part in parts for name in read_labels(part)[0]]
    write_expression(matrix, probesets, samples, (b for part in parts for b in read_blocks(part)))


def export(matrix: Path, gene_info: Path, table: Path, header: str = "probeset") -> None:
    probesets, samples = read_labels(matrix)
    symbols = read_text(gene_info)["symbol"]
    labels = {header: probesets}
    if any(symbols):
        labels["symbol"] = symbols
    write_matrix(table, labels, samples, read_blocks(matrix))
