"""The normalizations and RMA's arithmetic against R, on matrices in memory.

python -m benchmarks.normalization [--quick]
"""

import sys
from dataclasses import replace
from functools import partial

import numpy as np

from benchmarks.harness import (
    Measurement,
    best_of,
    compare,
    heading,
    measure,
    measure_r,
    real_data,
    row,
    scratch,
)
from celweave import normalize
from celweave.expression.background import correct_background
from celweave.expression.coded import CodedArray
from celweave.expression.encode import encode
from celweave.expression.median_polish import median_polish
from celweave.expression.normalize.invariant_set import invariant_set
from celweave.expression.rma import summarize
from celweave.parallel import available_cores, each, imap
from celweave.settings.methods import METHODS
from tests.expression.real import raw_intensities

THREADS = available_cores()
PROBES_PER_SET = 11
# What affy's "invariantset" does to each array, here with our baseline.
INVARIANT_SET = """apply(x, 2, function(array) {
    curve <- normalize.invariantset(array, x[, 1])$n.curve
    approx(curve$y, curve$x, array, rule = 2)$y })"""
# Our method, the peer's name, its call, the goal, and whether it is meant to give the same numbers.
PEERS = [
    ("quantile", "normalize.quantiles", "preprocessCore::normalize.quantiles(x)", 3, True),
    ("cyclic_loess", "normalize.loess", "normalize.loess(x, subset, 0, maxit = 2)", 50, True),
    ("cyclic_loess", "limma, fast", "2^limma::normalizeCyclicLoess(log2(x))", None, False),
    ("contrast", "maffy", "maffy.normalize(x, maffy.subset(x)$subset, span = 2/3)", 20, True),
    ("nonlinear", "normalize.invariantset", INVARIANT_SET, 10, False),
]


def simulated(arrays: int, probes: int, decimals: int | None = None) -> np.ndarray:
    """[probes x arrays], each array with its own bend. Unrounded values are our slowest case."""
    random = np.random.default_rng(1)
    signal = 3 + random.gamma(3, 1, probes).clip(0, 12)
    x = np.empty((probes, arrays), order="F")
    for column in x.T:
        logs = random.uniform(0.93, 1.07) * signal + random.normal(0, 0.2, probes)
        column[:] = 2**logs + random.normal(80, 8, probes)
    return x if decimals is None else x.round(decimals, out=x)


def run_peer(
    x: np.ndarray, call: str, setup: str = "", blas: str = "reference"
) -> tuple[Measurement, np.ndarray]:
    """The time of the call alone, with its packages loaded, and its result."""
    folder = scratch("normalization")
    x.T.tofile(folder / "x")
    code = f"""
        library(affy); library(limma); library(preprocessCore)
        x <- matrix(readBin("x", "double", {x.size}), {len(x)}); {setup}
        seconds <- system.time(result <- {call})[["elapsed"]]
        writeBin(c(seconds, result), "result")"""
    measure_r(code, folder, blas, threads=1 if blas == "openblas" else 2)
    result = np.fromfile(folder / "result")
    return Measurement(result[0]), result[1:].reshape(x.shape[1], -1).T


def against_peers(title: str, x: np.ndarray, goals: bool) -> None:
    heading(f"celweave.normalize: {title}, {x.shape[1]} arrays of {len(x):,} probes")
    subset = invariant_set([encode(column) for column in x.T]) + 1.0
    subset.tofile(scratch("normalization") / "subset")
    for method, name, call, goal, same in PEERS:
        setup = f'subset <- readBin("subset", "double", {len(subset)})'
        # R's loess is much faster on OpenBLAS, under which preprocessCore's threads fail.
        peer, expected = run_peer(
            x, call, setup, "reference" if method == "quantile" else "openblas"
        )
        if method == "contrast":  # maffy's own result moves by 0.001 log2 with the BLAS
            _, expected = run_peer(x, call, setup, "reference")
        ours = partial(normalize, np.ascontiguousarray(x), method, baseline=0)
        gaps = np.abs(np.log2(ours() / expected))
        assert gaps.max() < 1e-6 if same else np.median(gaps) < 0.1, (name, gaps.max())
        note = f"within {gaps.max():.0e}" if same else f"a variant; median {np.median(gaps):.3f}"
        compare(method, best_of(ours), name, peer, goal if goals else None, f"{note} log2")


