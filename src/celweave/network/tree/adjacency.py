"""Adjacency and connectivity, from correlations that are raised to a power."""

import numpy as np
import pandas as pd

from celweave.correlation.stored import Correlations
from celweave.network.rows import map_rows
from celweave.network.tree.power import POWERS, scale_free_fit
from celweave.numerics.jit import kernel

# Products of smaller adjacencies are subnormal, which some processors handle 100 times slower.
_NEGLIGIBLE = 1e-18


def adjacency_rows(r: np.ndarray, first_row: int, power: float, signed: bool) -> np.ndarray:
    """Adjacency from consecutive rows of correlations; 0 on the diagonal and where undefined."""
    base = (1 + r) * np.float32(0.5) if signed else np.abs(r)
    floor = np.float32(_NEGLIGIBLE ** (1 / power))
    kept = base > floor
    np.power(np.fmax(base, floor, out=base), np.float32(power), out=base)
    base *= kept  # far quicker than assigning through a mask
    np.fill_diagonal(base[:, first_row:], 0)
    return base


def connectivity(
    matrix: Correlations,
    genes: int,
    power: float,
    signed: bool,
    threads: int = 1,
    adjacency: np.ndarray | None = None,
) -> np.ndarray:
    """Each gene's summed adjacency. The matrix itself is kept only if `adjacency` is given."""

    def sums(r: np.ndarray, rows: slice) -> np.ndarray:
        block = adjacency_rows(r, rows.start, power, signed)
        if adjacency is not None:
            adjacency[rows] = block
        return block.sum(axis=1)

    return np.concatenate(map_rows(sums, matrix, genes, threads, "Adjacency"), dtype=float)


def soft_threshold(
    matrix: Correlations, genes: int, signed: bool, threads: int = 1
) -> pd.DataFrame:
    """How near the network is to scale-free, at each of `POWERS`."""

    def sums(r: np.ndarray, rows: slice) -> np.ndarray:
        block = np.ascontiguousarray(r)
        result = np.empty((len(block), len(POWERS)))
        _power_sums(block, rows.start, signed, POWERS, np.empty((2, genes)), result)
        return result

    k = np.concatenate(map_rows(sums, matrix, genes, threads, "Soft threshold"))
    r_squared, slope = np.array([scale_free_fit(column) for column in k.T]).T
    return pd.DataFrame({"power": POWERS, "r_squared": r_squared, "slope": slope}).assign(
        mean_connectivity=k.mean(axis=0),
        median_connectivity=np.median(k, axis=0),
        max_connectivity=k.max(axis=0),
    )


@kernel(fastmath={"reassoc", "contract"})
def _power_sums(
    r: np.ndarray,
    first_row: int,
    signed: bool,
    powers: np.ndarray,
    scratch: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Row sums at ascending whole powers, by repeated multiplication within the cache."""
    base, raised = scratch[0], scratch[1]
    for i in range(len(r)):
        row = r[i]
        for j in range(len(row)):
            value = 0.5 + 0.5 * row[j] if signed else abs(row[j])
            base[j] = value if value > 0 else 0.0
            raised[j] = 1.0
        base[first_row + i] = 0.0
        power = 0
        for column in range(len(powers)):
            twice = powers[column] - power == 2
            power = powers[column]
            total = 0.0
            for j in range(len(row)):
                raised[j] *= base[j] * base[j] if twice else base[j]
                total += raised[j]
            sums[i, column] = total
