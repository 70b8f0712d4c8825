"""Normalize two replicate groups on their own, with every possible baseline."""

from pathlib import Path

from celweave.comparison.baseline_runs import compare_baselines
from celweave.comparison.setup import BaselineSetup
from celweave.expression.stored_probes import read_corrected
from celweave.store.layout import read_stored_layout
from celweave.store.measurements import read_measurements


def vary_baseline(
    layout: Path,
    ingested: list[Path],
    corrected: list[Path],
    normalized: Path,
    unnormalized: Path,
    to: Path,
    setup: BaselineSetup,
    threads: int,
) -> None:
    chip, arrays = read_stored_layout(layout), read_corrected(ingested, corrected, normalized)
    differences = read_measurements(unnormalized, ["differences"])["differences"]
    result = compare_baselines(arrays, chip, differences, setup, threads)
    result.save(to, *result.OF_BASELINES)
