"""Pairs on which Pearson's correlation and the biweight disagree, and the samples to blame."""

from collections.abc import Callable
from itertools import chain

import numpy as np
import pandas as pd

from celweave.correlation.biweight.exact import exact_fits
from celweave.correlation.biweight.matrix import Correlator
from celweave.correlation.biweight.pair import SET_ASIDE_BELOW
from celweave.correlation.biweight.tiles import TILE, Tile, upper_tiles
from celweave.correlation.pair_names import pair_names
from celweave.correlation.stored import CorrelationMatrix
from celweave.correlation.tables import CorrelationTables, FlagCounts
from celweave.numerics.standardize import by_median
from celweave.parallel import imap, spans
from celweave.store.expression import Expression

MOST_LISTED = 10_000
MOST_EXAMINED = 50_000
PLOTTED = 12
# A suspect array has this many times the usual share of the pairs, and of the outlying genes:
# one wild value in one gene can flag thousands of pairs on a sound array.
SUSPECT_RATIO, SUSPECT_GENES = 3, 10
_BATCH_WEIGHTS = 200_000
_PAIR = np.dtype([("first", "i4"), ("second", "i4"), ("pearson", "f4"), ("biweight", "f4")])


def list_flagged(
    correlation: CorrelationTables,
    expression: Expression,
    names: pd.DataFrame,
    threshold: float,
    threads: int = 1,
) -> CorrelationTables:
    """The parts in `FLAGGED`. Without a biweight there is nothing to compare: they are empty."""
    compared = correlation.summary.estimator == "biweight"
    found = _Flagged()
    if compared:
        found = _find_flagged(expression.values, correlation.stored, threshold, threads)
    blame = _Blame(expression, names, correlation.summary.breakdown, threads)
    result, arrays = CorrelationTables(), blame.array_table(found.sample)
    result.flagged_pairs = blame.pair_table(found.worst)
    result.flagged_arrays = arrays if compared else arrays.head(0)
    result.flagged_points = blame.point_table(found.worst[:PLOTTED])
    result.flag_counts = FlagCounts(threshold, found.defined, found.flagged, len(found.sample))
    return result


class _Flagged:
    """How many pairs have both correlations, how many are flagged, and two lists of those."""

    def __init__(self) -> None:
        self.defined, self.flagged = 0, 0
        self.worst, self.sample = np.empty(0, _PAIR), np.empty(0, _PAIR)


def _find_flagged(
    values: np.ndarray, biweights: CorrelationMatrix, threshold: float, threads: int
) -> _Flagged:
    """Count the flagged pairs, and keep the worst and an even sample."""
    pearson = Correlator(values, "pearson")

    def scan(tile: Tile) -> tuple[int, np.ndarray]:
        robust, classical = biweights.values[tile], pearson.tile(tile)[0]
        difference = np.abs(robust - classical)
        if tile[0].start == tile[1].start:
            difference[np.tri(len(difference), difference.shape[1], dtype=np.bool_)] = np.nan
        i, j = np.divmod(np.flatnonzero(difference > threshold), difference.shape[1])
        fields = [i + tile[0].start, j + tile[1].start, classical[i, j], robust[i, j]]
        return int(np.count_nonzero(~np.isnan(difference))), np.rec.fromarrays(fields, dtype=_PAIR)

    found, tiles = _Flagged(), upper_tiles(len(values), 2 * TILE)
    for defined, pairs in imap(scan, tiles, threads, "Flagging pairs"):
        found.defined += defined
        found.flagged += len(pairs)
        found.worst = _least(found.worst, pairs, _agreement, MOST_LISTED)
        found.sample = _least(found.sample, pairs, _random_key, MOST_EXAMINED)
    found.worst = np.sort(found.worst, order=["first", "second"])
    found.worst = found.worst[np.argsort(_agreement(found.worst), kind="stable")]
    return found


def _agreement(pairs: np.ndarray) -> np.ndarray:
    return -np.abs(pairs["pearson"] - pairs["biweight"])


def _random_key(pairs: np.ndarray) -> np.ndarray:
    """A fixed pseudo-random number for each pair, by multiplying and folding its position."""
    number = pairs["first"].astype(np.uint64) << 32 | pairs["second"].astype(np.uint64)
    for _ in range(2):
        number = (number ^ number >> 31) * np.uint64(0x9E3779B97F4A7C15)
    return number


