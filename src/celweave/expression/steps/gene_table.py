"""The primary expression with one row for each gene symbol."""

from pathlib import Path

import numpy as np

from celweave.expression.collapse import choose_rows, row_statistic
from celweave.formats.results import read_text, write_matrix
from celweave.store.expression import read_blocks, read_labels


def collapse(expression: Path, gene_info: Path, table: Path) -> None:
    symbols = read_text(gene_info)["symbol"]
    probesets, samples = read_labels(expression)
    rows = choose_rows(symbols, np.concatenate([row_statistic(b) for b in read_blocks(expression)]))
    labels = {"gene": [symbols[i] for i in rows], "probeset": [probesets[i] for i in rows]}
    write_matrix(table, labels, samples, read_blocks(expression, rows))
