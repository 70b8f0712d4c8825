"""Measure one normalization, on its probes and on its expression."""

from pathlib import Path

import numpy as np

from celweave.comparison.measure import (
    MOST_PROBES,
    arrays_to_show,
    measure_expression,
    measure_probes,
)
from celweave.comparison.sampling import sample
from celweave.comparison.setup import Setup
from celweave.expression.stored_probes import read_normalized
from celweave.store.expression import read_blocks, read_labels
from celweave.store.measurements import write_measurements


def measure_method(
    ingested: list[Path],
    normalized: Path,
    expression: Path,
    measurements: Path,
    setup: Setup,
    n_probes: int,
) -> None:
    arrays = np.union1d(*arrays_to_show(setup))
    probes = read_normalized(
        ingested, normalized, sample(n_probes, MOST_PROBES, setup.seed), arrays
    )
    found = measure_probes(dict(zip(arrays, probes, strict=True)), setup)
    found |= measure_expression(read_blocks(expression), read_labels(expression)[0], setup)
    write_measurements(measurements, found)
