"""Normalization and summarization of background-corrected arrays that are all in memory."""

from collections.abc import Sequence
from math import ceil

import numpy as np

from celweave.expression.coded import ProbeArray
from celweave.expression.median_polish import median_polish
from celweave.expression.normalize.in_memory import Normalized
from celweave.expression.normalize.options import Options
from celweave.parallel import each, spans

_BLOCK_VALUES = 1 << 21
_LEAST_PROBES = 4096  # in a block, or the calls for each array would cost more than their work


def summarize(
    arrays: Sequence[ProbeArray],
    offsets: np.ndarray,
    method: str = "quantile",
    options: Options | None = None,
    threads: int = 1,
    batches: list[list[int]] | None = None,
) -> np.ndarray:
    """Log2 expression [probesets x arrays]. Probeset i has the probes offsets[i]:offsets[i + 1]."""
    normalized = Normalized(arrays, method, options or Options(), threads, batches, log2=True)
    expression = np.empty((len(offsets) - 1, len(arrays)))

    def summarize_block(sets: slice) -> None:
        edges = offsets[sets.start : sets.stop + 1]
        block = normalized.block(slice(edges[0], edges[-1]))
        expression[sets] = median_polish(block, edges - edges[0])

    probes = max(_BLOCK_VALUES // len(arrays), _LEAST_PROBES)
    blocks = threads * ceil(offsets[-1] / probes / threads)  # so that the threads end together
    size = ceil(len(expression) / blocks)
    each(summarize_block, spans(len(expression), size), threads, "Summarizing")
    return expression
