"""How well a gene's neighbours predict its gene sets.

For one set, each gene's vote is the share of its neighbours that are in it. The set's score is the
chance that a member's vote beats an outsider's (the area under the ROC curve): 0.5 by chance. No
gene is its own neighbour, so none votes for itself.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

FEWEST_GENES, MOST_GENES = 10, 300
MOST_SETS = 600
_CANDIDATES = 2000
_ALIKE = 0.5


@dataclass(frozen=True)
class Votes:
    sets: sparse.csr_array
    wins: np.ndarray  # for each entry of `sets`, the share of outsiders that this member beats

    @property
    def by_set(self) -> np.ndarray:
        return np.add.reduceat(self.wins, self.sets.indptr[:-1]) / np.diff(self.sets.indptr)

    @property
    def score(self) -> float:
        return float(self.by_set.mean())

    def error_of_lead_over(self, other: Votes) -> float:
        """The standard error of the difference in score, with both sets and genes as samples."""
        sizes = np.diff(self.sets.indptr)
        by_set = self.by_set - other.by_set
        if len(by_set) < 2:
            return float("inf")
        residuals = (self.wins - other.wins - np.repeat(by_set, sizes)) / np.repeat(sizes, sizes)
        by_gene = np.bincount(self.sets.indices, residuals) / len(sizes)
        return float(np.sqrt(by_set.var(ddof=1) / len(sizes) + (by_gene**2).sum()))


def sets_to_score(sets: sparse.csr_array) -> np.ndarray:
    """The rows of some sets of a middling size, no two of which are near copies."""
    sizes = np.diff(sets.indptr)
    rows = np.flatnonzero((sizes >= FEWEST_GENES) & (sizes <= min(MOST_GENES, sets.shape[1] / 2)))
    rows = _evenly(rows, _CANDIDATES)
    both = (sets[rows] @ sets[rows].T).toarray()
    alike = both >= _ALIKE * (sizes[rows, None] + sizes[rows] - both)
    kept = np.zeros(len(rows), bool)
    for i in range(len(rows)):
        kept[i] = not (alike[i] & kept).any()
    return _evenly(rows[kept], MOST_SETS)


def vote(neighbours: sparse.csr_array, sets: sparse.csr_array) -> Votes:
    """Row i of `neighbours` has a 1 for each neighbour of gene i."""
    genes, degree = sets.shape[1], np.diff(neighbours.indptr)
    counts = sets @ neighbours.T
    shares = counts.data / degree[counts.indices]
    wins, votes = np.empty(sets.nnz), np.zeros(genes)
    for i in range(sets.shape[0]):
        voted, own = slice(*counts.indptr[i : i + 2]), slice(*sets.indptr[i : i + 2])
        voters, members = counts.indices[voted], sets.indices[own]
        votes[voters] = shares[voted]
        inside = votes[members]
        votes[members] = 0
        outside = np.sort(votes[voters])
        votes[voters] = 0
        # Most outsiders have no vote, and are counted without being sorted.
        outside = outside[np.searchsorted(outside, 0, "right") :]
        zeros = genes - len(members) - len(outside)
        ranks = np.searchsorted(outside, inside) + np.searchsorted(outside, inside, "right")
        wins[own] = np.where(inside > 0, zeros + ranks / 2, zeros / 2) / (genes - len(members))
    return Votes(sets, wins)


def chance_scores(
    neighbours: sparse.csr_array, sets: sparse.csr_array, shuffles: int, seed: int
) -> np.ndarray:
    """The scores of the same network with its genes' names shuffled."""
    random = np.random.default_rng(seed)
    orders = (random.permutation(sets.shape[1]) for _ in range(shuffles))
    return np.array([vote(neighbours, sets[:, order]).score for order in orders])


def _evenly(rows: np.ndarray, most: int) -> np.ndarray:
    return rows if len(rows) <= most else rows[np.linspace(0, len(rows) - 1, most).astype(int)]
