"""Modules and genes whose co-expression differs between two sets of samples.

Each gene is standardized within each set, so a change of level or spread alone is none. The null
deals the samples out again. That is sound only for modules that were found without regard to the
sets, as those of the consensus are: a module of one set would look tighter there by its choice.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from celweave.combination.choices import FEWEST_GENES, RELABELLINGS
from celweave.combination.thinning import thinned
from celweave.network.clustering.profiles import centred_units, deviations, profiles
from celweave.network.labels import sum_by_label
from celweave.network.shuffles import Shuffles
from celweave.numerics.fdr import q_values
from celweave.parallel import imap, spans

_ROWS = 256
_STEPS, _MOST_DEVIATIONS = 200, 12  # the null is counted in steps of a standard deviation
_COLUMNS = ["kme", "kme_versus", "z", "p", "q"]


@dataclass(frozen=True)
class Changes:
    """Each table has the fit to the module on both sides, and the test of their difference."""

    genes: pd.DataFrame  # by position, with the `module` that each was tested against
    modules: pd.DataFrame  # by number, with the count of `genes`
    submodules: pd.DataFrame


def find_changes(
    sides: tuple[np.ndarray, np.ndarray],
    subjects: list[int],
    modules: np.ndarray,
    submodules: np.ndarray,
    seed: int,
    threads: int = 1,
    shares: tuple[float, float] = (1, 1),
) -> Changes:
    """`sides` are two matrices of the same genes, and `subjects` is of their samples in turn.

    `shares` is what each side's adjustment has left of its samples' worth.
    """
    is_first = np.arange(len(subjects)) < sides[0].shape[1]
    kept = thinned(np.array(subjects), is_first, np.random.default_rng(seed))
    views = [
        profiles(deviations(values[:, own])).damped
        for values, own in zip(sides, (kept[is_first], kept[~is_first]), strict=True)
    ]
    x = np.hstack([view * np.float32(np.sqrt(view.shape[1])) for view in views])
    measured = views[0].any(axis=1) & views[1].any(axis=1)
    is_first = is_first[kept]
    orders = Shuffles(np.array(subjects)[kept]).draw(RELABELLINGS, np.random.default_rng(seed))
    dealings = np.vstack([is_first, is_first[orders]]).T.astype(np.float32)
    # Dealing breaks up the batches that were removed, and so gives their samples full worth again.
    variances = np.array([1 / view.shape[1] for view in views])
    widening = np.sqrt((variances / shares).sum() / variances.sum())

    modules, submodules = (_large_enough(labels * measured) for labels in (modules, submodules))
    targets = np.where(modules > 0, modules, _nearest_module(x, modules) * measured)
    genes, of_modules = _test(x, dealings, modules, targets, widening, threads)
    _, of_submodules = _test(x, dealings, submodules, submodules, widening, threads)
    return Changes(genes.assign(module=targets[genes.index]), of_modules, of_submodules)


def _large_enough(labels: np.ndarray) -> np.ndarray:
    return np.where(np.bincount(labels)[labels] < FEWEST_GENES, 0, labels)


def _nearest_module(x: np.ndarray, modules: np.ndarray) -> np.ndarray:
    """By the size of the deviations, since a tie that changes its sign cancels in the values."""
    numbers = np.unique(modules[modules > 0])
    if not len(numbers):
        return modules
    centres = sum_by_label(x, modules)[numbers]
    return numbers[(centred_units(np.abs(x)) @ centred_units(np.abs(centres)).T).argmax(axis=1)]


def _test(
    x: np.ndarray,
    dealings: np.ndarray,
    labels: np.ndarray,
    targets: np.ndarray,
    widening: float,
    threads: int,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The tables of genes and of sets. A set's change is the mean of its members' changes."""
    totals, genes = sum_by_label(x, labels), np.flatnonzero(targets)

    def compare(part: slice) -> tuple[np.ndarray, np.ndarray]:
        rows = genes[part]
        others = totals[targets[rows]] - x[rows] * (labels[rows, None] > 0)
        first, second = _correlations(x[rows], others, dealings)
        return np.arctanh(first) - np.arctanh(second), np.column_stack([first[:, 0], second[:, 0]])

    changes = np.empty((len(genes), dealings.shape[1]), np.float32)
    fits, parts = np.empty((len(genes), 2)), spans(len(genes), _ROWS)
    for part, found in zip(parts, imap(compare, parts, threads), strict=True):
        changes[part], fits[part] = found
    if not len(genes):
        return pd.DataFrame(columns=_COLUMNS, index=genes), pd.DataFrame(columns=_COLUMNS)
    own, numbers = labels[genes], np.unique(labels[labels > 0])
    sizes = np.bincount(own)[numbers]
    means = [sum_by_label(part, own)[numbers] / sizes[:, None] for part in (changes, fits)]
    sets = _tested(means[0], means[1], widening).assign(genes=sizes).set_axis(numbers)
    return _tested(changes, fits, widening).set_axis(genes), sets


def _correlations(x: np.ndarray, y: np.ndarray, dealings: np.ndarray) -> list[np.ndarray]:
    """Of each row of x with that of y, on each side of each dealing."""
    terms = np.stack([x, y, x * x, y * y, x * y])
    first, count = terms @ dealings, dealings[:, 0].sum()
    sides = [first / count, (terms.sum(axis=2, keepdims=True) - first) / (len(dealings) - count)]
    found = []
    for mean_x, mean_y, xx, yy, xy in sides:
        spread = np.sqrt(np.maximum((xx - mean_x**2) * (yy - mean_y**2), 1e-12))
        found.append(((xy - mean_x * mean_y) / spread).clip(-0.9999, 0.9999))
    return found


def _tested(changes: np.ndarray, fits: np.ndarray, widening: float) -> pd.DataFrame:
    """Column 0 is the observed change. Rows share one null, each in units of its own spread."""
    counts, z = np.zeros(_STEPS * _MOST_DEVIATIONS + 1, int), np.empty(len(changes))

    def step(scores: np.ndarray) -> np.ndarray:
        return (np.minimum(np.abs(scores), _MOST_DEVIATIONS) * _STEPS).astype(np.intp)

    for rows in spans(len(changes), _ROWS):
        centred = changes[rows] - changes[rows, 1:].mean(axis=1, keepdims=True)
        scores = centred / np.maximum(centred[:, 1:].std(axis=1, keepdims=True), 1e-3)
        counts += np.bincount(step(scores[:, 1:]).ravel(), minlength=len(counts))
        z[rows] = scores[:, 0] / widening
    p = (1 + np.cumsum(counts[::-1])[::-1][step(z)]) / (1 + counts.sum())
    q = q_values(p, np.ones(len(p), int))
    return pd.DataFrame(np.column_stack([fits, z, p, q]), columns=_COLUMNS)
