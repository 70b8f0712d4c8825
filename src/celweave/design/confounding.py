"""How far batches settle the groups, and whether the two can still be told apart."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from celweave.design import columns
from celweave.design.roles import Variable, factor

PERMUTATIONS = 9999
_ENOUGH_REACHED = 500  # by then p is known to be too large to matter
_SIGNIFICANT, _SUBSTANTIAL = 0.05, 0.3  # p, and Cramér's V
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Association:
    cramers_v: float  # 0 if every batch holds the same mix of groups, 1 if one settles the other
    p: float

    @property
    def clear(self) -> bool:
        return self.p <= _SIGNIFICANT and self.cramers_v >= _SUBSTANTIAL

    def __str__(self) -> str:
        p = "p ≤ 0.0001" if self.p <= 1 / (PERMUTATIONS + 1) else f"p = {self.p:.2g}"
        return f"Cramér's V {self.cramers_v:.2f}, {p}"


def association(first: Sequence[str | None], second: Sequence[str | None]) -> Association:
    """Pearson's chi-square, judged by permutation, since most cells hold few samples."""
    pairs = [pair for pair in zip(first, second, strict=True) if None not in pair]
    a, b = (columns.codes(factor("", [pair[side] for pair in pairs])) for side in (0, 1))
    if not (a.any() and b.any()):
        return Association(0, 1)
    expected = np.outer(np.bincount(a), np.bincount(b)).ravel() / len(a)
    rows, rng = a * (b.max() + 1), np.random.default_rng(0)

    def chi_square(labels: np.ndarray) -> float:
        cells = rows + labels
        return (np.bincount(cells)[cells] / expected[cells]).sum() - len(cells)

    observed = max(chi_square(b), 0)
    reached = drawn = 1
    while drawn <= PERMUTATIONS and reached < _ENOUGH_REACHED:
        reached += chi_square(rng.permutation(b)) >= observed - _ROUNDING
        drawn += 1
    cramers_v = np.sqrt(observed / len(a) / min(a.max(), b.max()))
    return Association(float(cramers_v), float(reached / drawn))


def separable(protected: Sequence[Variable], removed: Sequence[Variable], samples: int) -> bool:
    """Whether every effect that must stay differs from those to remove, with samples to spare."""
    kept, gone = (
        columns.basis(columns.filled(variables, samples)) for variables in (protected, removed)
    )
    spare = samples - 1 - kept.shape[1] - gone.shape[1]
    return spare > 0 and bool((_unshared(kept, gone) > _ROUNDING).all())


def share_left(protected: np.ndarray, removed: np.ndarray) -> float:
    """What adjusted samples are worth to a correlation, as a share of as many independent ones.

    Each column that is removed takes a degree of freedom. A protected effect that overlaps them is
    estimated less well, and its error stays in the values. Satterthwaite's rule counts both.
    """
    kept, gone = columns.basis(protected), columns.basis(removed)
    spare = max(len(kept) - 1 - kept.shape[1] - gone.shape[1], 1)
    inflation = 1 / np.maximum(_unshared(kept, gone), _ROUNDING)
    df = (spare + inflation.sum()) ** 2 / (spare + (inflation**2).sum())
    return round(min(float(df + 1) / len(kept), 1), 6)


def _unshared(kept: np.ndarray, gone: np.ndarray) -> np.ndarray:
    """The share of each principal direction of `kept` that lies outside `gone`."""
    overlap = gone.T @ kept
    return 1 - np.linalg.eigvalsh(overlap.T @ overlap)
