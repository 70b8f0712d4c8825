"""The non-linear method: a loess curve from each array to the baseline, on the invariant set."""

from collections.abc import Sequence

import numpy as np

from celweave.expression.coded import ProbeArray, observed
from celweave.expression.normalize.baseline import choose_baseline
from celweave.expression.normalize.options import Model, Options
from celweave.numerics.curve import Curve, stack_curves, stacked_curve
from celweave.numerics.loess import loess
from celweave.parallel import imap

_LEAST_SLOPE = 0.01


def fit(arrays: Sequence[ProbeArray], options: Options, threads: int) -> Model:
    subset = options.subset
    assert subset is not None
    index, baseline = choose_baseline(arrays, options.baseline, threads)
    target = np.log2(baseline.levels).take(baseline.codes)

    def fit_array(array: ProbeArray) -> Curve:
        top = len(observed(array.levels, array.counts)[0]) - 1
        probes = np.append(subset, [array.codes.argmin(), (array.codes == top).argmax()])
        x = np.log2(array.levels[array.codes[probes]])
        # The curve is the shift to the baseline, so that where it is flat the array is scaled.
        shift = target[probes] - x
        shift[-2:] = np.nan_to_num(shift[-2:])  # an anchor is needed even if the baseline lacks it
        return loess(x, shift, anchored=True)

    curves = list(imap(fit_array, arrays, threads, "Fitting curves"))
    return stack_curves(curves) | {"baseline": np.array(index)}


def map_levels(model: Model, index: int, array: ProbeArray) -> np.ndarray:
    x = np.log2(array.levels)
    # Going outwards from the median, where the fit is surest, the curve may never turn back.
    excess = (1 - _LEAST_SLOPE) * x + stacked_curve(model, index)(x)
    ends = np.cumsum(observed(array.levels, array.counts)[1])
    middle = np.searchsorted(ends, ends[-1] / 2)
    excess[middle:] = np.maximum.accumulate(excess[middle:])
    excess[middle::-1] = np.minimum.accumulate(excess[middle::-1])
    return np.exp2(excess + _LEAST_SLOPE * x)
