"""Which genes belong to their set: those that fit it better than a shuffled gene fits any."""

import numpy as np

from celweave.network.clustering.choices import FALSE_MEMBERS
from celweave.network.clustering.profiles import Profiles, units
from celweave.network.clustering.resampling import Resampling
from celweave.network.labels import sum_by_label
from celweave.parallel import spans

_SHUFFLED_GENES = 6000
_ROWS = 2000


def confirmed_members(
    profiles: Profiles,
    labels: np.ndarray,
    resampling: Resampling,
    adopt: bool = False,
    signed: bool = True,
) -> np.ndarray:
    """The labels, with 0 for each gene that fails. With `adopt`, it may join a set that it fits.

    A gene's fit is its correlation with the mean of the set's other genes, in its better view.
    """
    if not labels.any():
        return labels
    totals = sum_by_label(profiles.damped, labels)
    centres = units(totals[1:])
    log_sizes, samples = np.log(np.bincount(labels)[1:], dtype=np.float32), centres.shape[1]

    def evidence(r: np.ndarray) -> np.ndarray:
        """The log odds of belonging, genes x sets: beforehand, a larger set is the likelier."""
        return log_sizes - (samples - 2) / 2 * np.log1p(-(r.clip(0, 0.9999) ** 2))

    def compute_null_evidence(view: np.ndarray) -> np.ndarray:
        shuffled = resampling.shuffled_genes(view, _SHUFFLED_GENES)
        chunks = (shuffled[rows] @ centres.T for rows in spans(_SHUFFLED_GENES, _ROWS))
        return np.concatenate([evidence(r if signed else np.abs(r)).max(axis=1) for r in chunks])

    by_chance = np.max([compute_null_evidence(view) for view in profiles.views], 0).astype(float)
    least = np.quantile(by_chance, 1 - FALSE_MEMBERS)

    confirmed = np.zeros_like(labels)
    for rows in spans(len(labels), _ROWS):
        own, views = labels[rows], [view[rows] for view in profiles.views]
        fits = np.max([view @ centres.T for view in views], axis=0)
        others, members = units(totals[own] - profiles.damped[rows]), np.flatnonzero(own)
        fits[members, own[members] - 1] = np.max([np.vecdot(v, others) for v in views], 0)[members]
        odds = evidence(fits)
        if adopt:
            confirmed[rows] = np.where(odds.max(axis=1) > least, 1 + odds.argmax(axis=1), 0)
        stays = members[odds[members, own[members] - 1] > least]
        confirmed[rows][stays] = own[stays]
    return confirmed
