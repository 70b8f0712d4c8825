"""Tests of genes against limma, and adjustment against sva. `--small` checks that it runs."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.harness import Measurement, compare, heading, measure, measure_r, scratch
from celweave.parallel import spans
from celweave.store.expression import write_expression

CHECKED = 500  # genes whose numbers are compared
# Each side prints the seconds of its work alone. Ours includes reading the matrix from its file.
_START = f"""
import time
from celweave.process import tune_process
tune_process()
from pathlib import Path
import numpy as np, pandas as pd
from celweave.adjustment.combat import fit_correction
from celweave.design.roles import Adjustment, Nuisance, Variable, factor
from celweave.store.expression import read_blocks, read_labels
from celweave.traits.genes import genes_against_traits
path, checked = Path("values.h5"), {CHECKED}
sheet = pd.read_csv("sheet.tsv", sep="\\t")
cells = {{k: [None if pd.isna(x) else x for x in column] for k, column in sheet.items()}}
sheet = {{k: (Variable if k.startswith("number") else factor)(k, v) for k, v in cells.items()}}
batch, genes = sheet.pop("batch"), read_labels(path)[0]
start = time.perf_counter()
"""
_TESTS = """
table = genes_against_traits(read_blocks(path), genes, genes, [*sheet.values()], Nuisance(), 2)
print(time.perf_counter() - start)
table = table[table["gene"].isin(genes[:checked])]
tests = table.groupby(["trait", "level"], sort=False)
np.array([t.sort_values("gene")["t"].fillna(t["f"]) for _, t in tests]).tofile("ours.bin")
"""
_ADJUSTMENT = """
correction = fit_correction(read_blocks(path), Adjustment(batch, [], [sheet["factor0"]]), 2)
adjusted = list(correction.apply_to_all(read_blocks(path)))
print(time.perf_counter() - start)
np.concatenate(adjusted[:3])[:checked].tofile("ours.bin")
"""
_R_START = """
sheet <- read.delim("sheet.tsv", stringsAsFactors = TRUE)
x <- readBin("values.bin", "double", file.size("values.bin") / 8)
dim(x) <- c(length(x) / nrow(sheet), nrow(sheet))
"""
_LIMMA = f"""
library(limma)
found <- c()
cat(system.time(for (trait in sheet[names(sheet) != "batch"]) {{
  known <- !is.na(trait)
  fit <- eBayes(lmFit(if (all(known)) x else x[, known], model.matrix(~ trait[known]))[, -1])
  q <- apply(cbind(fit$p.value, if (ncol(fit) > 1) fit$F.p.value), 2, p.adjust, "BH")
  found <- c(found, cbind(if (ncol(fit) > 1) fit$F, fit$t)[1:{CHECKED}, ])
}})[["elapsed"]])
writeBin(found, "peer.bin")
"""
_SVA = f"""
suppressMessages(library(sva))
cat(system.time(x <- ComBat(x, sheet$batch, model.matrix(~ factor0, sheet)))[["elapsed"]])
writeBin(as.vector(t(x[1:{CHECKED}, ])), "peer.bin")
"""


def simulate(folder: Path, genes: int, samples: int) -> None:
    """Ten batches, ten numbers of which half have gaps, and ten factors of 2 to 5 levels."""
    rng = np.random.default_rng(1)
    batches = rng.integers(10, size=samples)
    sheet = pd.DataFrame({"batch": [f"b{batch}" for batch in batches]})
    for i, levels in enumerate([2, 2, 2, 2, 2, 2, 3, 3, 4, 5]):
        gaps = rng.random(samples) < 0.05 * (i % 2)
        sheet[f"number{i}"] = np.where(gaps, np.nan, rng.normal(size=samples))
        sheet[f"factor{i}"] = rng.choice(list("abcde")[:levels], samples)
    sheet.to_csv(folder / "sheet.tsv", sep="\t", index=False, na_rep="NA")
    values = rng.normal(size=(genes, samples))
    for rows in spans(genes, 2000):
        size = (rows.stop - rows.start, 10)
        values[rows] *= (
            rng.lognormal(-1, 0.4, (size[0], 1)) * rng.lognormal(0, 0.2, size)[:, batches]
        )
        values[rows] += rng.normal(8, 0.3, size)[:, batches]
        values[rows] += rng.normal(0, 0.1, (size[0], 1)) * (sheet["factor0"] == "b").to_numpy()
    names = [f"g{i:06}" for i in range(genes)]
    write_expression(folder / "values.h5", names, [f"s{i}" for i in range(samples)], [values])
    np.ascontiguousarray(values.T).tofile(folder / "values.bin")


def work_alone(process: Measurement) -> Measurement:
    return Measurement(float(process.output.split()[-1]), process.peak_mb)


def main() -> None:
    genes, samples = (3000, 100) if "--small" in sys.argv else (54_675, 1000)
    folder = scratch(f"design-{genes}")
    if not (folder / "values.bin").exists():
        simulate(folder, genes, samples)
    heading(f"The design, on {genes:,} x {samples:,} simulated values")
    for work, code, name, peer_code, goal in [
        ("Moderated t and F for 20 traits", _TESTS, "limma", _LIMMA, 5),
        ("ComBat for 10 batches", _ADJUSTMENT, "sva", _SVA, 10),
    ]:
        ours = work_alone(measure([sys.executable, "-c", _START + code], folder))
        peer = work_alone(measure_r(_R_START + peer_code, folder, blas="openblas"))
        gap = np.abs(np.fromfile(folder / "ours.bin") - np.fromfile(folder / "peer.bin")).max()
        compare(work, ours, name, peer, goal, f"within {gap:.0e}")


if __name__ == "__main__":
    main()
