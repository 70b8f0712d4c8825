"""Where many values are missing, a gene must show that it follows its module.

The tree cut gives a module to any gene that is loosely linked to one. Genes that share few samples
correlate strongly by chance, so nearly all of them would get a module.
"""

import numpy as np

from celweave.network.eigengenes import eigengenes, membership, own_membership
from celweave.network.labels import number_by_size

# With no more missing than this, the modules are WGCNA's.
STUDY_GAPS, GENE_GAPS = 0.05, 0.25
_ONE_SIDED, _TWO_SIDED = 1.645, 1.96  # normal scores at p = 0.05


def prune_modules(z: np.ndarray, labels: np.ndarray, signed: bool, min_size: int) -> np.ndarray:
    """Unassign the doubtful genes whose kME could be chance, then modules that become too small."""
    missing = np.isnan(z).mean(axis=1)
    doubtful = (labels > 0) & ((missing > GENE_GAPS) | (missing.mean() > STUDY_GAPS))
    if not doubtful.any():
        return labels
    kme = own_membership(membership(z, eigengenes(z, labels)[0]), labels)
    error = 1 / np.sqrt(np.maximum(np.isfinite(z).sum(axis=1) - 3, 1))  # of Fisher's z
    follows = (
        kme > np.tanh(_ONE_SIDED * error) if signed else abs(kme) > np.tanh(_TWO_SIDED * error)
    )
    kept = np.where(doubtful & ~follows, 0, labels)
    return number_by_size(kept, min_size)
