"""The profiles of modules that are tested in a study with batches.

ComBat rescales what is left of a gene in each batch, but not its groups' differences. A test on
such values finds too much, even with the batch in its model. So each module is scored again from
values that have lost only their fitted means, which that model restores exactly.
"""

from dataclasses import dataclass

import numpy as np

from celweave.adjustment.combat import adjust
from celweave.design.roles import Adjustment
from celweave.numerics.linear_model import membership, ratio


@dataclass(frozen=True)
class Members:
    """The genes of the network."""

    values: np.ndarray  # genes x samples
    modules: np.ndarray  # from 1; 0 is none
    kme: np.ndarray  # in that module


def without_means(unadjusted: np.ndarray, adjustment: Adjustment) -> np.ndarray:
    """The batch is subtracted like one more covariate."""
    return adjust(unadjusted, Adjustment(None, adjustment.removed, adjustment.protected))


def module_scores(members: Members) -> np.ndarray:
    """Modules x samples: the mean of the standardized genes, weighted by their kME."""
    present = np.isfinite(members.values)
    centred = members.values - np.nanmean(members.values, axis=1, keepdims=True)
    z = np.nan_to_num(ratio(centred, np.nanstd(centred, axis=1, keepdims=True)))
    weights = membership(members.modules - 1) * np.nan_to_num(members.kme)
    return np.nan_to_num(ratio(weights @ z, weights**2 @ present))
