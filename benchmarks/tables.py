"""Reading and preparing matrices, against R. `--small` is a quick check that it runs."""

import sys
from pathlib import Path

import numpy as np
import orjson

from benchmarks.harness import (
    compare,
    heading,
    measure,
    measure_r,
    real_data,
    scratch,
)
from celweave.formats.results import write_matrix
from celweave.parallel import spans
from celweave.simulate.counts import simulate_counts

_OURS = """
import sys, numpy, pathlib, celweave.formats.matrix as m
from celweave.parallel import available_cores
print(numpy.nansum(m.read_matrix(pathlib.Path(sys.argv[1]), threads=available_cores()).values))
"""
# With its columns' types given, which is the quickest that base R can be.
_PEER = """
n <- ncol(read.delim({path!r}, nrows = 1))
x <- read.delim({path!r}, row.names = 1, colClasses = c("character", rep("numeric", n - 1)))
cat(sprintf("%.6f", sum(as.matrix(x), na.rm = TRUE)))
"""
_OUR_COUNTS = """
import sys, pathlib
from celweave.parallel import available_cores
from celweave.settings.run import Settings
from celweave.study.locate import StudyFiles
from celweave.workflow.prepare_matrix import read_study
study = read_study(StudyFiles(), pathlib.Path(sys.argv[1]), Settings(), threads=available_cores())
values = study.expression.values
print(len(values), study.sample_measures["size_factor"][0], values.mean())
"""
_READ_COUNTS = """
n <- ncol(read.delim({path!r}, nrows = 1))
types <- c("character", rep("integer", n - 1))
x <- as.matrix(read.delim({path!r}, row.names = 1, colClasses = types))
"""
_COUNT_PEERS = {
    "read.delim, edgeR and DESeq2": """
keep <- edgeR::filterByExpr(x, large.n = 0, min.prop = 0.25, min.total.count = 0)
s <- DESeq2::estimateSizeFactorsForMatrix(x)
d <- DESeq2::DESeqDataSetFromMatrix(x[keep, ], data.frame(i = seq_along(s)), ~1)
DESeq2::sizeFactors(d) <- s
v <- SummarizedExperiment::assay(DESeq2::vst(d))
""",
    # No package is loaded and no trend is fitted, so this is a bound on any R script.
    "read.delim, and the formulas in base R": """
total <- colSums(x)
keep <- colSums(t(x) >= 10 * total / median(total)) >= ncol(x) / 4
logs <- log(x[rowSums(x == 0) == 0, ])
s <- exp(apply(logs - rowMeans(logs), 2, median))
q <- x[keep, ] * rep(1 / s, each = sum(keep))
v <- 2 * log2(sqrt(q) + sqrt(q + 10)) - 2
""",
}
_SHOW = 'cat(nrow(v), sprintf("%.12f", s[1]), mean(v))'


def simulated_counts(folder: Path, n_genes: int, n_samples: int) -> Path:
    """As in human data, about a third of the genes have enough reads."""
    path = folder / f"counts-{n_genes}x{n_samples}.tsv"
    if not path.exists():
        means = np.random.default_rng(1).lognormal(1, 3, n_genes)
        depths = np.geomspace(0.5, 2, n_samples)
        with path.open("wb") as file:
            file.write("\t".join(["gene", *(f"s{i}" for i in range(n_samples))]).encode() + b"\n")
            for rows in spans(n_genes, 2000):
                for i, counts in enumerate(simulate_counts(means[rows], depths, 0.1, rows.start)):
                    numbers = orjson.dumps(counts, option=orjson.OPT_SERIALIZE_NUMPY)[1:-1]
                    file.write(b"g%d\t%b\n" % (rows.start + i, numbers.replace(b",", b"\t")))
    return path


def counts(folder: Path, n_genes: int, n_samples: int) -> None:
    path = simulated_counts(folder, n_genes, n_samples)
    heading("Reading and preparing counts, whole process")
    ours = measure([sys.executable, "-c", _OUR_COUNTS, path])
    for name, steps in _COUNT_PEERS.items():
        peer = measure_r(_READ_COUNTS.format(path=str(path)) + steps + _SHOW, folder)
        found, expected = (np.array(side.output.split(), float) for side in (ours, peer))
        np.testing.assert_allclose(found[:2], expected[:2], rtol=1e-10)
        agreement = f"same genes and size factor; mean within {abs(found - expected)[2]:.1g}"
        compare(f"Simulated, {n_genes:,} x {n_samples:,}", ours, name, peer, 5, agreement)


def simulated_matrix(folder: Path, n_genes: int, n_samples: int) -> Path:
    path = folder / f"matrix-{n_genes}x{n_samples}.tsv"
    if not path.exists():
        rng = np.random.default_rng(1)
        blocks = (rng.normal(8, 2, (s.stop - s.start, n_samples)) for s in spans(n_genes, 2000))
        labels = {"probeset": [f"{i}_at" for i in range(n_genes)]}
        write_matrix(path, labels, [f"s{i}" for i in range(n_samples)], blocks)
    return path


def logs(folder: Path, n_genes: int, n_samples: int) -> None:
    large = simulated_matrix(folder, n_genes, n_samples)
    matrices = {f"Simulated, {n_genes:,} x {n_samples:,}": large}
    if data := real_data():
        matrices["Liver, 3,600 x 134, gzipped"] = data / "matrices/liver_expression.tsv.gz"
    heading("Reading an expression matrix, whole process")
    for name, path in matrices.items():
        ours = measure([sys.executable, "-c", _OURS, path])
        peer = measure_r(_PEER.format(path=str(path)), folder)
        np.testing.assert_allclose(float(ours.output), float(peer.output), rtol=1e-8)
        compare(name, ours, "read.delim", peer, agreement="sums within 1e-8")


def main() -> None:
    folder, shrink = scratch("tables"), 10 if "--small" in sys.argv else 1
    logs(folder, 54_675 // shrink, 1000 // shrink)
    counts(folder, 60_000 // shrink, 1000 // shrink)


if __name__ == "__main__":
    main()
