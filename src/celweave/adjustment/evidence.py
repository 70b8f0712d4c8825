"""What the adjustment changed, as the most variable genes show it."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from celweave.adjustment.tables import AdjustmentSummary, AdjustmentTables
from celweave.design import columns
from celweave.design.roles import Adjustment, Variable
from celweave.numerics.linear_model import LinearModel, ratio
from celweave.qc.similarity import principal_components

_COMPONENTS = ["PC1", "PC2"]


def variances(values: np.ndarray) -> np.ndarray:
    return (_centred(values) ** 2).mean(axis=1)


def add_evidence(
    result: AdjustmentTables,
    before: np.ndarray,
    after: np.ndarray,
    samples: Sequence[str],
    adjustment: Adjustment,
) -> None:
    """`before` and `after` hold the same genes."""
    states = {"before": before, "after": after}
    scores, shares = [], []
    for state, values in states.items():
        found = principal_components(_centred(values).T)
        first = pd.DataFrame(dict(zip(_COMPONENTS, found.scores.T, strict=False)))
        first = first.reindex(range(len(samples)), columns=_COMPONENTS, fill_value=0.0)
        scores.append(pd.DataFrame({"sample": samples, "values": state}).join(first))
        shares.append([*found.shares.tolist(), 0.0, 0.0][: len(_COMPONENTS)])
    result.pca = pd.concat(scores, ignore_index=True)
    result.summary = AdjustmentSummary(adjustment, *shares)
    removed, protected = adjustment.removed, adjustment.protected
    roles = [("removed", removed, protected), ("protected", protected, removed)]
    result.explained = pd.DataFrame(
        {"column": variable.name, "role": role}
        | {state: _explained(values, variable, others) for state, values in states.items()}
        for role, variables, others in roles
        for variable in variables
    )


def _centred(values: np.ndarray) -> np.ndarray:
    """A missing value takes its gene's mean."""
    means = ratio(np.nansum(values, axis=1), np.isfinite(values).sum(axis=1))
    return np.nan_to_num(values - means[:, None])


def _explained(values: np.ndarray, variable: Variable, others: list[Variable]) -> float:
    """The share of these genes' variance that the variable accounts for, beyond the `others`."""
    samples = values.shape[1]
    terms, nuisance = columns.filled([variable], samples), columns.filled(others, samples)
    fit = LinearModel(terms, nuisance, np.zeros(samples, int)).fit(values)
    return float(ratio(fit.explained.sum(), (_centred(values) ** 2).sum()))
