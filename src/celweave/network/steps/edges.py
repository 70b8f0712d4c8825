"""Test every pair of genes, and list the edges."""

from pathlib import Path

import numpy as np
import pandas as pd

from celweave.correlation.biweight.estimators import Estimator
from celweave.correlation.biweight.paired import paired
from celweave.correlation.pair_names import pair_names
from celweave.correlation.stored import Correlations
from celweave.correlation.tables import CorrelationTables
from celweave.design.roles import Dependence
from celweave.network.edges import Edges, select_edges
from celweave.network.genes import chosen_genes
from celweave.network.null_tail import BINS, bin_edges
from celweave.network.significance import Significance, assess_pairs
from celweave.network.tables import EdgeSummary, NetworkTables
from celweave.parallel import imap, spans
from celweave.settings.network import EdgeSettings

_CURVE_STEP = 32  # strength bins between the rows of the null table
_BLOCK_VALUES = 500_000


def find_edges(
    folder: Path,
    to: Path,
    settings: EdgeSettings,
    dependence: Dependence,
    seed: int,
    threads: int = 1,
) -> None:
    network = NetworkTables(folder)
    add_edges(network, CorrelationTables(folder).stored.values, settings, dependence, seed, threads)
    network.save(to, *NetworkTables.EDGES)


def add_edges(
    network: NetworkTables,
    matrix: Correlations,
    settings: EdgeSettings,
    dependence: Dependence,
    seed: int,
    threads: int,
) -> None:
    values, measure = network.chosen.values, Estimator(settings.correlation, settings.breakdown)
    tests = assess_pairs(
        matrix, values, measure, settings.fdr, seed, threads, dependence=dependence
    )
    kept = select_edges(matrix, len(values), tests, settings.edges_per_gene, threads)
    network.edges = _edge_table(kept, chosen_genes(network.genes), values, measure, threads)
    network.null = _null_table(tests)

    commonest = tests.counts.sum(axis=1).argmax()
    cutoff, significant = tests.cutoffs[commonest], tests.counts[tests.q <= settings.fdr].sum()
    network.edge_summary = EdgeSummary(
        tested=int(tests.counts.sum()),
        significant=int(significant),
        cutoff=float(bin_edges()[cutoff]) if significant and cutoff < BINS else None,
        cutoff_samples=int(tests.strata.sizes[commonest]),
        degree=kept.degree.tolist(),
    )


def _edge_table(
    edges: Edges, genes: pd.DataFrame, values: np.ndarray, measure: Estimator, threads: int
) -> pd.DataFrame:
    """The biweight and Pearson's correlation are always given, whatever the measure."""
    shown = list(dict.fromkeys(["biweight", "pearson", measure.name]))

    def describe(block: slice) -> np.ndarray:
        x, y = values[edges.source[block]], values[edges.target[block]]
        correlations = [
            edges.r[block] if name == measure.name else paired(x, y, name, measure.breakdown)
            for name in shown
        ]
        return np.array([*correlations, np.isfinite(x + y).sum(axis=1)])

    blocks = imap(describe, spans(len(edges.r), 1 + _BLOCK_VALUES // values.shape[1]), threads)
    *correlations, samples = np.hstack([np.empty((len(shown) + 1, 0)), *blocks])
    numbers = pd.DataFrame(dict(zip(shown, correlations, strict=True)))
    numbers = numbers.assign(q=edges.q, p=edges.p, samples=samples.astype(int))
    names = pair_names(genes, edges.source, edges.target)
    return pd.concat([names[["source", "target"]], numbers, names.filter(like="symbol")], axis=1)


def _null_table(tests: Significance) -> pd.DataFrame:
    """How many pairs reach each strength, and how many would if no genes were related."""
    observed = np.cumsum(tests.counts.sum(axis=0)[::-1])[::-1]
    expected = tests.counts.sum(axis=1) @ tests.p
    table = pd.DataFrame({"strength": bin_edges(), "pairs": observed, "by_chance": expected})
    return table[::_CURVE_STEP].reset_index(drop=True)
