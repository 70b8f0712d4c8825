"""Correlations between all genes, a tile at a time."""

from typing import Protocol

import numpy as np

from celweave.correlation.biweight.classical import ProductSolver
from celweave.correlation.biweight.cpu import CpuSolver
from celweave.correlation.biweight.estimators import Estimator
from celweave.correlation.biweight.exact import MAX_ITERATIONS
from celweave.correlation.biweight.status import Status
from celweave.correlation.biweight.tally import PairTally
from celweave.correlation.biweight.tiles import TILE, Tile, upper_tiles
from celweave.errors import InputError
from celweave.parallel import imap


class Solver(Protocol):
    height: int  # a block of fewer rows takes about as long

    def block(self, rows: slice, columns: slice) -> np.ndarray:
        """Float32 correlations, with NaN for each pair that must be settled in float64."""


class Correlator:
    """The rows of x against each other. No value depends on the threads or on the tile."""

    def __init__(
        self,
        x: np.ndarray,
        estimator: str = "biweight",
        breakdown: float = 0.2,
        threads: int = 1,
        device: str = "cpu",
        max_iterations: int = MAX_ITERATIONS,
    ) -> None:
        if device not in ("cpu", "gpu"):
            raise InputError("device", f"{device!r} is not known", "Choose cpu or gpu.")
        self.estimator = Estimator(estimator, float(breakdown), max_iterations)
        self.scores, self.usable = self.estimator.prepare(x)
        self.threads, self.tile_width = threads, TILE
        self.solver: Solver
        if estimator != "biweight":
            self.solver = ProductSolver(self.scores)
        elif device == "cpu":
            self.solver = CpuSolver(self.scores, breakdown)
        else:
            from celweave.correlation.biweight.gpu import TILE_WIDTH, GpuSolver

            self.solver, self.tile_width = GpuSolver(self.scores, breakdown), TILE_WIDTH

    def matrix(
        self, tally: PairTally | None = None, status: np.ndarray | None = None
    ) -> np.ndarray:
        """All pairs, as float32 [genes x genes]. A `tally` and a `status` matrix are filled in."""
        genes = len(self.scores)
        r = np.empty((genes, genes), np.float32)

        def fill(tile: Tile) -> PairTally:
            values, codes = self.tile(tile)
            mirror = tile[1], tile[0]
            r[tile], r[mirror] = values, values.T
            if status is not None:
                status[tile], status[mirror] = codes, codes.T
            return PairTally.of_tile(tile, values, codes)

        for found in imap(fill, upper_tiles(genes, self.tile_width), self.threads, "Correlating"):
            if tally is not None:
                tally.add(found)
        return r

    def tile(self, tile: Tile) -> tuple[np.ndarray, np.ndarray]:
        """Float32 correlations, NaN where undefined, and each pair's `Status` as uint8.

        The slices must be within bounds and not empty.
        """
        rows, columns = tile
        r = self.solver.block(rows, columns)
        status = np.zeros(r.shape, np.uint8)
        left = np.isnan(r)
        own = np.arange(max(rows.start, columns.start), min(rows.stop, columns.stop))
        diagonal = own - rows.start, own - columns.start
        r[diagonal], left[diagonal] = 1, False
        if not (self.usable[rows].all() and self.usable[columns].all()):
            unusable = ~np.outer(self.usable[rows], self.usable[columns])
            r[unusable], status[unusable], left[unusable] = np.nan, Status.UNUSABLE_GENE, False
        i, j = np.divmod(np.flatnonzero(left), r.shape[1])
        first, second = i + rows.start, j + columns.start
        r[i, j], status[i, j] = self.estimator.settle(
            self.scores, self.scores, np.minimum(first, second), np.maximum(first, second)
        )
        return r, status
