"""Fit one normalization to all arrays, and keep what it makes of each array's levels."""

from pathlib import Path

import numpy as np

from celweave.expression.coded import ProbeArray
from celweave.expression.normalize.batches import fit_batches, models_by_array
from celweave.expression.normalize.fitted import log2_levels
from celweave.expression.normalize.options import Options, probes_of
from celweave.expression.stored_levels import StoredArrays
from celweave.expression.stored_probes import read_subset, write_normalized
from celweave.expression.tables import Arrangement, Normalization
from celweave.parallel import imap
from celweave.store.layout import read_stored_layout


def normalize(
    layout: Path,
    ingested: list[Path],
    corrected: list[Path],
    subsets: list[Path],
    normalized: Path,
    samples: Arrangement,
    settings: Normalization,
    threads: int,
) -> None:
    """`subsets` names the file of invariant sets if the method uses them, and is else empty."""
    arrays = StoredArrays(ingested, corrected, samples.places)
    known = [read_subset(path, batch) for path in subsets for batch in range(len(samples.batches))]
    scaling_probes = None
    if settings.scaling_probesets:
        chip = read_stored_layout(layout)
        scaling_probes = probes_of(settings.scaling_probesets, chip.probesets, chip.offsets)
    options = Options(settings.baseline, scaling_probes=scaling_probes)
    fitted = fit_batches(settings.method, arrays.some, samples.batches, options, threads, known)
    models = models_by_array(fitted)

    def apply(sample: int) -> tuple[ProbeArray, np.ndarray]:
        array = arrays[sample]
        return array, log2_levels(settings.method, *models[sample], array)

    levels = imap(apply, range(len(arrays)), threads)
    write_normalized(normalized, settings.method, samples.places, fitted, levels)
