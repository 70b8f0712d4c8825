"""The biweight on a GPU: the kernel alone, to host memory, and to a file."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.biweight import simulated
from benchmarks.harness import best_of, heading, measure, row, verdict
from celweave.correlation.biweight.gpu import TILE_WIDTH, GpuSolver, check_gpu
from celweave.correlation.biweight.matrix import Correlator
from celweave.correlation.biweight.tiles import TILE, upper_tiles
from celweave.errors import InputError
from celweave.numerics.standardize import by_median
from celweave.parallel import available_cores, each
from tests.correlation.support import errors_against_float64, write_inputs

GENES = 54_675
PAIRS = GENES * (GENES - 1) // 2
CASES = [(100, 0.2, 0), (12, 0.2, 0), (24, 0.2, 0), (500, 0.2, 0), (100, 0.4, 0), (100, 0.2, 0.05)]
JOB = """
import sys
from pathlib import Path
from celweave.correlation.steps.correlate import correlate
from celweave.correlation.tables import Measure
folder, device, threads = Path(sys.argv[1]), sys.argv[2], int(sys.argv[3])
inputs = folder / "genes.h5", folder / "genes.tsv"
correlate(*inputs, folder, Measure("biweight", 0.2), device, threads=threads)
"""


def main() -> None:
    try:
        check_gpu()
    except InputError as error:
        print(f"\nThe GPU benchmark is skipped. {error}")
        return
    threads = available_cores()
    query = ["nvidia-smi", "--query-gpu=name", "--format=csv,noheader"]
    card = subprocess.run(query, capture_output=True, text=True, check=True).stdout.strip()
    heading(
        f"Biweight of {GENES:,} simulated genes on {card}, with {threads} host threads",
        *("Samples", "Breakdown", "Missing", "Kernel", "Settled, on the host"),
        *("Within 1e-4 of float64", "Goal"),
    )
    for case in CASES:
        _one_case(*case, threads)
    heading("The whole step in a new process, 100 samples", "Genes", "Device", "Time", "With fsync")
    for genes, device in [(20_000, "gpu"), (20_000, "cpu"), (GENES, "gpu"), (GENES, "cpu")]:
        _whole_step(genes, device, threads)


def _one_case(samples: int, breakdown: float, missing: float, threads: int) -> None:
    values, tiles = simulated(GENES, samples, missing), upper_tiles(GENES, TILE_WIDTH)
    errors = errors_against_float64(values[:700], breakdown, "gpu")  # also compiles
    solver = GpuSolver(by_median(values).scores, breakdown)
    lanes = [
        (solver.cuda.device_array(TILE * TILE_WIDTH, np.float32), solver.cuda.stream())
        for _ in range(2)
    ]

    def kernels() -> None:
        for k, tile in enumerate(tiles):
            solver.launch(*tile, *lanes[k % 2])
        solver.cuda.synchronize()

    def to_host() -> None:
        each(Correlator(values, breakdown=breakdown, device="gpu").tile, tiles, threads)

    kernel, host = best_of(kernels).seconds, best_of(to_host, 2).seconds
    has_goal = (samples, breakdown, missing) == CASES[0]
    row(
        *(samples, breakdown, f"{missing:.0%}"),
        *(f"{seconds:.2f} s, {PAIRS / seconds / 1e9:.2f} billion/s" for seconds in (kernel, host)),
        f"{np.mean(errors <= 1e-4):.3%}",
        verdict("1 billion/s", PAIRS / kernel >= 1e9) if has_goal else "",
    )


def _whole_step(genes: int, device: str, threads: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        write_inputs(Path(name), simulated(genes, 100))
        seconds = measure([sys.executable, "-c", JOB, name, device, threads]).seconds
        start = time.perf_counter()
        with Path(name, "network/correlation.h5").open("rb") as written:
            os.fsync(written)
        flushed = seconds + time.perf_counter() - start
    row(f"{genes:,}", device, f"{seconds:.1f} s", f"{flushed:.1f} s")


if __name__ == "__main__":
    main()
