"""No normalization, for comparison."""

from collections.abc import Sequence

import numpy as np

from celweave.expression.coded import ProbeArray
from celweave.expression.normalize.options import Model, Options


def fit(arrays: Sequence[ProbeArray], options: Options, threads: int) -> Model:
    return {}


def map_levels(model: Model, index: int, array: ProbeArray) -> np.ndarray:
    return array.levels
