"""Counts and lists of the pairs that are not ordinary."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from celweave.correlation.biweight.status import Status
from celweave.correlation.biweight.tiles import Tile

MOST_LISTED = 10_000  # pairs with each problem
_SENTENCES = {
    "unusable_gene": "involve a gene that is constant, mostly tied or nearly empty, and have no "
    "correlation",
    "collinear": "lie on a straight line, outliers aside, and were given a correlation of 1 or -1",
    "not_converged": "did not converge, and were given the last estimate",
    "too_few_samples": "have too few samples in common for a correlation",
    "no_spread": "have no correlation, because one gene is tied on the samples that they share",
}
PAIR_PROBLEMS = [label for label in _SENTENCES if label != "unusable_gene"]  # those with a list


@dataclass
class PairTally:
    """How many pairs have each problem, and the first of them as (gene, gene, correlation).

    The result is the same in whatever order and shapes the pairs arrive.
    """

    counts: dict[str, int] = field(default_factory=dict)
    listed: dict[str, list[tuple[int, int, float]]] = field(default_factory=dict)

    @classmethod
    def of_tile(cls, tile: Tile, r: np.ndarray, status: np.ndarray) -> PairTally:
        """Tally a tile's pairs that lie above the diagonal."""
        tally = cls()
        i, j = np.divmod(np.flatnonzero(status != Status.OK.value), status.shape[1])
        above = i + tile[0].start < j + tile[1].start
        i, j = i[above], j[above]
        for code in np.flatnonzero(np.bincount(status[i, j])).tolist():
            found, label = np.flatnonzero(status[i, j] == code), Status(code).label
            tally.counts[label] = len(found)
            if label in PAIR_PROBLEMS:
                rows, columns = i[found[:MOST_LISTED]], j[found[:MOST_LISTED]]
                fields = rows + tile[0].start, columns + tile[1].start, r[rows, columns]
                tally.listed[label] = list(zip(*(f.tolist() for f in fields), strict=True))
        return tally

    def add(self, other: PairTally) -> None:
        self.counts = dict(Counter(self.counts) + Counter(other.counts))
        for label, pairs in other.listed.items():
            self.listed[label] = sorted([*self.listed.get(label, []), *pairs])[:MOST_LISTED]


def describe_pairs(counts: dict[str, int]) -> list[str]:
    """One sentence for each problem that occurred."""
    return [
        f"Gene pairs that {sentence}: {counts[label]:,}."
        for label, sentence in _SENTENCES.items()
        if counts.get(label)
    ]
