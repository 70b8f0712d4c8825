"""Quality control's tables for arrays whose probes have been measured."""

from collections.abc import Mapping

import numpy as np

from celweave.qc.assess import assess, labelled
from celweave.qc.distributions import DENSITY_GRID
from celweave.qc.tables import QualityTables, Samples


def assess_arrays(
    samples: Samples, profiles: np.ndarray, measured: Mapping[str, np.ndarray]
) -> QualityTables:
    """All the parts. `measured` is from `measures.gather`."""
    distributions = {name: measured[name] for name in ("raw", "rle", "nuse")}
    others = {name: measured[name] for name in ("residual_sd", "blemished_percent", "degradation")}
    qc = assess(samples, profiles, distributions, others)
    grid = {"log2_intensity": DENSITY_GRID.round(1)}
    qc.raw_density = labelled(grid, measured["density"].T, samples.names)

    images, names = measured["images"], [samples.names[i] for i in measured["imaged"]]
    y, x = np.indices(images.shape[1:]).reshape(2, -1) * measured["square_side"]
    squares = images.reshape(len(images), -1).T.astype(np.float64).round(3)
    qc.residual_images = labelled({"x": x, "y": y}, squares, names)
    return qc
