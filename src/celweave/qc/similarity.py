"""How alike the arrays are: correlation, principal components and distances."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from celweave.numerics import ranking
from celweave.numerics.labels import positions_by_label
from celweave.parallel import spans

VARIABLE_PROBESETS = 2000
COMPONENTS = 5
_TILE = 256


def most_variable(variances: np.ndarray, controls: np.ndarray) -> np.ndarray:
    """The positions of the most variable, ascending. Controls are left out."""
    candidates = np.arange(len(variances)) if controls.all() else np.flatnonzero(~controls)
    return candidates[ranking.most_variable(variances[candidates], VARIABLE_PROBESETS)]


def correlation(profiles: np.ndarray) -> np.ndarray:
    """Pearson's correlation between the rows of `profiles` (arrays x probesets)."""
    unit = _unit_rows(profiles)
    return unit @ unit.T


@dataclass(frozen=True)
class Components:
    scores: np.ndarray  # arrays x components
    shares: np.ndarray  # of the variance


def principal_components(profiles: np.ndarray) -> Components:
    """Of centred, unscaled probesets. Each is signed so that its largest score is positive."""
    centred = profiles - profiles.mean(axis=0)
    few_arrays = len(centred) <= centred.shape[1]
    squares, vectors = np.linalg.eigh(centred @ centred.T if few_arrays else centred.T @ centred)
    total = squares.sum()
    kept = np.flatnonzero(squares > max(1e-10 * total, 1e-12))[::-1][:COMPONENTS]
    squares, vectors = squares[kept], vectors[:, kept]
    scores = vectors * np.sqrt(squares) if few_arrays else centred @ vectors
    largest = abs(scores).round(6).argmax(axis=0)
    return Components(scores * np.sign(scores[largest, np.arange(len(kept))]), squares / total)


def neighbours(
    profiles: np.ndarray, samples: Sequence[str], groups: Sequence[str | None]
) -> pd.DataFrame:
    """Each array's nearest array and nearest other group, and how far its own group is.

    A distance is the root mean square of the log2 differences. The distance to a group is the
    median over its arrays. Of two middle values, the one that favours the sheet is taken.
    """
    codes, names = pd.factorize(pd.Series(groups, dtype=object))
    members = positions_by_label(codes.tolist())
    members.pop(-1, None)  # the arrays without a group
    centred, unit = profiles - profiles.mean(axis=0), _unit_rows(profiles)
    squares = np.einsum("ij,ij->i", centred, centred)
    n = len(profiles)
    typical_r, nearest, own, other = np.full((4, n), np.nan)
    nearest_index, other_index = np.zeros((2, n), np.int64)

    for rows in spans(n if n > 1 else 0, _TILE):
        itself = np.arange(n)[rows, None] == np.arange(n)
        typical_r[rows] = np.median((unit[rows] @ unit.T)[~itself].reshape(-1, n - 1), axis=1)
        summed = squares[rows, None] + squares - 2 * centred[rows] @ centred.T
        distances = np.where(itself, np.inf, np.sqrt(np.maximum(summed, 0) / centred.shape[1]))
        nearest[rows], nearest_index[rows] = distances.min(axis=1), distances.argmin(axis=1)
        to_others = np.full((len(distances), max(1, len(names))), np.inf)
        for code, columns in members.items():
            ordered, inside = np.sort(distances[:, columns]), codes[rows] == code
            to_others[~inside, code] = ordered[~inside, len(columns) // 2]
            own[rows][inside] = ordered[inside, max(0, len(columns) - 2) // 2]
        other[rows], other_index[rows] = to_others.min(axis=1), to_others.argmin(axis=1)

    def named(labels: Sequence[str], indices: np.ndarray, distances: np.ndarray) -> list[str]:
        return [labels[i] if d < np.inf else "" for i, d in zip(indices, distances, strict=True)]

    return pd.DataFrame(
        {
            "median_correlation": typical_r,
            "nearest_array": named(samples, nearest_index, nearest),
            "nearest_distance": nearest,
            "own_group_distance": np.where(own < np.inf, own, np.nan),
            "other_group": named(list(names), other_index, other),
            "other_group_distance": np.where(other < np.inf, other, np.nan),
        }
    )


def _unit_rows(profiles: np.ndarray) -> np.ndarray:
    centred = profiles - profiles.mean(axis=1, keepdims=True)
    lengths = np.sqrt(np.einsum("ij,ij->i", centred, centred))
    centred /= np.where(lengths > 0, lengths, np.nan)[:, None]
    return centred
