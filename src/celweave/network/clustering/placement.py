"""Places the genes so that those with a specific likeness lie together.

A few broad factors, such as the mix of cell types, make up most of every correlation. Here each
factor that is well above the average one counts about the same, so the smaller ones show too.
"""

import numpy as np
from scipy.linalg import eigh

from celweave.correlation.stored import Correlations
from celweave.network.clustering.profiles import units
from celweave.network.rows import strips
from celweave.parallel import imap

MOST_FACTORS = 200
_HALF_WEIGHT = 2  # a factor of this many times the average strength gets half of the full weight


def place_genes(matrix: Correlations, profiles: np.ndarray, threads: int = 1) -> np.ndarray:
    """Positions of length 1, genes x factors, from one pass over the correlation matrix.

    The matrix is decomposed within the space of the profiles, where nearly all of it lies.
    """
    basis, _ = _factors(profiles)

    def project(rows: slice) -> np.ndarray:
        strip = matrix[rows, :]
        projected = strip @ basis
        if np.isnan(projected).any():  # an undefined correlation counts as none
            projected = np.nan_to_num(strip) @ basis
        return basis[rows].T @ projected.astype(float)

    within = sum(imap(project, strips(len(profiles)), threads, "Placing genes"))
    strengths, rotation = np.linalg.eigh(within)
    return _levelled(basis @ rotation.astype(np.float32), strengths)


def place_profiles(profiles: np.ndarray) -> np.ndarray:
    """As `place_genes`, with the profiles' own correlations."""
    return _levelled(*_factors(profiles))


def _factors(profiles: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The leading eigenvectors and eigenvalues of the profiles' correlation matrix."""
    gram = (profiles.T @ profiles).astype(float, order="F")
    if len(gram) <= MOST_FACTORS:
        strengths, directions = np.linalg.eigh(gram)
    else:  # in place: a full decomposition takes four more matrices of this size
        leading = len(gram) - MOST_FACTORS, len(gram) - 1
        strengths, directions = eigh(gram, overwrite_a=True, subset_by_index=leading)
    kept = np.flatnonzero(strengths > 1e-5 * strengths[-1])
    scaled = directions[:, kept] / np.sqrt(strengths[kept])
    return profiles @ scaled.astype(np.float32), strengths[kept]


def _levelled(factors: np.ndarray, strengths: np.ndarray) -> np.ndarray:
    strengths = np.maximum(strengths, 0)
    average = len(factors) / max(len(strengths), 1)
    weights = strengths / (strengths + _HALF_WEIGHT * average)
    return units(factors * np.sqrt(weights, dtype=np.float32))