def _least(
    kept: np.ndarray, new: np.ndarray, key: Callable[[np.ndarray], np.ndarray], most: int
) -> np.ndarray:
    """The `most` pairs with the lowest keys. A full list ends with its highest."""
    if len(kept) == most:
        new = new[key(new) < key(kept[-1:])]
    both = np.concatenate([kept, new])
    return both if len(both) < most else both[np.argpartition(key(both), most - 1)[:most]]


class _Blame:
    """Fits flagged pairs one by one, to name the samples behind each disagreement."""

    def __init__(
        self, expression: Expression, names: pd.DataFrame, breakdown: float, threads: int
    ) -> None:
        self.values, self.samples = expression.values, np.array(expression.samples, object)
        self.scores = by_median(self.values).scores
        self.names, self.breakdown, self.threads = names, breakdown, threads

    def pair_table(self, pairs: np.ndarray) -> pd.DataFrame:
        def describe(rows: slice) -> list[tuple[np.intp, np.intp, str]]:
            return [
                (
                    np.count_nonzero(~np.isnan(weights)),
                    np.count_nonzero(weights < SET_ASIDE_BELOW),
                    "; ".join(self.samples[blamed][np.argsort(weights[blamed], kind="stable")]),
                )
                for weights, blamed in zip(*self._weigh(pairs[rows]), strict=True)
            ]

        rows = chain.from_iterable(imap(describe, self._batches(pairs), self.threads))
        blame = pd.DataFrame(rows, columns=["shared_samples", "samples_set_aside", "samples"])
        difference = pairs["pearson"] - pairs["biweight"]
        return self._named(pairs).assign(difference=difference).join(blame)

    def array_table(self, pairs: np.ndarray) -> pd.DataFrame:
        counts, outlying = np.zeros(len(self.samples), int), np.zeros(self.values.shape, bool)

        def outliers(rows: slice) -> tuple[np.ndarray, np.ndarray]:
            """For each responsible sample, the gene of the pair that is further out in it."""
            pair, sample = np.nonzero(self._weigh(pairs[rows])[1])
            first, second = pairs["first"][rows][pair], pairs["second"][rows][pair]
            further = np.abs(self.scores[first, sample]) >= np.abs(self.scores[second, sample])
            return np.where(further, first, second), sample

        for gene, sample in imap(outliers, self._batches(pairs), self.threads):
            counts += np.bincount(sample, minlength=len(counts))
            outlying[gene, sample] = True
        genes = outlying.sum(axis=0)
        many_pairs = counts >= SUSPECT_RATIO * (counts.sum() - counts) / (len(counts) - 1)
        many_genes = genes >= max(SUSPECT_GENES, SUSPECT_RATIO * np.median(genes))
        return pd.DataFrame(
            {
                "sample": self.samples,
                "pairs": counts,
                "share": counts / max(1, len(pairs)),
                "genes": genes,
                "suspect": many_pairs & many_genes,
            }
        )

    def point_table(self, pairs: np.ndarray) -> pd.DataFrame:
        """The shared samples of each pair, for scatter plots."""
        weights, blamed = self._weigh(pairs)
        pair, sample = np.nonzero(~np.isnan(weights))
        table = self._named(pairs[pair]).assign(
            sample=self.samples[sample],
            x=self.values[pairs["first"][pair], sample],
            y=self.values[pairs["second"][pair], sample],
            weight=weights[pair, sample],
            responsible=blamed[pair, sample],
        )
        table.insert(0, "rank", pair + 1)
        return table

    def _weigh(self, pairs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The weights, and who is responsible: those set aside, or failing that the lightest."""
        scores, first, second = self.scores, pairs["first"], pairs["second"]
        _, _, weights = exact_fits(scores, scores, first, second, self.breakdown, keep_weights=True)
        lightest = np.fmin.reduce(weights, axis=1, keepdims=True)
        return weights, (weights < SET_ASIDE_BELOW) | (weights == lightest)

    def _named(self, pairs: np.ndarray) -> pd.DataFrame:
        names = pair_names(self.names, pairs["first"], pairs["second"])
        return names.assign(pearson=pairs["pearson"], biweight=pairs["biweight"])

    def _batches(self, pairs: np.ndarray) -> list[slice]:
        return spans(len(pairs), 1 + _BATCH_WEIGHTS // len(self.samples))
