"""A normalization of a whole study, in which each batch of arrays is fitted on its own."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from celweave.expression.coded import ProbeArray
from celweave.expression.normalize.fitted import fit, module_of
from celweave.expression.normalize.options import Model, Options


@dataclass(frozen=True)
class Batch:
    """Arrays that were normalized together, and the model fitted to them."""

    members: list[int]
    model: Model


def fit_batches(
    method: str,
    arrays_of: Callable[[list[int]], Sequence[ProbeArray]],
    batches: list[list[int]],
    options: Options,
    threads: int,
    subsets: Sequence[np.ndarray] = (),
) -> list[Batch]:
    """`options` count arrays across the study. `subsets` are the invariant sets, if known."""
    fitted = []
    for number, members in enumerate(batches):
        own = replace(options, subset=subsets[number]) if subsets else options
        if not isinstance(options.baseline, str):
            own = replace(own, baseline=members.index(options.baseline))
        fitted.append(Batch(members, fit(method, arrays_of(members), own, threads)))
    return fitted


def models_by_array(batches: Sequence[Batch]) -> dict[int, tuple[Model, int]]:
    """Each array's model, and its number within the batch."""
    return {
        array: (batch.model, number)
        for batch in batches
        for number, array in enumerate(batch.members)
    }


def adjust_batches(method: str, batches: Sequence[Batch], block: np.ndarray, threads: int) -> None:
    """Finish, in place, the log2 values [all arrays x any probes] of a method that couples them."""
    adjust = module_of(method).adjust
    for batch in batches:
        if batch.members == list(range(len(block))):  # this spares a copy of the block
            adjust(batch.model, block, threads)
        else:
            together = block[batch.members]
            adjust(batch.model, together, threads)
            block[batch.members] = together
