"""Measure each array against the fitted model, a few arrays at a time."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from celweave.expression.normalize.fitted import couples_arrays
from celweave.expression.stored_probes import read_normalized, read_raw
from celweave.parallel import imap, progress, spans
from celweave.qc.probes.measures import ArrayMeasures, gather, measure_array
from celweave.qc.probes.residuals import Chip
from celweave.qc.probes.stored import read_model
from celweave.store.layout import read_stored_layout
from celweave.store.measurements import write_measurements


def measure_arrays(
    layout: Path,
    ingested: list[Path],
    normalized: Path,
    model: list[Path],
    measures: Path,
    method: str,
    values_at_once: int,
    threads: int,
) -> None:
    stored = read_stored_layout(layout)
    chip = Chip(stored.probesets, stored.offsets, stored.cells, stored.rows, stored.cols)
    raw, typical = read_raw(ingested, normalized), read_model(model, "typical")

    def read(arrays: slice) -> np.ndarray:
        wanted = np.arange(len(raw))[arrays]
        if not couples_arrays(method):
            return read_normalized(ingested, normalized, slice(None), wanted, threads)
        # Such a method reads all the arrays to normalize any, so it gets few probes at a time.
        values = np.empty((len(wanted), len(typical)))
        for probes in spans(len(typical), max(1, values_at_once // len(raw))):
            values[:, probes] = read_normalized(ingested, normalized, probes, wanted, threads)
        return values

    def measure(arrays: slice) -> Iterator[ArrayMeasures]:
        values = read(arrays)
        rle, nuse = (read_model(model, name, arrays) for name in ("rle", "nuse"))
        return imap(
            lambda i: measure_array(
                chip, raw[arrays.start + i], values[i], typical, rle[i], nuse[i]
            ),
            range(len(values)),
            threads,
        )

    chunks = spans(len(raw), max(1, values_at_once // len(typical)))
    measured = (array for chunk in progress(chunks, "Measuring arrays") for array in measure(chunk))
    write_measurements(measures, gather(chip, measured))
