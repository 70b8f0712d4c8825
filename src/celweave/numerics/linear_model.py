"""Least squares for many genes at once, each on the samples in which it has a value.

A fit needs only sums of squares and products, which are matrix products over all genes. One factor,
such as the subject, is absorbed through its groups' sums, so it costs no columns.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array, vstack

from celweave.parallel import imap, spans

_TILE_VALUES, _FEWEST_TILE_GENES = 1_000_000, 128
_NOTHING_LEFT = 1e-10  # a smaller share of a sum of squares is rounding error


@dataclass(frozen=True)
class Fit:
    """One row for each gene. All is net of the nuisance columns."""

    effects: np.ndarray  # genes x terms
    variances: np.ndarray  # of the effects, per unit of residual variance; NaN if not estimable
    explained: np.ndarray  # the sum of squares of all terms together
    rank: np.ndarray  # its degrees of freedom
    residual: np.ndarray  # the sum of squares that is left
    df: np.ndarray  # its degrees of freedom

    @staticmethod
    def joined(fits: Sequence[Fit]) -> Fit:
        return Fit(*(np.concatenate([getattr(fit, f.name) for fit in fits]) for f in fields(Fit)))

    def take(self, genes: np.ndarray) -> Fit:
        return Fit(*(getattr(self, field.name)[genes] for field in fields(Fit)))

    def effect(self, term: int) -> np.ndarray:
        """NaN where it cannot be told from those of other columns."""
        return np.where(np.isnan(self.variances[:, term]), np.nan, self.effects[:, term])

    @property
    def span(self) -> np.ndarray:
        """For a factor's terms, its highest level less its lowest."""
        known = np.where(np.isnan(self.variances), np.nan, self.effects)
        return known.max(axis=1, initial=0) - known.min(axis=1, initial=0)

    @property
    def share(self) -> np.ndarray:
        """Partial R²."""
        return ratio(self.explained, self.explained + self.residual)

    @property
    def correlation(self) -> np.ndarray:
        """The partial correlation with a single term."""
        return np.sign(self.effects[:, 0]) * np.sqrt(self.share)


class _Genes:
    """Genes as columns, with 0 for a missing value."""

    def __init__(self, values: np.ndarray, present: np.ndarray) -> None:
        self.present = np.ascontiguousarray(present.T, float)  # complete genes share one column
        self.values = np.array(values.T, float, order="C")
        if not present.all():
            self.values[~present.T] = 0
        # Measuring from one of its own values keeps the sums small, and a constant gene exactly 0.
        own = self.values[self.present.argmax(axis=0), np.arange(len(values))]
        self.values -= own if present.all() else own * self.present
        self.squares = self.values**2


class LinearModel:
    """Fits `terms` beside `nuisance`, both samples x columns.

    `groups` numbers each sample's group from 0; -1 leaves the sample out. Each group has its own
    mean, so the terms are compared within groups. With `between`, the groups' means are fitted
    instead, and each group counts once.
    """

    def __init__(
        self, terms: np.ndarray, nuisance: np.ndarray, groups: np.ndarray, between: bool = False
    ) -> None:
        used = groups >= 0
        columns = np.column_stack([nuisance, terms])
        columns = np.where(used[:, None], columns - columns[used][:1], 0)
        columns[used] -= columns[used].mean(axis=0)
        if between:
            columns = np.column_stack([used, columns])
        lengths = np.linalg.norm(columns, axis=0)
        self._lengths = np.where(lengths > 0, lengths, 1)
        self._columns = columns / self._lengths
        self._terms = slice(columns.shape[1] - terms.shape[1], None)
        self._used, self._between = used.astype(float), between
        self._members = membership(groups)
        self._column_members = vstack([self._members * column for column in self._columns.T], "csr")
        # So many numbers are held for each gene that lacks a value.
        self._own_sums = columns.shape[1] * (columns.shape[1] + self._members.shape[0])

    def fit(self, values: np.ndarray) -> Fit:
        """`values` is genes x samples."""
        return fit_models([self], [values])[0]

    @cached_property
    def complete(self) -> Fit:
        """The variances and degrees of freedom of any gene that lacks no value."""
        return self.fit(np.zeros((1, len(self._used))))

    def _fit(self, genes: _Genes) -> Fit:
        squares = self._used @ genes.squares
        gram, products, total, df = self._sums(genes, squares)
        basis, estimable = _orthonormalize(gram)
        scores = (products[:, None] @ basis)[:, 0]
        terms, lengths = self._terms, self._lengths[self._terms]
        effects = (basis[:, terms] @ scores[:, :, None])[:, :, 0] / lengths
        variances = np.where(estimable, np.vecdot(basis, basis), np.nan)[:, terms] / lengths**2
        kept = basis.diagonal(axis1=1, axis2=2) != 0
        noise = _NOTHING_LEFT * squares
        explained = np.vecdot(scores[:, terms], scores[:, terms])
        residual = total - np.vecdot(scores, scores)
        return Fit(
            effects,
            np.broadcast_to(variances, effects.shape),
            np.where(explained > noise, explained, 0),
            np.broadcast_to(kept[:, terms].sum(axis=1), total.shape),
            np.where(residual > noise, residual, 0),
            np.broadcast_to(df - kept.sum(axis=1), total.shape),
        )

    def _sums(self, genes: _Genes, squares: np.ndarray) -> tuple[np.ndarray, ...]:
        """X'X, X'y and y'y of each gene, within or between groups, and their degrees of freedom."""
        x, counts = self._columns, self._members @ genes.present
        weights = 1 / np.maximum(counts, 1) ** (1 if self._between else 0.5)
        y_sums = (self._members @ genes.values * weights).T
        x_sums = (self._column_members @ genes.present).reshape(x.shape[1], *counts.shape)
        x_sums = np.ascontiguousarray((x_sums * weights).transpose(2, 0, 1))
        gram, products = x_sums @ x_sums.mT, np.vecdot(x_sums, y_sums[:, None])
        total, groups = np.vecdot(y_sums, y_sums), np.count_nonzero(counts, axis=0)
        if self._between:
            return gram, products, total, groups
        if genes.present.shape[1] == 1:
            whole = x.T @ (x * genes.present)
        else:
            whole = np.stack([genes.present.T @ (x * column[:, None]) for column in x.T], axis=1)
        return (
            whole - gram,
            (x.T @ genes.values).T - products,
            squares - total,
            counts.sum(axis=0) - groups,
        )


