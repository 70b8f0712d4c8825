"""The biweight against R's biwt and WGCNA's bicor, and against the CPU's arithmetic limit."""

import time
import timeit
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numba
import numpy as np

from benchmarks.harness import best_of, heading, measure_r, real_data, row, scratch, verdict
from celweave import biweight_cor
from celweave.correlation.biweight import cpu, lanes
from celweave.correlation.biweight.panels import aligned, to_panels
from celweave.numerics.standardize import by_median
from celweave.simulate.network import simulate_expression
from tests.correlation.support import (
    REAL,
    distance,
    errors_against_float64,
    real_matrix,
    write_for_r,
)

GENES, BIWT_GENES = 3600, 20
BICOR_GENES_WITH_GAPS = 400  # missing values slow it a hundredfold
MULTIPLIES_PER_SAMPLE = 11  # in one pass; the sums and shuffles can go to other units
# Each side's best wall time counts. CPU time would charge R for idle threads that spin.
BIWT = """
suppressMessages(library(biwt))
invisible(biwt.cor(matrix(rnorm(200), 5), full.init = FALSE))  # warms up
time_peer <- function(x, r, name) {
  seconds <- Inf
  for (attempt in 1:3) {
    taken <- system.time(result <- biwt.cor(x, r = r, full.init = FALSE))
    seconds <- min(seconds, taken[["elapsed"]])
  }
  writeBin(c(choose(nrow(x), 2) / seconds, result[upper.tri(result)]), name)
}
"""
BICOR = """
suppressMessages(library(WGCNA))
time_peer <- function(x, r, name) {
  x <- t(x)
  times <- replicate(2, system.time(bicor(x, use = "p", nThreads = 1))[["elapsed"]])
  writeBin(choose(ncol(x), 2) / min(times), name)
}
"""


@dataclass
class Case:
    name: str
    values: np.ndarray
    breakdown: float = 0.2

    @property
    def pairs(self) -> int:
        return len(self.values) * (len(self.values) - 1) // 2

    def correlate(self, threads: int, genes: np.ndarray | None = None) -> np.ndarray:
        return biweight_cor(self.values, self.breakdown, genes=genes, threads=threads)

    def rate(self, threads: int) -> float:
        return self.pairs / best_of(lambda: self.correlate(threads)).seconds


def simulated(genes: int, samples: int, missing: float = 0.0) -> np.ndarray:
    """Planted modules, with one value in 200 an outlier."""
    values, _ = simulate_expression(genes, samples, outlier_share=0.005)
    values[np.random.default_rng(1).random(values.shape) < missing] = np.nan
    return values


def main() -> None:
    warnings.filterwarnings("ignore", "Gene pairs that")
    cases = [Case(f"Simulated, {n} samples", simulated(GENES, n)) for n in (100, 12, 24, 500)]
    cases.append(Case("Simulated, 100 samples, breakdown 0.4", simulated(GENES, 100), 0.4))
    cases.append(Case("Simulated, 100 samples, 5% missing", simulated(GENES, 100, 0.05)))
    data = real_data()
    real = {name: real_matrix(data, name)[:GENES] for name in REAL} if data else {}
    cases += [Case(f"{name}, {x.shape[1]} samples", x) for name, x in real.items()]
    _against_peers(cases)
    _some_genes()
    _against_the_limit(cases)
    if real:
        _accuracy(real)


def _time_peer(
    code: str, blas: str, cases: list[Case], genes: Callable[[Case], int]
) -> list[np.ndarray]:
    """For each case, the pairs a second and then any correlations. Each peer has its own R."""
    folder = scratch("biweight")
    for k, case in enumerate(cases):
        x = write_for_r(folder / f"{k}.in", case.values[: genes(case)])
        code += f'time_peer({x}, {case.breakdown}, "{k}.out")\n'
    measure_r(code, folder, blas, threads=1)
    return [np.fromfile(folder / f"{k}.out") for k in range(len(cases))]


