"""Variables as columns of numbers."""

from collections.abc import Sequence

import numpy as np

from celweave.design.roles import Variable

_ROUNDING = 1e-9


def codes(variable: Variable) -> np.ndarray:
    """The position of each sample's level; -1 if it is missing."""
    position = {level: i for i, level in enumerate(variable.levels)}
    return np.array([position.get(label, -1) for label in variable.values])


def groups(variable: Variable | None, samples: int) -> np.ndarray:
    """Codes in which the samples with no label form one more group."""
    if variable is None:
        return np.zeros(samples, int)
    return np.unique(codes(variable), return_inverse=True)[1]


def subjects(block: Variable) -> np.ndarray:
    """Codes in which a sample with no label is a subject of its own."""
    found = codes(block)
    found[found < 0] = len(block.levels) + np.arange(np.count_nonzero(found < 0))
    return found


def terms(variable: Variable) -> np.ndarray:
    """The numbers, or an indicator of each level but the first. NaN where the value is missing."""
    if not variable.levels:
        return np.array(variable.values, float)[:, None]
    found = codes(variable)[:, None]
    return np.where(found < 0, np.nan, found == np.arange(1, len(variable.levels)))


def filled(variables: Sequence[Variable], samples: int) -> np.ndarray:
    """Centred terms that lose no sample: those with a missing value get a mean of their own."""
    columns = [np.empty((samples, 0))]
    for variable in variables:
        values = terms(variable)
        columns.append(np.nan_to_num(values - np.nanmean(values, axis=0)))
        missing = np.array([[value is None] for value in variable.values])
        if missing.any():
            columns.append(missing - missing.mean())
    return np.hstack(columns)


def basis(matrix: np.ndarray) -> np.ndarray:
    """Orthonormal columns that span the same contrasts."""
    centred = matrix - matrix.mean(axis=0)
    lengths = np.linalg.norm(centred, axis=0)
    varies = lengths > _ROUNDING * np.linalg.norm(matrix, axis=0)
    vectors, sizes, _ = np.linalg.svd(centred[:, varies] / lengths[varies], full_matrices=False)
    return vectors[:, sizes**2 > _ROUNDING]
