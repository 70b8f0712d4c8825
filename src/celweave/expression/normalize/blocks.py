"""Reads the same probes from all the arrays, in blocks of bounded size."""

from collections.abc import Iterator, Sequence

import numpy as np

from celweave.expression.coded import ProbeArray
from celweave.parallel import each, spans

_BLOCK_VALUES = 1 << 24


def gather(arrays: Sequence[ProbeArray], probes: slice | np.ndarray, threads: int) -> np.ndarray:
    """Linear intensities [arrays x probes]."""

    def codes(array: ProbeArray) -> np.ndarray:
        return array.codes_in(probes) if isinstance(probes, slice) else array.codes[probes]

    def fill(index: int) -> None:
        array = arrays[index]
        array.levels.take(codes(array), out=block[index], mode="clip")

    block = np.empty((len(arrays), len(codes(arrays[0]))))
    each(fill, range(len(arrays)), threads)
    return block


def blocks(arrays: Sequence[ProbeArray], threads: int) -> Iterator[np.ndarray]:
    """All the probes in order, a block at a time."""
    for probes in spans(int(arrays[0].counts.sum()), max(1, _BLOCK_VALUES // len(arrays))):
        yield gather(arrays, probes, threads)
