"""Score each normalization by the known biology in its correlations."""

from pathlib import Path

import numpy as np
import pandas as pd

from celweave.adjustment.combat import fit_correction
from celweave.correlation.biweight.matrix import Correlator
from celweave.design.roles import Adjustment
from celweave.enrichment.background import background_of
from celweave.enrichment.resources import MOST_COMPARED_GENES
from celweave.enrichment.scores import compare_votes, nearest
from celweave.enrichment.voting import sets_to_score, vote
from celweave.network.tables import NetworkTables
from celweave.numerics.standardize import by_median
from celweave.parallel import progress
from celweave.store.expression import read_blocks, read_expression
from celweave.store.gene_sets import read_gene_sets


def score_methods(
    folder: Path,
    to: Path,
    gene_sets: Path,
    expressions: list[Path],
    methods: list[str],
    estimator: str,
    breakdown: float,
    adjustment: Adjustment,
    threads: int = 1,
) -> None:
    """All methods get the same genes: the network's most variable annotated ones, each once."""
    sets, network = read_gene_sets(gene_sets), NetworkTables(folder).chosen
    background = background_of(sets, network.genes)
    order = np.argsort(-by_median(network.values).scale, kind="stable")
    genes = pd.Series(background.gene_of_node[order], np.array(network.genes)[order])
    genes = genes[genes >= 0].drop_duplicates().head(MOST_COMPARED_GENES)
    rows = pd.Index(sets.rows).get_indexer(genes.index)
    among_them = background.sets[:, genes.to_numpy()]
    scored = among_them[sets_to_score(among_them)]

    votes = {}
    paths = list(zip(methods, expressions, strict=True)) if scored.nnz else []
    for method, path in progress(paths, "Scoring normalizations", len(paths)):
        values = read_expression(path, rows).values
        if adjustment.removed:
            values = fit_correction(read_blocks(path), adjustment).apply(values, rows)
        matrix = Correlator(values, estimator, breakdown, threads).matrix()
        votes[method] = vote(nearest(matrix), scored)
    result = NetworkTables()
    result.method_scores = compare_votes(votes)
    result.save(to, NetworkTables.method_scores)
