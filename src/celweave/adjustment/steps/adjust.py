"""Write the values that the network sees."""

from pathlib import Path

import numpy as np

from celweave.adjustment.combat import fit_correction
from celweave.adjustment.evidence import add_evidence, variances
from celweave.adjustment.tables import AdjustmentTables
from celweave.design.roles import Adjustment
from celweave.formats.results import read_text, write_matrix
from celweave.qc.similarity import most_variable
from celweave.store.expression import read_blocks, read_expression, read_labels, write_expression


def write_adjusted(
    expression: Path,
    gene_info: Path,
    stored: Path,
    table: Path,
    to: Path,
    adjustment: Adjustment,
    label: str,
    threads: int = 1,
) -> None:
    """`label` heads the column of genes."""
    (genes, samples), info = read_labels(expression), read_text(gene_info)
    correction = fit_correction(read_blocks(expression), adjustment, threads)
    write_expression(stored, genes, samples, correction.apply_to_all(read_blocks(expression)))
    labels = {label: genes} | ({"symbol": info["symbol"]} if any(info["symbol"]) else {})
    write_matrix(table, labels, samples, read_blocks(stored))

    controls = np.array(info["control"]) == "True"
    rows = most_variable(np.concatenate([*map(variances, read_blocks(expression))]), controls)
    before, after = (read_expression(path, rows).values for path in (expression, stored))
    result = AdjustmentTables()
    add_evidence(result, before, after, samples, adjustment)
    result.save(to, *AdjustmentTables.EVIDENCE)
