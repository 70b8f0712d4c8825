"""Panels, which the fast path reads: a few genes side by side, sample after sample."""

from math import ceil, prod

import numpy as np

from celweave.correlation.biweight.arithmetic import LARGEST, MISSING
from celweave.numerics.jit import kernel

_CACHE_LINE = 64


def aligned(*shape: int) -> np.ndarray:
    """Float32 zeros that start on a cache line, so that no vector straddles two."""
    size = 4 * prod(shape)
    raw = np.zeros(size + _CACHE_LINE, np.uint8)
    skip = -raw.ctypes.data % _CACHE_LINE
    return raw[skip : skip + size].view(np.float32).reshape(shape)


def to_panels(scores: np.ndarray, width: int) -> np.ndarray:
    """[genes x samples] as float32 [panels x samples x width], padded with missing genes."""
    panels = aligned(ceil(len(scores) / width), scores.shape[1], width)
    _fill(np.ascontiguousarray(scores), panels)
    return panels


@kernel
def _fill(scores: np.ndarray, panels: np.ndarray) -> None:
    width = panels.shape[2]
    for gene in range(len(panels) * width):
        panel, lane = panels[gene // width], gene % width
        for sample in range(len(panel)):
            score = np.float32(scores[gene, sample] if gene < len(scores) else np.nan)
            panel[sample, lane] = MISSING if np.isnan(score) else min(max(score, -LARGEST), LARGEST)
