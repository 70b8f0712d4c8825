"""A whole normalization in one process: it is fitted once, and applied to blocks of probes."""

from collections.abc import Sequence

import numpy as np

from celweave.expression.coded import ProbeArray
from celweave.expression.normalize.batches import adjust_batches, fit_batches, models_by_array
from celweave.expression.normalize.fitted import couples_arrays, log2_levels, map_levels
from celweave.expression.normalize.options import Options
from celweave.parallel import each, imap


class Normalized:
    """Arrays are normalized only with those of their batch; by default all are one batch."""

    def __init__(
        self,
        arrays: Sequence[ProbeArray],
        method: str,
        options: Options,
        threads: int,
        batches: list[list[int]] | None,
        log2: bool,
    ) -> None:
        self._method, self._log2 = method, log2
        self._codes = [array.codes for array in arrays]
        batches = batches or [list(range(len(arrays)))]
        self._batches = fit_batches(
            method, lambda members: [arrays[i] for i in members], batches, options, threads
        )
        models = models_by_array(self._batches)
        apply = log2_levels if log2 or couples_arrays(method) else map_levels
        tables = imap(lambda i: apply(method, *models[i], arrays[i]), range(len(arrays)), threads)
        self._tables = list(tables)

    def block(self, probes: slice, threads: int = 1) -> np.ndarray:
        """Normalized values [arrays x probes]."""
        block = np.empty((len(self._codes), len(self._codes[0][probes])))

        def fill(index: int) -> None:
            self._tables[index].take(self._codes[index][probes], out=block[index], mode="clip")

        each(fill, range(len(block)), threads)
        if not couples_arrays(self._method):
            return block
        adjust_batches(self._method, self._batches, block, threads)
        return block if self._log2 else np.exp2(block, out=block)
