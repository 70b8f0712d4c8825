"""The probe-level model's results, relative to the study's median array."""

from dataclasses import dataclass

import numpy as np

from celweave.numerics.medians import medians
from celweave.parallel import each
from celweave.qc.probes.probe_level_model import fit_probe_level_model, probeset_tiles

# Below this, a standard error is the rounding error of a perfect fit.
_SMALLEST_ERROR = 1e-9


@dataclass(frozen=True)
class RelativeFit:
    """A probe's fitted value on an array is its `typical` value plus its probeset's RLE there."""

    rle: np.ndarray  # arrays x probesets
    nuse: np.ndarray  # the same; NaN where a probeset has no standard error
    typical: np.ndarray  # one per probe


def fit_relative(block: np.ndarray, offsets: np.ndarray, threads: int = 1) -> RelativeFit:
    """Fit a block (arrays x probes, log2) in tiles, so that only float32 results pile up."""
    shape = (len(block), len(offsets) - 1)
    result = RelativeFit(
        np.empty(shape, np.float32), np.empty(shape, np.float32), np.empty(block.shape[1])
    )

    def fit_tile(sets: slice) -> None:
        bounds = offsets[sets.start : sets.stop + 1]
        probes = slice(bounds[0], bounds[-1])
        fit = fit_probe_level_model(block[:, probes], bounds - bounds[0])
        scratch = np.empty(2 * fit.effects.size)
        centre, error = (medians(values, 1, scratch)[:, 0] for values in (fit.effects, fit.errors))
        result.rle[:, sets] = fit.effects.T - centre
        result.nuse[:, sets] = fit.errors.T / np.where(error > _SMALLEST_ERROR, error, np.nan)
        result.typical[probes] = fit.probe_effects + np.repeat(centre, np.diff(bounds))

    each(fit_tile, probeset_tiles(offsets, len(block)), threads, "Probe-level model")
    return result
