"""Finds samples whose marker genes contradict a trait, as Y genes may contradict their sex."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from celweave.numerics.standardize import MAD_TO_SD

FEWEST_SAMPLES = 8  # of each value; among fewer, chance makes markers
FEWEST_MARKERS = 2
LEAST_GAP = 1  # log2, between the two values' medians
GAP_IN_SDS = 3  # times the sum of their robust SDs
AGREEING_SHARE = 0.8  # of the markers


def contradicted_traits(
    profiles: np.ndarray, traits: Mapping[str, Sequence[str | float | None]]
) -> list[str]:
    """For each sample (row), the first trait of two values that its markers contradict, or ""."""
    found = [""] * len(profiles)
    for name, values in traits.items():
        sizes = Counter(value for value in values if value is not None)
        if len(sizes) != 2 or min(sizes.values()) < FEWEST_SAMPLES:
            continue
        sides = [np.flatnonzero([value == level for value in values]) for level in sizes]
        centres = [np.median(profiles[side], axis=0) for side in sides]
        scatter = MAD_TO_SD * sum(
            np.median(abs(profiles[side] - centre), axis=0)
            for side, centre in zip(sides, centres, strict=True)
        )
        gaps = abs(centres[0] - centres[1])
        markers = np.flatnonzero(gaps > np.maximum(LEAST_GAP, GAP_IN_SDS * scatter))
        if len(markers) < FEWEST_MARKERS:
            continue
        for side, own, other in zip(sides, centres, centres[::-1], strict=True):
            # 0 at the median of the sample's own value, and 1 at the other's.
            places = (profiles[np.ix_(side, markers)] - own[markers]) / (other - own)[markers]
            for sample in side[(places > 2 / 3).mean(axis=1) >= AGREEING_SHARE]:
                found[sample] = found[sample] or name
    return found
