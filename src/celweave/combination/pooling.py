"""The studies' evidence, gathered one study at a time into a summary of fixed size.

Each gene is standardized within each study, so no level or scale passes from one to another. The
product of two genes' rows is then the mean of the studies' correlations, weighted by their sizes.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from math import ceil

import numpy as np
import pandas as pd

from celweave.combination.choices import POOLED_SAMPLES
from celweave.combination.study import Study, removed_within, subject_numbers
from celweave.design.roles import Dependence, Variable
from celweave.network.clustering.placement import place_profiles
from celweave.network.clustering.profiles import deviations, profiles, units
from celweave.network.genes import CHOSEN, LESS_VARIABLE, NOT_EXPRESSED
from celweave.numerics.standardize import by_median
from celweave.study.members import CONSENSUS

IN_FEW_STUDIES = "in_few_studies"
_FACTORS = 300


@dataclass(frozen=True)
class Evidence:
    factors: np.ndarray  # genes x factors; a product of rows is about the mean correlation
    positions: np.ndarray  # likewise for the mean likeness of their places in each study
    pooled: Study  # some samples of each study, in robust standard deviations within it
    dependence: Dependence  # of the pooled samples


def needed_studies(studies: int, share: float) -> int:
    """How many must measure a gene of the consensus."""
    return max(2, ceil(share * studies - 1e-9))


def consensus_genes(studies: Iterable[Study], share: float, most: int | None) -> pd.DataFrame:
    """Every gene's status. The `most` that vary most, by their mean rank of spread, are chosen."""
    totals, symbols, count = pd.DataFrame(), dict[str, str](), 0
    for study in studies:
        spread = pd.Series(by_median(study.values).scale, study.genes)
        own = pd.DataFrame({"spread_rank": spread.rank(pct=True), "expressed": 1 * study.expressed})
        own = own.assign(studies=1, samples=np.isfinite(study.values).sum(axis=1))
        totals = own.add(totals, fill_value=0) if count else own
        symbols = {g: s for g, s in zip(study.genes, study.symbols, strict=True) if s} | symbols
        count += 1
    table = totals.sort_index().astype({"studies": int, "samples": int})
    table["spread_rank"] /= table["studies"]
    reasons = [table["studies"] < needed_studies(count, share), table["expressed"] == 0]
    table["status"] = np.select(reasons, [IN_FEW_STUDIES, NOT_EXPRESSED], LESS_VARIABLE)
    usable = table.loc[table["status"] == LESS_VARIABLE, "spread_rank"]
    table.loc[usable.sort_values(ascending=False, kind="stable").index[:most], "status"] = CHOSEN
    table = table.assign(gene=table.index, symbol=[symbols.get(gene, "") for gene in table.index])
    columns = ["gene", "symbol", "spread_rank", "samples", "status", "studies"]
    return table[columns].reset_index(drop=True)


def gather(
    studies: Iterable[Study], genes: pd.DataFrame, all_samples: int, are_conditions: bool = False
) -> Evidence:
    """`genes` has the `gene` and `symbol` of the consensus. No two studies share a sample.

    The conditions of one study share its batches and covariates, and separate studies do not.
    """
    names = genes["gene"].tolist()
    factors, positions, weights = _Sketch(len(names)), _Sketch(len(names)), np.zeros(len(names))
    columns, samples, subjects, share = [], [], [], 0.0
    removed, places, start = dict[str, Variable](), list[int](), 0
    for study in studies:
        z, size = deviations(study.aligned(names)), len(study.samples)
        own = profiles(z).damped
        factors.add(own, size)
        positions.add(place_profiles(own), size)
        weights += size * np.isfinite(z).any(axis=1)
        share += study.design.dependence.share * size / all_samples
        chosen = np.sort(np.random.default_rng(0).permutation(size)[: _quota(size, all_samples)])
        columns.append(z[:, chosen])
        samples += [study.samples[i] for i in chosen]
        subjects += [study.subjects[i] for i in chosen]
        places += (start + chosen).tolist()
        for variable in study.design.adjustment.removed:
            name = variable.name if are_conditions else f"{study.name}/{variable.name}"
            whole = removed.setdefault(name, Variable(name, [None] * all_samples, variable.levels))
            whole.values[start : start + size] = variable.values
        start += size
    dependence = Dependence(
        subject_numbers(subjects), share, removed_within([*removed.values()], places)
    )
    none, values = np.zeros(len(names), np.int64), np.hstack(columns)
    symbols = genes["symbol"].tolist()
    pooled = Study(CONSENSUS, names, symbols, samples, subjects, values, none == 0, none, none)
    lengths = np.sqrt(weights.clip(1), dtype=np.float32)[:, None]
    return Evidence(factors.reduced() / lengths, units(positions.reduced()), pooled, dependence)


def _quota(size: int, all_samples: int) -> int:
    return ceil(size * min(1, POOLED_SAMPLES / all_samples))


class _Sketch:
    """Matrices of the same genes side by side, of which only the leading directions are kept."""

    def __init__(self, genes: int) -> None:
        self._columns = np.empty((genes, 0), np.float32)

    def add(self, columns: np.ndarray, weight: int) -> None:
        self._columns = np.hstack([self._columns, columns * np.float32(np.sqrt(weight))])
        if self._columns.shape[1] > 2 * _FACTORS:
            self._columns = self.reduced()

    def reduced(self) -> np.ndarray:
        directions = np.linalg.eigh((self._columns.T @ self._columns).astype(float)).eigenvectors
        return self._columns @ directions[:, -_FACTORS:].astype(np.float32)
