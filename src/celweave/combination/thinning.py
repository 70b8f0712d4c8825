"""Makes the subjects of two sides alike in size, so that they can change places in a null.

A subject changes places only with one of its own size. If one side has two samples of each subject
and the other has one, none could. Letting unequal subjects change places is no remedy: the real
split is then the most lopsided of all, and chance gives it the largest differences.
"""

import numpy as np


def thinned(subjects: np.ndarray, is_first: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Which samples to keep. `subjects` are numbered from 0.

    A subject keeps no more samples than has the subject of its rank on the other side. One with
    samples on both sides keeps them all.
    """
    sizes, on_first = np.bincount(subjects), np.bincount(subjects, is_first)
    sides = [np.flatnonzero(on_side == sizes) for on_side in (on_first, sizes - on_first)]
    quotas = sizes.copy()
    for own, other in (sides, sides[::-1]) if all(map(len, sides)) else ():
        ranked = own[np.argsort(sizes[own], kind="stable")]
        peers = (2 * np.arange(len(own)) + 1) * len(other) // (2 * len(own))
        quotas[ranked] = np.minimum(sizes[ranked], np.sort(sizes[other])[peers])
    order = np.lexsort((rng.random(len(subjects)), subjects))
    places = np.argsort(order) - (np.cumsum(sizes) - sizes)[subjects]  # within the subject
    return places < quotas[subjects]
