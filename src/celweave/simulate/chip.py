"""A simulated chip: its probesets, where their probes lie, and how each probe binds."""

import math
from dataclasses import dataclass

import numpy as np

from celweave.formats.layouts.model import Layout

SPIKE_FRAGMENTS = (
    "BioB-3", "BioB-5", "BioB-M", "BioC-3", "BioC-5", "BioDn-3",
    "CreX-3", "CreX-5", "DapX-3", "DapX-5", "DapX-M",
)  # fmt: skip
CONTROL_FRAGMENTS = ("ACTB-3", "ACTB-5", "GAPDH-3", "GAPDH-5")


@dataclass(frozen=True)
class Chip:
    name: str
    layout: Layout
    grid: tuple[int, int]
    kinds: np.ndarray  # of each probeset: "spike", "control" or "gene"
    # The rest describe every cell. Cells outside the layout act as mismatch probes.
    target: np.ndarray  # the probeset whose transcript the cell binds
    affinity: np.ndarray  # log2
    unspecific: np.ndarray  # what it binds with no target present, linear
    distance: np.ndarray  # along the transcript, from 0 at the 3' end to 1


def make_chip(
    n_probesets: int, probes_per_set: int, grid: tuple[int, int] | None, rng: np.random.Generator
) -> Chip:
    n_probes = n_probesets * probes_per_set
    side = math.ceil(math.sqrt(2 * n_probes))
    rows, cols = grid or (side, side)
    n_cells = rows * cols
    if not 0 < n_probes <= n_cells:
        raise ValueError(f"{n_probes} probes do not fit a grid of {rows} x {cols}")
    probesets, kinds = _probesets(n_probesets)
    name = f"Simulated-{n_probesets}"

    # Cells take the probes in random order; once these run out, they start again as mismatches.
    order = rng.permutation(n_cells)
    probe = np.empty(n_cells, np.int64)
    probe[order] = np.arange(n_cells) % n_probes
    affinity = rng.normal(0, 1, n_probes)[probe]
    unspecific = np.exp2(4 + 0.5 * affinity + rng.normal(0, 1, n_cells))
    affinity[order[n_probes:]] -= rng.gamma(4, 0.5, n_cells - n_probes)

    y, x = np.divmod(order[:n_probes].astype(np.int32), cols)
    layout = Layout(
        name=name,
        probesets=probesets,
        offsets=np.arange(n_probesets + 1, dtype=np.int64) * probes_per_set,
        x=x,
        y=y,
        rows=rows,
        cols=cols,
        controls=kinds != "gene",
    )
    target, position = np.divmod(probe, probes_per_set)
    distance = 1 - position / max(1, probes_per_set - 1)
    per_cell = (values.astype(np.float32) for values in (affinity, unspecific, distance))
    return Chip(name, layout, (rows, cols), kinds, target, *per_cell)


def _probesets(n: int) -> tuple[list[str], np.ndarray]:
    """Sorted names and their kinds. A small chip has fewer controls."""
    kinds = {f"AFFX-sim-{name}_at": "spike" for name in SPIKE_FRAGMENTS[: n // 10]}
    kinds |= {f"AFFX-sim-{name}_at": "control" for name in CONTROL_FRAGMENTS[: n // 25]}
    kinds |= {f"sim{i + 1:0{len(str(n))}}_at": "gene" for i in range(n - len(kinds))}
    names = sorted(kinds)
    return names, np.array([kinds[name] for name in names])
