"""Module eigengenes and membership (kME)."""

import numpy as np

from celweave.network.labels import members_of

_FILL_ROUNDS, _FILL_TOLERANCE = 50, 1e-6


def eigengene(z: np.ndarray) -> tuple[np.ndarray, float]:
    """The first principal direction of standardized genes, and the share of variance on it.

    Missing values are filled in from that direction until it settles.
    """
    missing = np.isnan(z)
    filled = np.where(missing, 0, z)
    if len(z) < z.shape[1]:  # the smaller of the two products is the quicker
        vector = _unit(np.linalg.eigh(filled @ filled.T).eigenvectors[:, -1] @ filled)
    else:
        vector = _unit(np.linalg.eigh(filled.T @ filled).eigenvectors[:, -1])
    if missing.any():
        for _ in range(_FILL_ROUNDS):
            loadings = filled @ vector
            np.copyto(filled, np.outer(loadings, vector), where=missing)
            previous, vector = vector, _unit(loadings @ filled)
            if np.abs(vector - previous).max() < _FILL_TOLERANCE:
                break
    loadings = filled @ vector
    explained = float(loadings @ loadings / (np.vdot(filled, filled) or 1))
    return (-vector if loadings.sum() < 0 else vector), explained


def eigengenes(z: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Eigengenes (modules x samples) of modules 1, 2, ..., and their shares of variance."""
    found = [eigengene(z[genes]) for genes in members_of(labels)]
    vectors = np.array([vector for vector, _ in found]).reshape(-1, z.shape[1])
    return vectors, np.array([explained for _, explained in found])


def membership(z: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """kME, genes x modules: Pearson's correlation with each eigengene, on the gene's samples."""
    present = np.isfinite(z).astype(float)
    filled = np.nan_to_num(z)
    squares = present @ vectors.T**2 - (present @ vectors.T) ** 2 / present.sum(axis=1)[:, None]
    with np.errstate(invalid="ignore", divide="ignore"):
        kme = filled @ vectors.T / np.sqrt(squares * np.vecdot(filled, filled)[:, None])
    return np.clip(kme, -1, 1)


def own_membership(kme: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Each gene's kME in its own module; NaN if it has none."""
    own, members = np.full(len(kme), np.nan), labels > 0
    own[members] = kme[members, labels[members] - 1]
    return own


def _unit(vector: np.ndarray) -> np.ndarray:
    return vector / (np.linalg.norm(vector) or 1)
