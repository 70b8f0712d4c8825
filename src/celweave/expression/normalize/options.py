"""The options of a normalization, and the type of its fitted model."""

from dataclasses import dataclass

import numpy as np

Model = dict[str, np.ndarray]


@dataclass(frozen=True)
class Options:
    baseline: int | str = "median_array"  # an array's index, or one of `BASELINES`
    subset: np.ndarray | None = None  # the probes to fit curves on; the invariant set if None
    scaling_probes: np.ndarray | None = None  # the probes for trimmed means; all if None


def probes_of(wanted: list[str], probesets: list[str], offsets: np.ndarray) -> np.ndarray | None:
    """The probes of the wanted probesets; None if none is wanted."""
    if not wanted:
        return None
    return np.flatnonzero(np.repeat(np.isin(probesets, wanted), np.diff(offsets)))
