"""The linear model in which a trait is tested, for genes and eigengenes alike."""

from enum import StrEnum

import numpy as np

from celweave.design import columns
from celweave.design.roles import Nuisance
from celweave.numerics.linear_model import LinearModel, membership

# A comparison within subjects is free of their differences, so it wins with less of the trait.
_ENOUGH_WITHIN = 0.2


class Stratum(StrEnum):
    """What a test compares."""

    SAMPLES = "samples"
    WITHIN = "within subjects"
    BETWEEN = "between subjects"


class Models:
    """Makes the models of one study. In `terms`, samples x columns, NaN leaves a sample out."""

    def __init__(self, nuisance: Nuisance, samples: int) -> None:
        self.blocked = nuisance.block is not None
        self.plain = not nuisance.variables
        if nuisance.block:
            self.groups = columns.subjects(nuisance.block)
            others = [*filter(None, [nuisance.batch]), *nuisance.covariates]
        else:
            self.groups, others = columns.groups(nuisance.batch, samples), nuisance.covariates
        self._nuisance = columns.filled(others, samples)

    def stratum(self, terms: np.ndarray) -> Stratum:
        """Within subjects, if enough of the terms' variation lies there."""
        if not self.blocked:
            return Stratum.SAMPLES
        known = np.isfinite(terms).all(axis=1)
        centred, members = terms[known] - terms[known].mean(axis=0), membership(self.groups[known])
        between = ((members @ centred) ** 2 / np.maximum(members.sum(axis=1), 1)[:, None]).sum()
        enough = between <= (1 - _ENOUGH_WITHIN) * (centred**2).sum()
        return Stratum.WITHIN if enough else Stratum.BETWEEN

    def model(self, terms: np.ndarray, stratum: Stratum) -> LinearModel:
        groups = np.where(np.isfinite(terms).all(axis=1), self.groups, -1)
        return LinearModel(terms, self._nuisance, groups, stratum is Stratum.BETWEEN)

    def overall(self, terms: np.ndarray) -> dict[Stratum, LinearModel]:
        """The models that can test a trait as a whole.

        A factor has two if some of its levels meet within subjects and others never do.
        """
        first = self.stratum(terms)
        models = {first: self.model(terms, first)}
        if self.blocked and models[first].complete.rank[0] < terms.shape[1]:
            other = Stratum.BETWEEN if first is Stratum.WITHIN else Stratum.WITHIN
            models[other] = self.model(terms, other)
        return {stratum: model for stratum, model in models.items() if can_test(model)}


def can_test(model: LinearModel) -> bool:
    """Whether the terms differ from the nuisance, and leave some error to judge them by."""
    return bool(model.complete.rank[0] and model.complete.df[0])
