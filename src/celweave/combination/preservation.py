"""Whether a study's modules hold in another: Zsummary and median rank (Langfelder et al. 2011)."""

import numpy as np
import pandas as pd

from celweave.combination.choices import FEWEST_GENES, MOST_GENES
from celweave.combination.set_statistics import CONNECTIVITY, DENSITY, set_statistics
from celweave.combination.tables import Permutations
from celweave.correlation.biweight.matrix import Correlator
from celweave.correlation.tables import Measure
from celweave.network.labels import members_of
from celweave.parallel import imap

# Random sets are drawn from a random pool of the genes, so that not all pairs are needed. It is
# several times the largest set, or the sets would be too much alike.
_SMALLEST_POOL, _POOL_PER_GENE = 4000, 5
_STATISTICS = [*DENSITY, *CONNECTIVITY]
_COLUMNS = ["z_summary", "median_rank", "z_density", "z_connectivity", *_STATISTICS]


def preservation(
    reference: np.ndarray,
    tested: np.ndarray,
    partitions: list[np.ndarray],
    test: Permutations,
    threads: int = 1,
) -> list[pd.DataFrame]:
    """For each partition, a table whose index is the number of the set.

    `reference` and `tested` are the values of the same genes in two studies, and each partition
    labels those genes. A set with under `FEWEST_GENES` has only its count of `genes`.
    """
    rng = np.random.default_rng(test.seed)
    sets = [
        (level, number, np.sort(rng.permutation(genes)[:MOST_GENES]))
        for level, labels in enumerate(partitions)
        for number, genes in enumerate(members_of(labels), 1)
        if len(genes) >= FEWEST_GENES
    ]
    if not sets:
        return [
            _summarized(np.empty((0, 2 * len(_STATISTICS))), np.empty(0, int), labels)
            for labels in partitions
        ]
    largest = max(len(genes) for *_, genes in sets)
    pool = rng.permutation(len(tested))[: max(_SMALLEST_POOL, _POOL_PER_GENE * largest)]
    chance = _correlations(tested[pool], test.measure, threads)
    guess = _leading_direction(chance)

    def assess(item: tuple[int, int, np.ndarray]) -> np.ndarray:
        level, number, genes = item
        own, there = (_correlations(values[genes], test.measure) for values in (reference, tested))
        itself = np.arange(len(genes))[None]
        observed = set_statistics(own, there, itself, _leading_direction(there))[0]
        draw = np.random.default_rng([test.seed, level, number]).choice
        choices = np.array([draw(len(pool), len(genes), replace=False) for _ in range(test.count)])
        null = set_statistics(own, chance, choices, guess)
        spread = null.std(axis=0, ddof=1)
        return np.append(observed, (observed - null.mean(0)) / np.where(spread > 0, spread, np.inf))

    found = np.array(list(imap(assess, sets, threads, "Testing modules")))
    levels, numbers = (np.array([item[part] for item in sets], int) for part in (0, 1))
    return [
        _summarized(found[levels == level], numbers[levels == level], labels)
        for level, labels in enumerate(partitions)
    ]


def _summarized(found: np.ndarray, numbers: np.ndarray, labels: np.ndarray) -> pd.DataFrame:
    """`found` has each set's statistics, and then their Z scores."""
    table, z = (pd.DataFrame(part, numbers, _STATISTICS) for part in np.hsplit(found, 2))
    ranks = table.rank(ascending=False)
    table["z_density"] = z[list(DENSITY)].median(axis=1)
    table["z_connectivity"] = z[list(CONNECTIVITY)].median(axis=1)
    table["z_summary"] = (table["z_density"] + table["z_connectivity"]) / 2
    middle = [ranks[list(kind)].median(axis=1) for kind in (DENSITY, CONNECTIVITY)]
    table["median_rank"] = (middle[0] + middle[1]) / 2
    sizes = pd.DataFrame({"genes": np.bincount(labels)}).iloc[1:]
    return sizes.join(table[_COLUMNS])


def _correlations(values: np.ndarray, measure: Measure, threads: int = 1) -> np.ndarray:
    """An undefined correlation counts as none."""
    correlator = Correlator(values, measure.estimator, measure.breakdown, threads)
    r = np.nan_to_num(correlator.matrix(), copy=False)
    np.fill_diagonal(r, 1)
    return r


def _leading_direction(r: np.ndarray) -> np.ndarray:
    """Roughly, from the gene that has the most correlation."""
    vector = r[np.vecdot(r, r).argmax()]
    for _ in range(10):
        vector = r @ (vector / np.linalg.norm(vector))
    return vector
