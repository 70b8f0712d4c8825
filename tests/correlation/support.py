"""Inputs and checks that the biweight's benchmarks and tests share."""

from pathlib import Path

import numpy as np
import pandas as pd

from celweave.correlation.biweight.matrix import Correlator
from celweave.correlation.result import Correlation
from celweave.correlation.steps.correlate import correlate
from celweave.correlation.steps.flag_pairs import flag_pairs
from celweave.correlation.tables import Measure
from celweave.formats.results import write_table
from celweave.store.expression import write_expression

REAL = {
    "liver": "matrices/liver_expression.tsv.gz",
    "Golub": "matrices/golub_expression.tsv.gz",
    "hgfocus": "hgfocus/affy_rma.tsv.gz",
}


def real_matrix(data: Path, name: str) -> np.ndarray:
    """The genes in a fixed random order, so that the first few are a fair sample."""
    values = pd.read_csv(data / REAL[name], sep="\t", index_col=0).to_numpy(float)
    return np.random.default_rng(1).permutation(values)


def errors_against_float64(values: np.ndarray, breakdown: float, device: str = "cpu") -> np.ndarray:
    """For each pair, the distance between the fast path and the converged exact solver."""
    correlator = Correlator(values, breakdown=breakdown, device=device)
    i, j = np.triu_indices(len(values), 1)
    exact, _ = correlator.estimator.settle(correlator.scores, correlator.scores, i, j)
    return distance(correlator.matrix()[i, j], exact)


def distance(ours: np.ndarray, reference: np.ndarray) -> np.ndarray:
    """Zero where both are undefined, and infinite where only one is."""
    both = np.isnan(ours) & np.isnan(reference)
    return np.where(both, 0, np.nan_to_num(np.abs(ours - reference), nan=np.inf))


def write_inputs(folder, values, genes=None, samples=None):
    """Write what the stage's steps read. Each symbol is its gene's name in capitals."""
    genes = genes or [f"g{i}" for i in range(len(values))]
    samples = samples or [f"s{j}" for j in range(values.shape[1])]
    (folder / "network").mkdir(parents=True)
    write_expression(folder / "genes.h5", genes, samples, [values])
    symbols = [gene.upper() for gene in genes]
    write_table(folder / "genes.tsv", pd.DataFrame({"gene": genes, "symbol": symbols}))


def run_correlate(folder, estimator="biweight", **options):
    measure = Measure(estimator, 0.2)
    correlate(folder / "genes.h5", folder / "genes.tsv", folder, measure, **options)


def run_stage(folder, values, estimator="biweight", threads=1, **names):
    """Both steps, with `folder` for the results."""
    write_inputs(folder, values, **names)
    run_correlate(folder, estimator, threads=threads)
    flag_pairs(folder / "genes.h5", folder / "genes.tsv", folder, folder, 0.5, threads)
    return Correlation(folder)


def write_for_r(path: Path, values: np.ndarray) -> str:
    """Save a matrix, and return the R expression that reads it from that folder."""
    values.tofile(path)
    return f'matrix(readBin("{path.name}", "double", {values.size}), {len(values)}, byrow = TRUE)'
