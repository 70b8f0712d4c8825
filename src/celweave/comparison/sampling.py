"""Seeded samples. They depend on the design alone, so every method is judged on the same ones."""

import math
from collections.abc import Sequence

import numpy as np

Group = Sequence[int] | np.ndarray  # of array positions
Groups = Sequence[Group]


def sample(population: int | Sequence[int] | np.ndarray, most: int, seed: int) -> np.ndarray:
    """All of a population (or of range(population)), or `most` of it; ascending."""
    items = np.arange(population) if isinstance(population, int) else np.array(population, int)
    if len(items) > most:
        items = np.random.default_rng(seed).choice(items, most, replace=False)
    return np.sort(items)


def sample_pairs(groups: Groups, most: int, seed: int) -> np.ndarray:
    """Rows of two arrays from one group. Millions may exist, so they are only numbered."""
    starts = np.cumsum([0, *(math.comb(len(group), 2) for group in groups)])
    numbers = np.random.default_rng(seed).choice(starts[-1], min(most, starts[-1]), replace=False)
    pairs = np.empty((len(numbers), 2), int)
    for row, number in enumerate(np.sort(numbers)):
        group = int(np.searchsorted(starts, number, side="right")) - 1
        within = int(number - starts[group])
        second = (1 + math.isqrt(1 + 8 * within)) // 2
        pairs[row] = groups[group][within - math.comb(second, 2)], groups[group][second]
    return pairs


def largest(groups: Groups, most: int) -> list[int]:
    """The positions of the largest groups; of equals, the first."""
    return sorted(sorted(range(len(groups)), key=lambda i: -len(groups[i]))[:most])
