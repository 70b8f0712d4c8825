"""Modules of genes that stand out in the same few samples.

A robust correlation sets such samples aside. But a fault touches scattered values, or one array;
where the same few samples stand out in many genes, they are a subtype.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import pdtrc

from celweave.network.clustering.choices import SMALLEST_SUBGROUP, STANDS_OUT
from celweave.network.clustering.leiden import communities
from celweave.network.clustering.mutual_ranks import mutual_rank_graph, nearest
from celweave.network.clustering.profiles import centred_units, units
from celweave.network.clustering.resampling import Resampling
from celweave.network.labels import members_of, number_by_size, sum_by_label
from celweave.numerics.counting import log_choose

LARGEST_SHARE = 0.2  # of the samples; the biweight at its default breakdown sees a larger group
_IN_GROUP = 1.75  # a sample's median deviation in the group's genes; that of others is near 0
_ENRICHMENT = 4  # times the genes that would stand out in those samples by chance
_FALSE_ALARMS = 0.01
_SAME_SAMPLES = 0.5  # Jaccard's index of two groups that are taken for one
_LEAVING = 1 / 3  # of the genes that stand out
_ROUNDS = 4


@dataclass(frozen=True)
class Subgroup:
    genes: np.ndarray
    samples: np.ndarray


def find_subgroups(
    z: np.ndarray, profiles: np.ndarray, labels: np.ndarray, fewest: int, resampling: Resampling
) -> list[Subgroup]:
    """Groups of genes that are high in the same few samples, and likewise of those that are low.

    `z` holds the deviations, and `profiles` their damped view. A gene stays in its set of `labels`
    if it follows that, in the other samples, more closely than it follows the group.
    """
    totals = sum_by_label(profiles, labels)
    free = np.ones(len(z), bool)
    found = []
    for sign in (1, -1):
        far = sign * z > STANDS_OUT
        accepted: list[np.ndarray] = []
        for samples in _proposals(sign * z, far):
            if any(_jaccard(samples, other) >= _SAME_SAMPLES for other in accepted):
                continue
            genes = np.flatnonzero(free & _stand_out(far, samples))
            if len(genes) < fewest or not _beats_chance(far, samples, resampling):
                continue
            own, others = profiles[genes], totals[labels[genes]] - profiles[genes]
            with_group = sign * own @ centred_units(samples[None].astype(np.float32))[0]
            with_set = np.vecdot(*(centred_units(rows[:, ~samples]) for rows in (own, others)))
            leaves = with_group > np.where(labels[genes] > 0, with_set, 0)
            # If few would leave, these samples are only the tail of an ordinary module.
            if leaves.sum() >= fewest and leaves.mean() >= _LEAVING:
                genes = genes[leaves]
                accepted.append(samples)
                found.append(Subgroup(genes, np.flatnonzero(samples)))
                free[genes] = False
    return found


def _proposals(z: np.ndarray, far: np.ndarray) -> list[np.ndarray]:
    """Masks of samples that stand out together, those with the most such values first."""
    most = LARGEST_SHARE * far.shape[1]
    possible = far.sum(axis=1) >= SMALLEST_SUBGROUP
    z, far = z[possible], far[possible]
    if len(far) < 2 or most < SMALLEST_SUBGROUP:
        return []
    graph = mutual_rank_graph(nearest(units(far.astype(np.float32)), 30), reach=10)
    weighed = {}
    for genes in members_of(number_by_size(communities(graph, density=0.05), fewest=5)):
        for _ in range(_ROUNDS):
            samples = np.median(z[genes], axis=0) > _IN_GROUP
            genes = np.flatnonzero(_stand_out(far, samples))
            if not len(genes) or samples.sum() > most:
                break
        else:
            weighed[samples.tobytes()] = far[genes][:, samples].sum(), samples
    return [samples for _, samples in sorted(weighed.values(), key=lambda pair: -pair[0])]


def _needed(samples: np.ndarray) -> int:
    """In how many of a group's samples a gene must stand out."""
    return max(SMALLEST_SUBGROUP, int(samples.sum()) // 2 + 1)


def _stand_out(far: np.ndarray, samples: np.ndarray) -> np.ndarray:
    return far[:, samples].sum(axis=1) >= _needed(samples)


def _beats_chance(far: np.ndarray, samples: np.ndarray, resampling: Resampling) -> bool:
    """Chance is the likelier of two: each array has its own outliers, or each gene has."""
    counts = np.ones(1)
    for rate in far[:, samples].mean(axis=0):
        counts = np.convolve(counts, [1 - rate, rate])
    by_arrays = len(far) * counts[_needed(samples) :].sum()
    possible = far[far.sum(axis=1) >= _needed(samples)].astype(np.float32)
    shuffled = samples[resampling.shuffles(200)].T.astype(np.float32)
    by_genes = np.count_nonzero(possible @ shuffled >= _needed(samples)) / shuffled.shape[1]
    expected, found = max(by_arrays, by_genes), _stand_out(far, samples).sum()
    unlikely = pdtrc(found - 1, expected) <= _FALSE_ALARMS * np.exp(
        -log_choose(len(samples), samples.sum())
    )
    return bool(found >= _ENRICHMENT * expected and unlikely)


def _jaccard(first: np.ndarray, second: np.ndarray) -> float:
    return np.count_nonzero(first & second) / np.count_nonzero(first | second)
