"""The gene-level rule: of a symbol's probesets, the one with the highest mean stands for it."""

from collections.abc import Sequence

import numpy as np


def row_statistic(block: np.ndarray) -> np.ndarray:
    """Each row's mean log2 value; NaN if it has none. Rows can come a block at a time."""
    present = np.isfinite(block)
    with np.errstate(invalid="ignore"):
        return block.sum(axis=1, where=present) / present.sum(axis=1)


def choose_rows(symbols: Sequence[str], statistic: np.ndarray) -> np.ndarray:
    """The rows that stand for their symbols, in ascending order. A tie goes to the first.

    `A /// B` is a symbol of its own, since such a probeset measures neither gene alone.
    """
    chosen: dict[str, int] = {}
    for row in np.argsort(-statistic, kind="stable").tolist():  # NaN sorts last
        chosen.setdefault(symbols[row], row)
    chosen.pop("", None)
    return np.array(sorted(chosen.values()), dtype=np.int64)