def fit_models(
    models: Sequence[LinearModel], blocks: Iterable[np.ndarray], threads: int = 1
) -> list[Fit]:
    """Fit every model in one pass over consecutive blocks of genes."""
    if not models:
        return []
    most_gappy = max(1, 4 * _TILE_VALUES // max(model._own_sums for model in models))

    def fit_tile(values: np.ndarray) -> list[Fit]:
        present = np.isfinite(values)
        complete = present.all(axis=1)
        if complete.all():
            genes = _Genes(values, np.ones((1, values.shape[1]), bool))
        elif not complete.any() and len(values) > most_gappy:
            parts = (fit_tile(values[rows]) for rows in spans(len(values), most_gappy))
            return [Fit.joined(fits) for fits in zip(*parts, strict=True)]
        elif not complete.any():
            genes = _Genes(values, present)
        else:
            order = np.argsort(np.argsort(~complete, kind="stable"))
            both = zip(fit_tile(values[complete]), fit_tile(values[~complete]), strict=True)
            return [Fit.joined(pair).take(order) for pair in both]
        return [model._fit(genes) for model in models]

    fitted = zip(*imap(fit_tile, tiles(blocks), threads), strict=True)
    return [Fit.joined(fits) for fits in fitted]


def tiles(blocks: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
    """The same rows, cut at places that do not depend on the blocks."""
    rest = None
    for block in blocks:
        size = max(_FEWEST_TILE_GENES, _TILE_VALUES // block.shape[1])
        if rest is not None:
            rest, block = (
                np.concatenate([rest, block[: size - len(rest)]]),
                block[size - len(rest) :],
            )
            if len(rest) < size:
                continue
            yield rest
        whole = len(block) - len(block) % size
        yield from (block[rows] for rows in spans(whole, size))
        rest = block[whole:] if whole < len(block) else None
    if rest is not None:
        yield rest


def membership(groups: np.ndarray) -> csr_array:
    """Groups x samples, with 1 where the sample is in the group."""
    used = np.flatnonzero(groups >= 0)
    return csr_array((np.ones(len(used)), (groups[used], used)), (groups.max() + 1, len(groups)))


def ratio(numerator: np.ndarray, denominator: np.ndarray) -> np.ndarray:
    """NaN where the denominator is not positive."""
    return numerator / np.where(denominator > 0, denominator, np.nan)


def _orthonormalize(gram: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Gram and Schmidt's process on unit columns that are known by their products X'X.

    Returns the weights that make them orthonormal, which are 0 for a column that repeats earlier
    ones; and which columns take no part in such a repetition, so that their effects are known.
    """
    basis, estimable = np.zeros(gram.shape), np.ones(gram.shape[:2], bool)
    for j in range(gram.shape[1]):
        earlier = basis[:, : j + 1, :j]
        overlap = (gram[:, None, j, : j + 1] @ earlier)[:, 0]
        weights = -np.vecdot(earlier, overlap[:, None])
        weights[:, j] = 1
        left = gram[:, j, j] - np.vecdot(overlap, overlap)
        new = left > _NOTHING_LEFT
        basis[:, : j + 1, j] = weights / np.sqrt(np.where(new, left, np.inf))[:, None]
        estimable[:, : j + 1] &= new[:, None] | (weights**2 < _NOTHING_LEFT)
    return basis, estimable
