"""The probe-level model of a block of probesets."""

from pathlib import Path

from celweave.expression.stored_probes import read_normalized
from celweave.qc.probes.relative import fit_relative
from celweave.qc.probes.stored import write_model
from celweave.store.layout import read_stored_layout


def fit_model(
    layout: Path,
    ingested: list[Path],
    normalized: Path,
    part: Path,
    probesets: list[int],
    threads: int,
) -> None:
    offsets = read_stored_layout(layout).offsets[probesets[0] : probesets[1] + 1]
    values = read_normalized(ingested, normalized, slice(offsets[0], offsets[-1]), None, threads)
    fit = fit_relative(values, offsets - offsets[0], threads)
    write_model(part, fit.rle, fit.nuse, fit.typical)