def _against_peers(cases: list[Case]) -> None:
    def bicor_genes(case: Case) -> int:
        return BICOR_GENES_WITH_GAPS if np.isnan(case.values).any() else GENES

    biwts = _time_peer(BIWT, "reference", cases, lambda case: BIWT_GENES)
    bicors = _time_peer(BICOR, "openblas", cases, bicor_genes)
    heading(
        "`celweave.biweight_cor`, in pairs a second on one core",
        *("Data", "Genes", "celweave", "biwt", "Faster", "On two cores", "WGCNA's bicor"),
        "Largest difference from biwt",
    )
    rates = []
    for case, (biwt, *expected), (bicor,) in zip(cases, biwts, bicors, strict=True):
        found = biweight_cor(case.values[:BIWT_GENES], case.breakdown)  # also warms up
        difference = distance(found[np.tril_indices(BIWT_GENES, -1)], np.array(expected))
        one, two = case.rate(1), case.rate(2)
        rates.append((one, one / biwt, two / one))
        row(
            *(case.name, f"{len(case.values):,}"),
            *(f"{one / 1e6:.1f} million", f"{biwt:.0f}", f"{round(one / biwt, -3):,.0f}×"),
            *(f"{two / one:.2f}×", f"{bicor / 1e6:.1f} million"),
            f"{difference.max():.0e}",
        )
    (rate, ratio, speed_up), slowdown = rates[0], rates[0][0] / rates[5][0]
    print(
        f"\nAt 100 samples, {verdict('80,000× biwt', ratio >= 80_000)};",
        f"{verdict('1.8× on two cores', speed_up >= 1.8)}.",
        f"Missing values take {slowdown:.2f}× as long; {verdict('at most 3×', slowdown <= 3)}.",
        f"20,000 genes take {2e8 / rate / speed_up:.1f} s on two cores at this rate.",
        f"biwt is timed on the first {BIWT_GENES} genes. bicor is another, cheaper statistic.",
    )


def _some_genes(total: int = 20_000) -> None:
    case = Case("", simulated(total, 100))
    title = f"Some genes against all {total:,}, on 100 simulated samples and one core"
    heading(title, "Genes", "Time", "Pairs a second")
    for count in 1, 100, 500:
        genes = np.random.default_rng(1).choice(total, count, replace=False)
        seconds = best_of(partial(case.correlate, 1, genes), 1).seconds
        row(count, f"{seconds:.2f} s", f"{count * total / seconds / 1e6:.1f} million")


def _against_the_limit(cases: list[Case]) -> None:
    peak = _peak_multiplies()
    heading(
        f"The kernel against one core's {2 * peak / 1e9:.0f} GFLOP/s ({lanes.WIDTH} lanes)",
        *("Data", "Passes per pair", "Limit", "Kernel", "Share of the limit"),
    )
    first, second = np.triu_indices(1024 // lanes.WIDTH, 1)
    for case in cases:
        panels = to_panels(by_median(case.values[:1024]).scores, lanes.WIDTH)
        start = time.thread_time()
        cells, vector_passes = cpu.solve(panels, panels, first, second, case.breakdown)
        rate = cells.size / (time.thread_time() - start)
        passes = vector_passes * lanes.WIDTH / cells.size
        limit = peak / (passes * case.values.shape[1] * MULTIPLIES_PER_SAMPLE)
        speeds = (f"{speed / 1e6:.1f} million/s" for speed in (limit, rate))
        row(case.name, f"{passes:.1f}", *speeds, f"{rate / limit:.0%}")
    print(
        f"\nThe limit is the measured rate of multiply-adds, at {MULTIPLIES_PER_SAMPLE} for each",
        "sample in each pass, with nothing for the start or for the update between passes.",
    )


def _peak_multiplies() -> float:
    """Float32 multiply-adds a second, on twelve independent vectors in registers."""
    chains, rounds = 12, 20_000_000
    step = lanes.vectorized(lambda values, half: tuple(v * half + half for v in values))
    load, splat, store = lanes.load_fields(chains), lanes.splat, lanes.store_fields

    @numba.njit
    def spin(table: Any) -> None:
        values = load(table, 0)
        for _ in range(rounds):
            values = step((values, splat(0.5)))
        store(table, 0, values)

    table = aligned(chains, lanes.WIDTH)
    seconds = min(timeit.repeat(lambda: spin(table), timer=time.thread_time, number=1))
    return chains * rounds * lanes.WIDTH / seconds


def _accuracy(real: dict[str, np.ndarray], genes: int = 700) -> None:
    heading(
        f"The fast path against a converged float64 solve, on all pairs of {genes} random genes",
        *("Data", "Breakdown", "Median error", "Within 1e-4", "Off by over 0.01", "Goal"),
    )
    for name, values in real.items():
        for breakdown in (0.1, 0.2, 0.4):
            errors = errors_against_float64(values[:genes], breakdown)
            close = np.mean(errors <= 1e-4)
            row(
                *(name, breakdown, f"{np.median(errors):.0e}", f"{close:.4%}"),
                f"{np.sum(errors > 0.01)} of {len(errors):,}",
                verdict("99.9%", close >= 0.999),
            )


if __name__ == "__main__":
    main()
