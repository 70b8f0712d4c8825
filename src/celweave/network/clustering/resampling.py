"""Every shuffle and split of the samples that the tests of modules use."""

from dataclasses import dataclass

import numpy as np

from celweave.design import columns
from celweave.design.roles import INDEPENDENT, Dependence
from celweave.network.clustering.profiles import Profiles, centred_units, units
from celweave.network.shuffles import Shuffles
from celweave.numerics.linear_model import membership, ratio
from celweave.parallel import spans

_SEED = 0  # not the run's seed, so that the same values always give the same modules
_SHUFFLED_GENES = 2000
_CHUNK_VALUE_COUNT = 1_000_000


@dataclass(frozen=True)
class Resampling:
    samples: int
    dependence: Dependence = INDEPENDENT

    @property
    def subjects(self) -> np.ndarray:
        """Of each sample, numbered from 0. With no block, each sample is one."""
        return np.array(self.dependence.subjects or range(self.samples))

    def shuffles(self, count: int) -> np.ndarray:
        """Orders of the samples, count x samples, in which a gene is unrelated to the others."""
        return Shuffles(self.subjects).draw(count, self.rng())

    def folds(self, count: int) -> np.ndarray:
        """For each sample, which of `count` independent parts of the study it is in."""
        return (self.rng().permutation(self.subjects.max() + 1) % count)[self.subjects]

    def shuffled_genes(self, profiles: np.ndarray, count: int) -> np.ndarray:
        """`count` of these genes, each in a shuffled order."""
        genes = np.resize(self.rng().permutation(len(profiles)), count)
        return self._residuals(profiles[genes[:, None], self.shuffles(count)])

    def net(self, genes: Profiles) -> Profiles:
        """Without all that a batch or covariate could explain.

        An adjustment keeps the groups' differences. Where they overlap a batch it keeps their
        errors too, and these are alike in unrelated genes.
        """
        return Profiles(
            self._residuals(genes.damped), self._residuals(genes.trimmed), genes.present
        )

    def strata(self, rows: np.ndarray) -> list[np.ndarray]:
        """Centred unit rows: one set, or with a block the subjects' means and what is left.

        Unrelated genes are independent in each part, however much each differs between subjects.
        """
        if not self.dependence.subjects:
            return [centred_units(rows)]
        members = membership(self.subjects).T
        means = ratio(np.nan_to_num(rows) @ members, np.isfinite(rows) @ members)
        return [centred_units(means), centred_units(rows - means[:, self.subjects])]

    def freedom(self, profiles: np.ndarray) -> float:
        """The degrees of freedom of a correlation: one less than the independent samples."""
        return _freedom(self.shuffled_genes(profiles, _SHUFFLED_GENES))

    def freedoms(self, profiles: np.ndarray) -> np.ndarray:
        """Likewise, in each of the `strata`."""
        parts = self.strata(self.shuffled_genes(profiles, _SHUFFLED_GENES))
        return np.array([_freedom(part) for part in parts])

    def _residuals(self, rows: np.ndarray) -> np.ndarray:
        if not self.dependence.removed:
            return rows
        basis = columns.basis(columns.filled(self.dependence.removed, self.samples))
        residuals = np.empty_like(rows)
        for chunk in spans(len(rows), 1 + _CHUNK_VALUE_COUNT // self.samples):  # in float64
            residuals[chunk] = units(rows[chunk] - rows[chunk] @ basis @ basis.T)
        return residuals

    def rng(self) -> np.random.Generator:
        return np.random.default_rng(_SEED)


def _freedom(shuffled: np.ndarray) -> float:
    first, second = np.split(shuffled, 2)
    variance = np.mean((first @ second.T) ** 2, dtype=float)
    return float(1 / max(variance, 1 / max(shuffled.shape[1] - 1, 1)))
