"""Tukey's median polish of each probeset, with affy's order of sweeps and its early stopping.

Probesets of one size are polished together, so every step is a long vector operation.
"""

import numpy as np

from celweave.numerics.medians import NETWORK_LENGTH, medians
from celweave.parallel import each, spans

_MAX_SWEEPS = 10
_TOLERANCE = 0.01
_TILE_VALUES = 1 << 18


def median_polish(block: np.ndarray, offsets: np.ndarray, threads: int = 1) -> np.ndarray:
    """Expression [probesets x arrays] from finite log2 values [arrays x probes]."""
    sizes = np.diff(offsets)
    expression = np.empty((len(sizes), len(block)))
    tiles = []
    for size in sorted(set(sizes.tolist())):
        sets = np.flatnonzero(sizes == size)
        tiles += [sets[s] for s in spans(len(sets), max(1, _TILE_VALUES // (size * len(block))))]

    def polish(sets: np.ndarray) -> None:
        probes = offsets[sets] + np.arange(sizes[sets[0]])[:, None]
        if len(block) <= NETWORK_LENGTH:  # too few arrays to fill the vector lanes
            tile = np.ascontiguousarray(block.take(probes, axis=1).swapaxes(0, 1), np.float64)
            expression[sets] = _polish(tile, arrays=1, sets=2)
        else:
            tile = np.ascontiguousarray(block.T[probes], np.float64)
            expression[sets] = _polish(tile, arrays=2, sets=1)

    each(polish, tiles, threads)
    return expression


def _polish(z: np.ndarray, arrays: int, sets: int) -> np.ndarray:
    """Expression [sets x arrays]. Axis 0 of `z` is the probes; the arguments name the others."""
    scratch = np.empty(2 * z.size)
    expression = np.zeros((z.shape[sets], z.shape[arrays]))
    active, previous = np.arange(len(expression)), np.zeros(len(expression))
    probe_effects = np.zeros((len(z), len(active)))
    for _ in range(_MAX_SWEEPS):
        step = medians(z, arrays, scratch)
        z -= step
        probe_effects[:, active] += step.squeeze(arrays)
        step = medians(z, 0, scratch)
        z -= step
        expression[active] += step.transpose(0, sets, arrays)[0]
        total = np.abs(z, out=scratch[: z.size].reshape(z.shape)).sum(0).sum(arrays - 1)
        going = (total > 0) & (np.abs(total - previous) >= _TOLERANCE * total)
        if not going.any():
            break
        if not going.all():
            z, active = z.compress(going, sets), active[going]
        previous = total[going]
    return expression + medians(probe_effects, 0, scratch).T
