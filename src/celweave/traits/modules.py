"""Eigengenes against traits, in a way that one wild sample cannot sway."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import ceil

import numpy as np
import pandas as pd

from celweave.design import columns
from celweave.design.models import Models, Stratum, can_test
from celweave.design.roles import Nuisance, Variable
from celweave.numerics.fdr import q_values
from celweave.numerics.linear_model import Fit, LinearModel, fit_models, ratio
from celweave.numerics.standardize import by_median
from celweave.traits.moderation import f_test, ordinary
from celweave.traits.scores import Members

COLUMNS = [
    *("module", "trait", "level", "samples", "correlation", "pearson", "p", "q"),
    *("effect", "explained", "compared", "hub_correlation"),
]
MIN_SAMPLES, MIN_PER_LEVEL = 5, 2
FEW = 30  # up to this many samples or subjects, Student's t on ranks overstates significance
PERMUTATIONS = 100_000
_WILD, _MOST_WILD = 3, 0.05  # robust standard deviations; the share of the samples on each side


@dataclass(frozen=True)
class _Test:
    level: str  # blank for a number, and for a factor as a whole
    terms: np.ndarray
    stratum: Stratum
    model: LinearModel


def modules_against_traits(
    eigengenes: np.ndarray,
    members: Members,
    traits: Sequence[Variable],
    nuisance: Nuisance,
    seed: int,
) -> pd.DataFrame:
    """A row for each module and test, by p-value and then by effect. Eigengenes are rows."""
    if not len(eigengenes):
        return pd.DataFrame(columns=COLUMNS)
    models, parts = Models(nuisance, eigengenes.shape[1]), []
    profiles = ratio(eigengenes, eigengenes.std(axis=1, ddof=1, keepdims=True))
    for trait in traits:
        tests = list(_tests(trait, models))
        gene_fits = fit_models([test.model for test in tests], [members.values])
        for test, genes in zip(tests, gene_fits, strict=True):
            found = _association(profiles, test, models, seed)
            hubs = _hub_correlation(members, genes, len(profiles))
            parts.append(found.assign(trait=trait.name, hub_correlation=hubs))
    if not parts:
        return pd.DataFrame(columns=COLUMNS)
    table = pd.concat(parts, ignore_index=True).dropna(subset="p")
    table["q"] = q_values(table["p"].to_numpy(), np.ones(len(table), int))
    # Equal ranks give p-values that differ by rounding alone.
    order = np.lexsort((-table["explained"], table["p"].to_numpy(np.float32)))
    return table[COLUMNS].iloc[order].reset_index(drop=True)


def _tests(trait: Variable, models: Models) -> Iterator[_Test]:
    """The trait as a whole; then, unless it has just two, each level against the others."""
    terms = columns.terms(trait)
    if np.isfinite(terms[:, 0]).sum() < MIN_SAMPLES:
        return
    if not trait.levels:
        terms /= np.nanstd(terms, ddof=1)
    if len(trait.levels) != 2:
        yield from (_Test("", terms, *tested) for tested in models.overall(terms).items())
    codes, samples = columns.codes(trait), Counter(trait.values)
    subjects = Counter(level for level, _ in set(zip(trait.values, models.groups, strict=True)))
    for code, level in enumerate(trait.levels):
        indicator = np.where(codes < 0, np.nan, codes == code)[:, None]
        stratum = models.stratum(indicator)
        size = (subjects if stratum is Stratum.BETWEEN else samples)[level]
        wanted = size >= MIN_PER_LEVEL and (code > 0 or len(trait.levels) > 2)
        if wanted and can_test(model := models.model(indicator, stratum)):
            yield _Test(level, indicator, stratum, model)


def _association(profiles: np.ndarray, test: _Test, models: Models, seed: int) -> pd.DataFrame:
    known, single = np.isfinite(test.terms[:, 0]), test.terms.shape[1] == 1
    linear = test.model.fit(profiles)
    profiles = np.where(known, profiles, np.nan)
    if test.stratum is Stratum.WITHIN:  # or the subjects' own levels would fill the range of ranks
        by_subject = pd.DataFrame(profiles.T).groupby(models.groups)
        profiles = profiles - by_subject.transform("median").to_numpy().T
    terms = _ranks(test.terms.T).T if single else test.terms
    model = models.model(terms, test.stratum)
    ranked = model.fit(np.nan_to_num(_ranks(profiles)))
    if models.plain and known.sum() <= FEW:
        p = _permutation_p(ranked.share, terms[known], seed)
    elif models.plain or model.complete.df[0] > FEW:
        p = f_test(ranked, ordinary(ranked))[1]
    else:
        # Three subjects against three have too few orders for any test of ranks.
        tamed = model.fit(np.nan_to_num(_tamed(profiles, known)))
        p = f_test(tamed, ordinary(tamed))[1]
    return pd.DataFrame(
        {
            "module": np.arange(1, len(profiles) + 1),
            "level": test.level,
            "samples": known.sum(),
            "correlation": ranked.correlation if single else np.nan,
            "pearson": linear.correlation if single else np.nan,
            "p": p,
            "effect": linear.effect(0) if single else linear.span,
            "explained": linear.share,
            "compared": test.stratum.value,
        }
    )


def _ranks(rows: np.ndarray) -> np.ndarray:
    return pd.DataFrame(rows).rank(axis=1).to_numpy()


def _tamed(profiles: np.ndarray, known: np.ndarray) -> np.ndarray:
    """The few most extreme values, if they are wild, take that of the next in line."""
    ordered, most = np.sort(profiles[:, known]), ceil(_MOST_WILD * known.sum())
    clipped = profiles.clip(ordered[:, most, None], ordered[:, -1 - most, None])
    return np.where(np.abs(by_median(profiles).scores) > _WILD, clipped, profiles)


def _permutation_p(shares: np.ndarray, terms: np.ndarray, seed: int) -> np.ndarray:
    """The chance of so great an R². Eigengenes have no ties, so one null serves all modules."""
    terms = terms[np.lexsort(terms.T)]  # so that levels of one size get the very same null
    projected = _shuffled_ranks(len(terms), seed) @ np.linalg.qr(terms - terms.mean(axis=0)).Q
    null = np.sort(np.vecdot(projected, projected))
    p = (1 + len(null) - np.searchsorted(null, shares - 1e-9)) / (1 + len(null))
    return np.where(np.isnan(shares), np.nan, p)


@lru_cache(maxsize=2)
def _shuffled_ranks(samples: int, seed: int) -> np.ndarray:
    ranks = np.arange(samples) - (samples - 1) / 2
    rows = np.tile(ranks / np.linalg.norm(ranks), (PERMUTATIONS, 1))
    return np.random.default_rng(seed).permuted(rows, axis=1)


def _hub_correlation(members: Members, genes: Fit, modules: int) -> np.ndarray:
    """Over each module's genes, |kME| against the size of the correlation with the trait."""
    pairs = pd.DataFrame({"kme": np.abs(members.kme), "tie": np.sqrt(genes.share)})
    pairs = pairs.set_axis(members.modules).dropna()
    centred = pairs - pairs.groupby(level=0).transform("mean")
    sums = (centred**2).assign(both=centred.prod(axis=1)).groupby(level=0).sum()
    sums = sums.reindex(range(1, modules + 1))
    return ratio(sums["both"].to_numpy(), np.sqrt(sums["kme"] * sums["tie"]).to_numpy())
