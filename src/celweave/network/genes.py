"""Summaries of single genes, and which genes enter the network."""

from collections import Counter
from collections.abc import Iterable

import numpy as np
import pandas as pd

from celweave.errors import InputError
from celweave.expression.collapse import choose_rows, row_statistic
from celweave.formats.control_names import named_as_controls
from celweave.network import probesets
from celweave.numerics.ranking import most_variable
from celweave.numerics.standardize import by_median
from celweave.settings.network import GeneSettings

MIN_SHARED_SAMPLES = 6  # with fewer, a pair of genes is not tested

CHOSEN = "chosen"
CONTROL = "control"
TOO_MANY_MISSING = "too_many_missing"
NO_SPREAD = "no_spread"
NOT_EXPRESSED = "not_expressed"
OTHER_PROBESET = "other_probeset"
LESS_VARIABLE = "less_variable"


def gene_table(
    blocks: Iterable[np.ndarray],
    info: pd.DataFrame,
    samples: int,
    settings: GeneSettings,
    background: float | None = None,
) -> pd.DataFrame:
    """Each gene's status: `CHOSEN` for the usable genes of greatest spread, or else why not.

    `blocks` are consecutive rows of values, and `info` has their gene, symbol and control.
    `background` is the value that noise alone reaches, where that is known.
    """
    medians, spreads, observed, means, highs = np.hstack([*map(_row_summaries, blocks)])
    reasons = {
        CONTROL: info["control"].to_numpy(bool) | named_as_controls(info["gene"]),
        TOO_MANY_MISSING: observed < max(MIN_SHARED_SAMPLES, samples / 2),
        NO_SPREAD: ~(spreads > 0),
    }
    status = np.select(list(reasons.values()), list(reasons), LESS_VARIABLE).astype(object)
    usable = np.flatnonzero(status == LESS_VARIABLE)
    if settings.expressed_only:
        if background is None:
            background = probesets.background(medians[usable], spreads[usable])
        silent = highs[usable] < background
        status[usable[silent]], usable = NOT_EXPRESSED, usable[~silent]
    if settings.collapse:
        symbols = info["symbol"].iloc[usable].tolist()
        stands = np.array([not symbol for symbol in symbols], bool)
        stands[choose_rows(symbols, means[usable])] = True
        status[usable[~stands]], usable = OTHER_PROBESET, usable[stands]
    keep = None if settings.genes == "all" else settings.genes
    status[usable[most_variable(spreads[usable], keep)]] = CHOSEN
    if len(usable) < 2:
        counts = [f"{name.replace('_', ' ')}: {count}" for name, count in Counter(status).items()]
        raise InputError(
            "source",
            f"has fewer than 2 genes that can enter a network ({', '.join(counts)})",
            "A gene needs values in half of the samples, and most of them must differ.",
        )
    return info[["gene", "symbol"]].assign(mad=spreads, samples=observed.astype(int), status=status)


def _row_summaries(block: np.ndarray) -> np.ndarray:
    robust, observed = by_median(block), np.isfinite(block).sum(axis=1)
    means, highs = row_statistic(block), probesets.high_values(block)
    return np.array([robust.center, robust.scale, observed, means, highs])


def chosen_genes(table: pd.DataFrame) -> pd.DataFrame:
    """The rows of a `gene_table` that are the network's nodes, with their positions as index."""
    return table[table["status"] == CHOSEN]


def standardize(values: np.ndarray) -> np.ndarray:
    """Rows with mean 0 and standard deviation 1; missing values stay missing."""
    centred = values - np.nanmean(values, axis=1, keepdims=True)
    deviation = np.nanstd(centred, axis=1, ddof=1, keepdims=True)
    return centred / np.where(deviation > 0, deviation, 1)
