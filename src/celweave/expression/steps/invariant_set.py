"""The rank-invariant probes, which three normalizations share."""

from pathlib import Path

from celweave.expression.normalize.invariant_set import invariant_set
from celweave.expression.stored_levels import StoredArrays
from celweave.expression.stored_probes import write_subsets
from celweave.expression.tables import Arrangement


def choose(
    ingested: list[Path], corrected: list[Path], subsets: Path, samples: Arrangement, threads: int
) -> None:
    arrays = StoredArrays(ingested, corrected, samples.places)
    write_subsets(subsets, [invariant_set(arrays.some(b), threads) for b in samples.batches])
