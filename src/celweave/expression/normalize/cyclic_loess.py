"""Cyclic loess: a curve of M against A for every pair of arrays, all applied at once, twice."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from celweave.expression.coded import ProbeArray
from celweave.expression.normalize.blocks import blocks, gather
from celweave.expression.normalize.options import Model, Options
from celweave.expression.normalize.pair_kernels import pair_shifts, update_anchors
from celweave.numerics.curve import Curve, stack_curves
from celweave.numerics.loess import loess
from celweave.parallel import each, progress, spans

PASSES = 2
_TILE = 1024  # probes; always padded to this, so that a probe's result never depends on its block


def fit(arrays: Sequence[ProbeArray], options: Options, threads: int) -> Model:
    assert options.subset is not None
    model: Model = {}
    for number in range(PASSES):
        subset = np.log2(gather(arrays, options.subset, threads))
        adjust(model, subset, threads)
        anchors = progress(_anchors(arrays, model, threads), "Fitting pairs of arrays")
        # A fit is many short NumPy calls, so threads would only queue for the GIL.
        pairs = zip(combinations(subset, 2), anchors, strict=True)
        curves = [_fit_pair(first, second, ends) for (first, second), ends in pairs]
        model |= {f"{name}{number}": part for name, part in stack_curves(curves).items()}
    return model


def map_levels(model: Model, index: int, array: ProbeArray) -> np.ndarray:
    return array.levels


def adjust(model: Model, block: np.ndarray, threads: int) -> None:
    """Apply the passes that the model has so far."""

    def adjust_tile(probes: slice) -> None:
        part = block[:, probes]
        tile = np.zeros((len(block), _TILE))
        tile[:, : part.shape[1]] = part
        missing = np.isnan(tile)
        if missing.any():  # the pairs of a missing value use the probe's mean in its place
            means = np.nansum(tile, axis=0) / np.maximum((~missing).sum(axis=0), 1)
            np.copyto(tile, means, where=missing)
        for number in range(len(model) // 2):
            shifts = np.zeros_like(tile)
            pair_shifts(tile, model[f"pieces{number}"], model[f"limits{number}"], shifts)
            tile += shifts / len(block)
        tile[missing] = np.nan
        part[:] = tile[:, : part.shape[1]]

    if model:
        each(adjust_tile, spans(block.shape[1], _TILE), threads)


def _anchors(arrays: Sequence[ProbeArray], model: Model, threads: int) -> np.ndarray:
    anchors = np.zeros((len(arrays) * (len(arrays) - 1) // 2, 2, 2))
    anchors[:, :, 0] = np.inf, -np.inf
    for block in blocks(arrays, threads):
        adjust(model, np.log2(block, out=block), threads)
        for probes in spans(block.shape[1], _TILE):
            update_anchors(block[:, probes].copy(), anchors)
    return anchors


def _fit_pair(first: np.ndarray, second: np.ndarray, anchors: np.ndarray) -> Curve:
    a, m = anchors.T
    return loess(np.append((first + second) / 2, a), np.append(first - second, m), anchored=True)
