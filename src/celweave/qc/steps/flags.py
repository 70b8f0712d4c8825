"""Compare the arrays with each other, flag the outliers, and write quality control's tables."""

from pathlib import Path

import numpy as np

from celweave.formats.results import read_result
from celweave.qc.probes.assess import assess_arrays
from celweave.qc.similarity import most_variable
from celweave.qc.tables import Samples
from celweave.store.expression import read_blocks, read_expression
from celweave.store.measurements import read_measurements


def write_tables(
    measures: Path, expression: Path, gene_info: Path, to: Path, samples: Samples
) -> None:
    profiles = variable_profiles(expression, gene_info)
    qc = assess_arrays(samples, profiles, read_measurements(measures))
    qc.save(to, *qc.OF_SAMPLES, *qc.OF_PROBES)


def variable_profiles(expression: Path, gene_info: Path) -> np.ndarray:
    """Samples x the most variable probesets, read a block at a time."""
    variances = np.concatenate([block.var(axis=1) for block in read_blocks(expression)])
    controls = read_result(gene_info, text=["gene", "symbol"])["control"].to_numpy(bool)
    chosen = most_variable(variances, controls)
    return np.ascontiguousarray(read_expression(expression, chosen).values.T)
