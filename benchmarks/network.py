"""The network, from an expression matrix to modules, against WGCNA on OpenBLAS."""

import argparse
import os
import subprocess
import sys
from pathlib import Path

import numpy as np

from benchmarks import harness
from benchmarks.harness import CELWEAVE, compare, heading, measure, measure_r, row, verdict
from benchmarks.jobs import run_watched
from celweave.files import remove
from celweave.formats.results import write_matrix
from celweave.network.stability import adjusted_rand_index
from celweave.network.tables import NetworkTables
from celweave.simulate.network import simulate_expression

POWER, SAMPLES, CORES = 12, 100, 2
WHOLE_CHIP = 54_675  # the probesets of HG-U133 Plus 2
# Pinning OpenBLAS to an older processor would slow both sides.
PINS = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")

WGCNA = """
suppressMessages(library(WGCNA))
x <- t(as.matrix(read.delim("{matrix}", row.names=1)))
tom <- TOMsimilarityFromExpr(x, corType="bicor", networkType="signed", TOMType="unsigned",
  power={power}, nThreads={cores}, verbose=0)
distance <- 1 - tom
rm(tom)
tree <- fastcluster::hclust(as.dist(distance), "average")
labels <- cutreeDynamic(tree, distM=distance, deepSplit=2, minClusterSize=30, verbose=0)
writeLines(as.character(labels), "labels.txt")
"""

# A new process, since OpenBLAS reads its settings when it is loaded.
PRODUCT_RATE = f"""
import numpy as np, threadpoolctl
from benchmarks.harness import best_of
from celweave.network.tree.overlap import to_overlap
a = np.random.default_rng(1).random((8192, 8192), np.float32) / 8192
a += a.T
with threadpoolctl.threadpool_limits({CORES}):
    print(2 * 4096 * 8192**2 / best_of(lambda: a[:4096] @ a, 2).seconds / 1e9)
with threadpoolctl.threadpool_limits(1):
    print(8192**3 / best_of(lambda: to_overlap(a, a.sum(axis=1), {CORES}), 1).seconds / 1e9)
"""


def simulated(folder: Path, genes: int) -> Path:
    path = folder / f"simulated_{genes}.tsv"
    if not path.exists():
        values, _ = simulate_expression(genes, SAMPLES, n_modules=max(4, genes // 1000))
        names = {"gene": [f"gene{i}" for i in range(genes)]}
        write_matrix(path, names, [f"sample{j}" for j in range(SAMPLES)], [values])
    return path


def flags_for(matrix: Path, *settings: str) -> list[object]:
    changes = [
        word for setting in ("genes=all", *settings) for word in ("--set", f"network.{setting}")
    ]
    return [matrix, *changes, "--cores", CORES, "--until", "network"]


def run_celweave(matrix: Path, folder: Path, *settings: str) -> harness.Measurement:
    remove(folder / "results")
    return measure([CELWEAVE, "run", *flags_for(matrix, *settings), "--out", "results"], folder)


def race(work: str, matrix: Path, folder: Path, goal: float | None = None) -> harness.Measurement:
    """Print a row for each method, and return what the default took."""
    peer = measure_r(WGCNA.format(matrix=matrix, power=POWER, cores=CORES), folder, "openblas")
    default = run_celweave(matrix, folder)
    compare(work, default, "WGCNA", peer, goal)
    tree = run_celweave(matrix, folder, f"power={POWER}")
    labels = np.array(NetworkTables(folder / "results").module_summary.unmerged)
    index = adjusted_rand_index(labels, np.loadtxt(folder / "labels.txt", int))
    compare("the same with the tree", tree, "WGCNA", peer, None, f"adjusted Rand index {index:.3f}")
    remove(folder / "results")
    return default


def whole_chip(folder: Path) -> None:
    """Pearson's correlation spares minutes, and the jobs that follow it hold the same arrays."""
    _, rules = run_watched(
        flags_for(simulated(folder, WHOLE_CHIP), "correlation=pearson"), folder / "results"
    )
    heading(f"Each job for {WHOLE_CHIP:,} × {SAMPLES}", "Rule", "CPU time", "Peak", "Declared")
    for name, use in rules.items():
        peak = verdict(f"{use.peak_mb:,.0f} MB; 2 GB", use.peak_mb <= 2000)
        row(f"`{name}`", f"{use.cpu_seconds:.0f} s", peak, f"{use.declared_mb:,.0f} MB")
    remove(folder / "results")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--genes", type=int, default=20_000)
    genes = parser.parse_known_args()[0].genes
    pinned = {name: os.environ.pop(name) for name in PINS if name in os.environ}
    try:
        folder = harness.scratch("network")
        run_celweave(simulated(folder, 200), folder, f"power={POWER}")  # compiles the kernels
        heading("Network, whole process")
        if data := harness.real_data():
            race("Liver, 3,600 × 134", data / "matrices/liver_expression.tsv.gz", folder)
        ours = race(f"Simulated, {genes:,} × {SAMPLES}", simulated(folder, genes), folder, 5)
        print(
            f"\n{verdict('Within 1 GB', ours.peak_mb <= 1000)}. WGCNA runs bicor, TOM at power "
            f"{POWER}, tree and cut. celweave runs the biweight in bicor's place; it also tests "
            "edges and members, flags pairs and writes its exports."
        )
        whole_chip(folder)
        printed = subprocess.check_output([sys.executable, "-c", PRODUCT_RATE], text=True)
    finally:
        os.environ.update(pinned)
    limit, reached = map(float, printed.split())
    heading(
        "The tree's topological overlap against the hardware", "Work", "GFLOP/s", "Limit", "Share"
    )
    bound = f"one large float32 product: {limit:.0f}"
    row(f"8,192 genes, {CORES} cores", f"{reached:.0f}", bound, f"{reached / limit:.0%}")


if __name__ == "__main__":
    main()
