"""Permutations that keep each subject's samples together.

Unrelated genes that each differ between subjects correlate as if there were fewer samples. A null
has that property too if samples change places only within their subject, and whole subjects only
with others of their size (Winkler et al. 2015).
"""

import numpy as np

from celweave.parallel import spans

_CHUNK_VALUE_COUNT = 500_000


class Shuffles:
    """`subjects` numbers each sample's subject. With no block, each sample is one."""

    def __init__(self, subjects: np.ndarray) -> None:
        _, subjects, sizes = np.unique(subjects, return_inverse=True, return_counts=True)
        by_size = np.argsort(sizes, kind="stable")
        self.sizes, self.subjects = sizes[by_size], np.argsort(by_size)[subjects]
        self.blocked = len(sizes) < len(subjects)
        self.has_peers = len(set(sizes)) < len(sizes)  # whether any subjects can change places
        self._grouped = np.argsort(self.subjects, kind="stable")  # samples, subject by subject
        self._starts = np.cumsum(self.sizes) - self.sizes
        self._places = np.argsort(self._grouped) - self._starts[self.subjects]  # within the subject

    def draw(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """Random permutations of the samples, one in each row, as int16 if the indices fit."""
        sample_count = len(self.subjects)
        orders = np.empty((count, sample_count), np.int16 if sample_count < 2**15 else np.int32)
        if not self.blocked:
            orders[:] = np.arange(sample_count)
            return rng.permuted(orders, axis=1, out=orders)
        # Keys are float64, so they are drawn in chunks. Until the second pass, `orders` holds the
        # rank of each sample's subject.
        chunks = [orders[rows] for rows in spans(count, 1 + _CHUNK_VALUE_COUNT // sample_count)]
        for chunk in chunks:
            chunk[:] = self._rank_subjects(rng.random((len(chunk), len(self.sizes))))
        for chunk in chunks:
            chunk[:] = self._order_samples(chunk, rng.random(chunk.shape))
        return orders

    def sums(self, values: np.ndarray) -> np.ndarray:
        """Rows x subjects."""
        return np.add.reduceat(values[:, self._grouped], self._starts, axis=1)

    def sort(self, values: np.ndarray) -> np.ndarray:
        """Each row as nearly ascending as these permutations can make it."""
        if not self.blocked:
            return np.sort(values, axis=1)
        places = np.argsort(np.argsort(values, kind="stable")) / values.shape[1]
        orders = self._order_samples(self._rank_subjects(self.sums(values)), places)
        return np.take_along_axis(values, orders, axis=1)

    def swap_subjects(self, orders: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """In each row, a few subjects change places with others, most often with near ones."""
        first = np.searchsorted(self.sizes, self.sizes)
        peers = np.searchsorted(self.sizes, self.sizes, "right") - first
        moved = _swaps(len(orders), first, peers, rng)
        return np.take_along_axis(orders, self._samples_of(moved), axis=1)

    def swap_samples(self, orders: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Likewise, a few samples with others of their subject."""
        subjects = self.subjects[self._grouped]
        moved = _swaps(len(orders), self._starts[subjects], self.sizes[subjects], rng)
        return np.take_along_axis(
            orders, self._grouped[moved][:, np.argsort(self._grouped)], axis=1
        )

    def _rank_subjects(self, subject_keys: np.ndarray) -> np.ndarray:
        """Return the rank of each sample's subject, by size and then by key, for each row."""
        subjects = np.lexsort((subject_keys, np.broadcast_to(self.sizes, subject_keys.shape)))
        return np.argsort(subjects, axis=1)[:, self.subjects]

    def _order_samples(self, subject_ranks: np.ndarray, sample_keys: np.ndarray) -> np.ndarray:
        """Return the permutations that sort by `subject_ranks`, then by `sample_keys` in [0, 1)."""
        orders = np.argsort(subject_ranks + sample_keys).astype(np.int32)
        return orders[:, np.argsort(self._grouped)]

    def _samples_of(self, subjects: np.ndarray) -> np.ndarray:
        """From permutations of the subjects to those of the samples."""
        if not self.blocked:
            return subjects
        return self._grouped[self._starts[subjects][:, self.subjects] + self._places]


def nearby(positions: np.ndarray, length: int | np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Other positions on a ring, at distances of every order of magnitude."""
    draw = rng.uniform(-1, 1, len(positions))
    return (positions + np.copysign(length ** np.abs(draw), draw).astype(np.int64)) % length


def _swaps(
    count: int, first: np.ndarray, peers: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Permutations of a few swaps. Item i may swap with the `peers[i]` items from `first[i]` on."""
    rows, orders = np.arange(count), np.tile(np.arange(len(first)), (count, 1))
    movable = np.flatnonzero(peers > 1)
    for _ in range(1 + len(movable) // 16 if len(movable) else 0):
        here = movable[rng.integers(len(movable), size=count)]
        there = first[here] + nearby(here - first[here], peers[here], rng)
        orders[rows, here], orders[rows, there] = orders[rows, there], orders[rows, here]
    return orders
