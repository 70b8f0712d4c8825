"""Does a network know biology? Its score against chance, and that of each normalization."""

from collections.abc import Mapping
from statistics import NormalDist

import numpy as np
import pandas as pd
from scipy import sparse

from celweave.enrichment.background import Background, incidence
from celweave.enrichment.resources import NEIGHBOURS
from celweave.enrichment.voting import Votes, chance_scores, sets_to_score, vote
from celweave.store.gene_sets import GeneSets

SHUFFLES = 10
_LEVEL = 0.05
_ABOVE_CHANCE = 4  # standard deviations; with 10 shuffles, 0.2% of random networks get there
_STRIP = 256


def score_edges(
    gene_sets: GeneSets, background: Background, ends: tuple[np.ndarray, np.ndarray], seed: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The network's row, and a row for each set. `ends` has the nodes of each edge."""
    first, second = (background.gene_of_node[end] for end in ends)
    kept = (first >= 0) & (second >= 0) & (first != second)
    first, second, genes = first[kept], second[kept], len(background.genes)
    neighbours = incidence(np.append(first, second), np.append(second, first), (genes, genes))
    rows = sets_to_score(background.sets)
    by_set, chance = np.empty(0), np.full(SHUFFLES, np.nan)
    if len(rows):
        by_set = vote(neighbours, background.sets[rows]).by_set
        chance = chance_scores(neighbours, background.sets[rows], SHUFFLES, seed)
    auroc = by_set.mean() if len(rows) else np.nan
    whole = {
        "genes": genes,
        "connected": np.count_nonzero(np.diff(neighbours.indptr)),
        "sets": len(rows),
        "auroc": auroc,
        "chance": chance.mean(),
        "chance_sd": chance.std(ddof=1),
        "above_chance": auroc > max(0.5, chance.mean()) + _ABOVE_CHANCE * chance.std(ddof=1),
    }
    each = {
        "set": [gene_sets.ids[row] for row in rows],
        "name": [gene_sets.names[row] for row in rows],
        "set_size": background.sizes[rows],
        "auroc": by_set,
    }
    ranked = pd.DataFrame(each).sort_values("auroc", ascending=False, kind="stable")
    return pd.DataFrame([whole]), ranked.reset_index(drop=True)


def nearest(correlation: np.ndarray) -> sparse.csr_array:
    """Each gene's most strongly correlated genes. The matrix is changed."""
    genes = len(correlation)
    count = max(1, min(NEIGHBOURS, genes // 10))
    np.fill_diagonal(np.nan_to_num(correlation, copy=False), -np.inf)
    strips = (correlation[start : start + _STRIP] for start in range(0, genes, _STRIP))
    found = np.concatenate([np.argpartition(-strip, count)[:, :count].copy() for strip in strips])
    return incidence(np.repeat(np.arange(genes), count), found.ravel(), (genes, genes))


def compare_votes(votes: Mapping[str, Votes]) -> pd.DataFrame:
    """A row for each method, against the best. Any pair could have been the one that is tested."""
    pairs = max(1, len(votes) * (len(votes) - 1) // 2)
    limit = NormalDist().inv_cdf(1 - _LEVEL / 2 / pairs)
    rows = []
    for method, found in votes.items():
        best = max(votes.values(), key=lambda other: other.score)
        behind, noise = best.score - found.score, limit * best.error_of_lead_over(found)
        sets, genes = found.sets.shape
        rows.append([method, genes, sets, found.score, behind, noise, behind <= noise])
    columns = ["method", "genes", "sets", "auroc", "behind_best", "noise", "within_noise"]
    return pd.DataFrame(rows, columns=columns)
