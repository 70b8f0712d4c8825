"""How well each set of genes holds in samples that did not define it."""

import numpy as np

from celweave.network.clustering.choices import FOLDS
from celweave.network.clustering.mutual_ranks import nearest
from celweave.network.clustering.placement import place_profiles
from celweave.network.clustering.profiles import centred_units, units
from celweave.network.clustering.resampling import Resampling
from celweave.network.labels import members_of

MODULE_SEEDS, SUBMODULE_SEEDS = 24, 4  # of each set, in each fold
MOST_PARTNERS = 50


def stabilities(
    profiles: np.ndarray,
    modules: np.ndarray,
    submodules: np.ndarray,
    resampling: Resampling,
    threads: int = 1,
) -> tuple[np.ndarray, np.ndarray]:
    """A figure from 0 to 1 for each module, and for each submodule.

    A set was chosen for being tight in all samples, so its own genes would flatter it in any of
    them. So it is found again: some of its genes each pick their nearest among all genes, without
    one part of the samples. The figure is their correlation with their partners' mean in that
    part, times the root of the share of the partners that are in the set.
    """
    if not modules.any():
        return np.empty(0), np.empty(0)
    folds, rng = resampling.folds(FOLDS), resampling.rng()
    levels = [(modules, MODULE_SEEDS), (submodules, SUBMODULE_SEEDS)]
    trials: list[list[np.ndarray]] = [[], []]
    for fold in np.unique(folds):
        positions = place_profiles(centred_units(profiles[:, folds != fold]))
        held_out = centred_units(profiles[:, folds == fold])
        for (labels, count), results in zip(levels, trials, strict=True):
            seeds = [rng.permutation(genes)[:count] for genes in members_of(labels)]
            results.append(_trial(positions, held_out, labels, seeds, threads))
    first, second = (np.mean(results, axis=0).T for results in trials)
    return first[0].clip(0, 1) * np.sqrt(first[1]), second[0].clip(0, 1) * np.sqrt(second[1])


def _trial(
    positions: np.ndarray,
    held_out: np.ndarray,
    labels: np.ndarray,
    seeds: list[np.ndarray],
    threads: int,
) -> np.ndarray:
    """A row for each set: the held-out correlation, and the share of the partners in it."""
    results, sizes = np.zeros((len(seeds), 2)), np.bincount(labels)
    if seeds:
        found = nearest(positions, MOST_PARTNERS, np.concatenate(seeds), threads)
        by_set = np.split(found, np.cumsum([len(own) for own in seeds[:-1]], dtype=int))
        for label, (own, partners) in enumerate(zip(seeds, by_set, strict=True), 1):
            partners = partners[:, : sizes[label] - 1]
            r = np.vecdot(held_out[own], units(held_out[partners].sum(axis=1)))
            results[label - 1] = r.mean(), np.mean(labels[partners] == label)
    return results
