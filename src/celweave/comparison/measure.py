"""Everything that is measured on one method, in one pass over its expression."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations

import numpy as np
from numpy.typing import ArrayLike

from celweave.comparison.densities import density
from celweave.comparison.pairwise import ma_distances
from celweave.comparison.sampling import largest, sample, sample_pairs
from celweave.comparison.setup import Setup
from celweave.comparison.signal import specific_differences
from celweave.comparison.slopes import dilution_fits, log_doses, spike_weights
from celweave.comparison.smoothing import ma, smoothed
from celweave.comparison.variance import replicate_moments
from celweave.parallel import spans

# These bound the time and memory of a job, whatever the size of the study.
MOST_PROBES, MOST_PROBESETS = 20_000, 15_000
MOST_DENSITIES, MOST_MA_ARRAYS, MOST_GROUPS, MOST_PROFILES = 40, 5, 15, 30
DRAWN_PROBES = 2_000
_TILE_VALUES = 200_000  # several passes over a tile stay in the cache

Measurements = dict[str, np.ndarray]


def arrays_to_show(setup: Setup) -> tuple[np.ndarray, np.ndarray]:
    """The arrays whose densities are drawn, and those in the MA plots: replicates if possible."""
    alike = setup.groups or setup.batches
    return (
        sample(np.concatenate(setup.batches), MOST_DENSITIES, setup.seed),
        sample(alike[largest(alike, 1)[0]], MOST_MA_ARRAYS, setup.seed),
    )


def measure_probes(probes: Mapping[int, np.ndarray], setup: Setup) -> Measurements:
    """Densities and MA smoothers, from the log2 probe values of `arrays_to_show`."""
    drawn, paired = arrays_to_show(setup)
    pairs = list(combinations(paired, 2))
    points = sample(len(probes[drawn[0]]), DRAWN_PROBES, setup.seed)
    return {
        "density_arrays": drawn,
        "densities": np.array([density(probes[i]) for i in drawn]),
        "ma_pairs": np.array(pairs),
        "ma_curves": np.array([smoothed(*ma(probes[i], probes[j])) for i, j in pairs]),
        "ma_points": np.array([ma(probes[i][points], probes[j][points]) for i, j in pairs]),
    }


def measure_expression(
    blocks: Iterable[np.ndarray], probesets: Sequence[str], setup: Setup
) -> Measurements:
    """Spikes are meant to vary, so only their own regressions see them, in order of name."""
    is_spike = np.array([name in setup.spikes for name in probesets])
    sampled = np.zeros(len(probesets), bool)
    sampled[sample(np.flatnonzero(~is_spike), MOST_PROBESETS, setup.seed)] = True
    pairs = {
        "all": sample_pairs(setup.batches, setup.max_pairs, setup.seed),
        "replicates": sample_pairs(setup.groups, setup.max_pairs, setup.seed),
    }
    paired = np.unique(np.concatenate(list(pairs.values())))
    shown, profiles = largest(setup.groups, MOST_GROUPS), _profiles(setup)
    amounts, series = log_doses(setup.amounts), [np.array(arrays) for arrays in setup.series]
    groups, spikes = [np.array(arrays) for arrays in setup.groups], sorted(setup.spikes)
    weights = spike_weights(log_doses([setup.spikes[name] for name in spikes])) if spikes else None

    parts: dict[str, list[ArrayLike]] = defaultdict(list)  # probesets on the last axis
    start = 0
    for block in blocks:
        rows = slice(start, start + len(block))
        start = rows.stop
        others, few = block[~is_spike[rows]], block[sampled[rows]]
        tiles = [others[part] for part in spans(len(others), 1 + _TILE_VALUES // block.shape[1])]
        parts["columns"].append(few[:, paired].T)
        parts["profiles"].append([few[:, members].mean(axis=1) for members in profiles])
        if setup.groups:
            parts["moments"] += [replicate_moments(tile, groups) for tile in tiles]
            parts["group_moments"].append([replicate_moments(few, [groups[i]]) for i in shown])
        if weights is not None:
            parts["spike_expression"].append(block[is_spike[rows]].T)
            parts["other_slopes"].append(weights @ others.T)
        if setup.series:
            parts["dilution"] += [dilution_fits(tile, amounts, series) for tile in tiles]
    found = {name: np.concatenate(part, axis=-1) for name, part in parts.items()}

    found |= ma_distances(dict(zip(paired, found.pop("columns"), strict=True)), pairs)
    found |= {
        "is_spike": is_spike,
        "sampled": sampled[~is_spike],
        "shown_groups": np.array(shown, int),
        "level": found["profiles"].mean(axis=0),
        "differences": specific_differences(found.pop("profiles").T),
    }
    if setup.spikes:
        order = np.argsort(np.array(probesets)[is_spike])
        found["spike_expression"] = found["spike_expression"].T[order]
        found["other_slopes"] = np.median(found["other_slopes"], axis=1)
    return found


def _profiles(setup: Setup) -> list[list[int]]:
    """Sets of arrays whose means differ by signal: the groups, or else single arrays."""
    if len(setup.groups) >= 2:
        return [list(setup.groups[i]) for i in largest(setup.groups, MOST_PROFILES)]
    return [[i] for i in sample(np.concatenate(setup.batches), MOST_PROFILES, setup.seed)]
