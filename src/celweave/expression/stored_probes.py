"""A study's probe intensities after one normalization, and the arrays that went into it."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from celweave.expression.coded import ProbeArray
from celweave.expression.normalize.batches import Batch, adjust_batches
from celweave.expression.normalize.fitted import couples_arrays
from celweave.expression.stored_levels import Ragged, StoredArrays, write_ragged
from celweave.parallel import each
from celweave.store.hdf5 import create, open_checked

KIND = "normalized"
SUBSETS = "subsets"
# With more levels than this, a job would read far more table than probes: store the probes.
_MOST_LEVELS = 65_536


def write_normalized(
    path: Path,
    method: str,
    places: Sequence[Sequence[int]],
    batches: Sequence[Batch],
    arrays: Iterable[tuple[ProbeArray, np.ndarray]],
) -> None:
    """`arrays` yields each array in turn with the log2 normalized values of its levels."""
    per_probe = []

    def rows() -> Iterable[np.ndarray]:
        for array, levels in arrays:
            per_probe.append(len(levels) > _MOST_LEVELS)
            yield levels[array.codes] if per_probe[-1] else levels

    with create(path, KIND) as file:
        file.attrs["method"] = method
        file["places"] = np.array(places, np.int64)
        write_ragged(file, "log2", rows(), np.float64)
        file["per_probe"] = np.array(per_probe, np.uint8)
        for number, batch in enumerate(batches):
            file[f"batches/{number}/members"] = np.array(batch.members, np.int64)
            file.create_group(f"batches/{number}/model").update(batch.model)


def write_subsets(path: Path, subsets: Iterable[np.ndarray]) -> None:
    """The invariant set of each batch."""
    with create(path, SUBSETS) as file:
        write_ragged(file, "probes", subsets, np.int64)


def read_subset(path: Path, batch: int) -> np.ndarray:
    with open_checked(path, SUBSETS) as file:
        return Ragged(file["probes"]).read(batch)


def read_corrected(
    ingested: Sequence[Path], corrected: Sequence[Path] | None, normalized: Path
) -> Sequence[ProbeArray]:
    """The background-corrected arrays of the included samples, read as they are used."""
    with open_checked(normalized, KIND) as file:
        return StoredArrays(ingested, corrected, file["places"][:])


def read_raw(ingested: Sequence[Path], normalized: Path) -> Sequence[ProbeArray]:
    return read_corrected(ingested, None, normalized)


def read_batches(normalized: Path) -> list[Batch]:
    with open_checked(normalized, KIND) as file:
        return [
            Batch(group["members"][:].tolist(), {k: part[()] for k, part in group["model"].items()})
            for group in file["batches"].values()
        ]


def read_normalized(
    ingested: Sequence[Path],
    normalized: Path,
    probes: slice | np.ndarray,
    arrays: Sequence[int] | np.ndarray | None = None,
    threads: int = 1,
) -> np.ndarray:
    """Log2 normalized intensities, arrays x probes."""
    with open_checked(normalized, KIND) as file:
        method, count = file.attrs["method"], len(file["places"])
    everyone = np.arange(count)
    wanted = everyone if arrays is None else np.asarray(arrays)
    if not couples_arrays(method):
        return _look_up(ingested, normalized, probes, wanted, threads)
    values = _look_up(ingested, normalized, probes, everyone, threads)
    adjust_batches(method, read_batches(normalized), values, threads)
    return values if arrays is None else values[wanted]


def _look_up(
    ingested: Sequence[Path],
    normalized: Path,
    probes: slice | np.ndarray,
    wanted: np.ndarray,
    threads: int,
) -> np.ndarray:
    # HDF5 is slow at scattered positions: read their span, and pick from it in memory.
    span, pick = (probes, slice(None)) if isinstance(probes, slice) else (slice(None), probes)
    with open_checked(normalized, KIND) as file:
        stored = StoredArrays(ingested, None, file["places"][:])
        log2, per_probe = Ragged(file["log2"]), file["per_probe"][:]
        width = np.empty(stored[0].block.codes.shape[1], bool)[probes].size
        values = np.empty((len(wanted), width))

        def fill(position: int) -> None:
            index = int(wanted[position])
            if per_probe[index]:
                values[position] = log2.read(index, span)[pick]
            else:
                codes = stored[index].codes_in(span)[pick]
                log2.read(index).take(codes, out=values[position], mode="clip")

        each(fill, range(len(wanted)), threads)
    return values