def costs(x: np.ndarray) -> None:
    """Each method beside the least that a ranking method must do: sort every array once."""
    columns = np.ascontiguousarray(x.T)
    floor = best_of(lambda: each(np.sort, columns, THREADS)).seconds
    path = scratch("normalization") / "x.npy"
    np.save(path, np.ascontiguousarray(x))
    title = f"The same simulated arrays; sorting each once takes {floor:.3f} s"
    heading(title, "Method", "Time", "In sorts", "Rounded to 0.1", "First call, with imports")
    for method in METHODS:
        code = f"""from time import perf_counter; import numpy, celweave
x = numpy.load({str(path)!r}); start = perf_counter()
celweave.normalize(x, {method!r}); print(perf_counter() - start)"""
        first = float(measure([sys.executable, "-c", code]).output)
        warm = best_of(partial(normalize, np.ascontiguousarray(x), method)).seconds
        rounded = best_of(partial(normalize, np.ascontiguousarray(x.round(1)), method)).seconds
        row(method, f"{warm:.3f} s", f"{warm / floor:.1f}", f"{rounded:.3f} s", f"{first:.3f} s")


def corrected(x: np.ndarray) -> list[CodedArray]:
    def correct(values: np.ndarray) -> CodedArray:
        array = encode(values.astype(np.float32))
        return replace(array, levels=correct_background(array.levels, array.counts))

    return list(imap(correct, x.T, THREADS))


def rma_arithmetic(arrays: int, probesets: int) -> None:
    heading("Background, quantiles and median polish, simulated")
    x = simulated(arrays, probesets * PROBES_PER_SET, decimals=0)
    offsets = np.arange(probesets + 1) * PROBES_PER_SET
    setup = f'library(oligo); sets <- sprintf("%06d", rep(1:{probesets}, each = {PROBES_PER_SET}))'
    peer, expected = run_peer(x, "basicRMA(x, sets)", setup)
    gap = np.abs(summarize(corrected(x), offsets, threads=THREADS) - expected).max()
    assert gap < 1e-6, gap
    ours = best_of(lambda: summarize(corrected(x), offsets, threads=THREADS))
    work = f"{arrays} arrays of {len(x):,} probes"
    compare(work, ours, "oligo::basicRMA", peer, agreement=f"within {gap:.0e} log2")


def rma_growth(values: int) -> None:
    """A polish makes about four sweeps, and each must find the median of every probe's row."""
    title = "Quantiles and median polish as arrays grow, simulated"
    heading(
        title,
        "Arrays",
        "Probes",
        "Time a value",
        "The polish alone",
        "Four partitions of each row",
        "Share",
    )
    # The last shape is nearer to a real chip, which has far more probes than distinct values.
    for arrays, times in (10, 1), (100, 1), (1000, 1), (10_000, 1), (10_000, 5):
        offsets = np.arange(max(times * values // arrays // PROBES_PER_SET, 20)) * PROBES_PER_SET
        x = simulated(arrays, offsets[-1], decimals=0)
        ours = best_of(partial(summarize, corrected(x), offsets, threads=THREADS), 2).seconds
        rows = np.log2(x[: max(1, 100_000 // arrays)], order="C")
        floor = 4 * best_of(partial(np.partition, rows, arrays // 2), 20).seconds / THREADS
        each_value, least = 1e9 * ours / x.size, 1e9 * floor / rows.size
        # With this many arrays of so few probes, the rest is mostly the calls for each array.
        block = np.log2(x.T, order="C")
        polish = best_of(partial(median_polish, block, offsets, THREADS), 2).seconds
        shown = (
            f"{each_value:.1f} ns",
            f"{1e9 * polish / x.size:.1f} ns",
            f"{least:.1f} ns",
            f"{least / each_value:.0%}",
        )
        row(f"{arrays:,}", f"{len(x):,}", *shown)


def main(quick: bool = False) -> None:
    x = simulated(4, 10_000) if quick else simulated(24, 200_000)
    against_peers("simulated, all values distinct", x, goals=not quick)
    costs(x)
    if data := real_data():
        x = raw_intensities(data / "latin_square")
        against_peers("real (U95 Latin square)", x[:10_000, :3] if quick else x, goals=False)
    rma_arithmetic(*((6, 1000) if quick else (100, 54_675)))
    rma_growth(200_000 if quick else 60_000_000)


if __name__ == "__main__":
    main("--quick" in sys.argv)
