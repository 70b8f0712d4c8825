"""The probe-level model against preprocessCore, and how its time grows with the arrays."""

import numpy as np

from benchmarks import quality_flags
from benchmarks.harness import (
    Measurement,
    best_of,
    compare,
    heading,
    measure_r,
    real_data,
    row,
    scratch,
)
from celweave.parallel import available_cores
from celweave.qc.probes.probe_level_model import fit_probe_level_model
from tests.qc.r_model import R_FITS, read_r_fits, write_for_r
from tests.qc.studies import real_arrays

PROBES = 11


def simulated(n_arrays: int, n_probesets: int) -> tuple[np.ndarray, np.ndarray]:
    rng = np.random.default_rng(1)
    noise = 0.2 * rng.standard_t(4, (n_arrays, PROBES * n_probesets))
    return noise + rng.normal(8, 1, noise.shape[1]), PROBES * np.arange(n_probesets + 1)


def against_r(name: str, values: np.ndarray, offsets: np.ndarray) -> None:
    folder = scratch("quality")
    write_for_r(folder, values, offsets)
    peer = Measurement(float(measure_r(R_FITS, folder).output))
    fit = fit_probe_level_model(values, offsets)
    gap = abs(read_r_fits(folder, len(values)) - [fit.effects, fit.errors]).max()
    if not gap < 1e-6:
        raise AssertionError(f"{name}: the fits differ by {gap}")
    ours = best_of(lambda: fit_probe_level_model(values, offsets))
    work = f"{name}: {len(offsets) - 1:,} probesets x {len(values):,} arrays"
    compare(work, ours, "`rcModelPLM`", peer, 3, f"effects and errors within {gap:.0e}")


def growth() -> None:
    heading(
        f"The model's time, on simulated probesets of {PROBES} probes",
        "Arrays",
        "ns per intensity, 1 thread",
        f"{available_cores()} threads",
        "In passes of `np.divide` over cached values",
    )
    # Every refit divides once for each value, and takes several passes more: the hardware's floor.
    cached = np.ones((2, PROBES * 1000))
    repeats = range(200)
    one_pass = best_of(lambda: [np.divide(*cached, out=cached[0]) for _ in repeats]).seconds
    one_pass /= len(repeats) * cached.shape[1]
    for n in (10, 100, 1000, 10_000):
        values, offsets = simulated(n, 600_000 // n)
        alone, together = (
            best_of(lambda t=threads, v=values, o=offsets: fit_probe_level_model(v, o, t)).seconds
            / values.size
            for threads in (1, available_cores())
        )
        row(f"{n:,}", f"{1e9 * alone:.1f}", f"{1e9 * together:.1f}", f"{alone / one_pass:.0f}")


def main() -> None:
    heading("Robust probe-level model: one thread, the fits alone")
    if data := real_data():
        for name in ("hgfocus", "latin_square"):
            arrays = real_arrays(data / name)
            against_r(name, arrays.values, arrays.layout.offsets)
    for n_arrays, n_probesets in ((100, 2000), (1000, 30)):
        against_r("Simulated", *simulated(n_arrays, n_probesets))
    growth()
    quality_flags.main(repetitions=20)


if __name__ == "__main__":
    main()
