"""Many medians at once, several times quicker than `numpy.median`. No value may be missing."""

from functools import cache

import numpy as np

NETWORK_LENGTH = 32  # longer runs are quicker to sort


def medians(values: np.ndarray, axis: int, scratch: np.ndarray) -> np.ndarray:
    """The medians along an axis, which is kept. `scratch` is flat, twice as big as `values`."""
    n = values.shape[axis]
    runs = values.swapaxes(axis, -1)
    if n <= NETWORK_LENGTH and axis < values.ndim - 1:
        low, high = _middle_by_network(np.split(values, n, axis), scratch)
        return (low + high) * 0.5
    copy = scratch[: values.size].reshape(runs.shape)
    copy[:] = runs
    if n <= 256:
        copy.sort()
        low = copy[..., (n - 1) // 2, None]
    else:
        copy.partition(n // 2)
        low = copy[..., n // 2, None] if n % 2 else copy[..., : n // 2].max(-1, keepdims=True)
    return ((low + copy[..., n // 2, None]) * 0.5).swapaxes(axis, -1)


def _middle_by_network(wires: list[np.ndarray], scratch: np.ndarray) -> tuple[np.ndarray, ...]:
    """A sorting network has no branches, so each step handles all the runs in vector lanes."""
    n = len(wires)
    *own, spare = scratch[: (n + 1) * wires[0].size].reshape(n + 1, *wires[0].shape)
    for i, j, need_low, need_high in _median_network(n):
        first, second = wires[i], wires[j]
        if need_low:
            wires[i] = np.minimum(first, second, out=spare)
            own[i], spare = spare, own[i]
        if need_high:
            wires[j] = np.maximum(first, second, out=own[j])
    return wires[(n - 1) // 2], wires[n // 2]


@cache
def _median_network(n: int) -> list[tuple[int, int, bool, bool]]:
    """The comparisons that the middle wires depend on, and which of their two results do."""
    needed, kept = {(n - 1) // 2, n // 2}, []
    for i, j in reversed(_merge_exchange(n)):
        if needed & {i, j}:
            kept.append((i, j, i in needed, j in needed))
            needed |= {i, j}
    return kept[::-1]


def _merge_exchange(n: int) -> list[tuple[int, int]]:
    """Batcher's sorting network for any number of wires."""
    powers = [1 << k for k in reversed(range((n - 1).bit_length()))]
    pairs = []
    for p in powers:
        for distance, bit in [(p, 0), *((q - p, p) for q in powers if q > p)]:
            pairs += [(i, i + distance) for i in range(n - distance) if i & p == bit]
    return pairs
