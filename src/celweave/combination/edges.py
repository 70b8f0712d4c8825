"""The edges of the consensus: each study tests a pair by itself, and the tests are combined."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from celweave.combination.choices import SUPPORT
from celweave.combination.fdr import q_among
from celweave.combination.study import Study
from celweave.correlation.biweight.estimators import Estimator
from celweave.correlation.biweight.paired import paired_scores
from celweave.network.clustering.mutual_ranks import nearest
from celweave.network.genes import MIN_SHARED_SAMPLES
from celweave.network.null import Effort, null_p_values
from celweave.network.null_tail import strength_bin
from celweave.network.significance import Strata
from celweave.parallel import imap, spans
from celweave.settings.network import EdgeSettings

_CANDIDATES = 2  # for each edge that a gene may keep
_DEPTH = 1e-12  # no study's own p-value is smaller
_BLOCK_VALUES = 200_000


@dataclass(frozen=True)
class Null:
    """A study's p-values for each strength of correlation."""

    sizes: np.ndarray  # ascending numbers of samples that two genes share
    p: np.ndarray  # sizes x strength bins


def study_null(study: Study, measure: Estimator, seed: int, threads: int = 1) -> Null:
    sizes, dependence = Strata(study.values).sizes[1:], study.design.dependence
    p = null_p_values(study.values, sizes, measure, _DEPTH, seed, threads, Effort.QUICK, dependence)
    return Null(sizes, p.astype(np.float32))


def candidate_pairs(factors: np.ndarray, per_gene: int, threads: int) -> np.ndarray:
    """Each gene with those that it seems to follow or oppose most; 2 x pairs, the lower first."""
    genes = np.arange(len(factors))
    count = min(_CANDIDATES * per_gene, len(genes) - 1)
    partners = nearest(np.vstack([factors, -factors]), count, genes, threads) % len(genes)
    low, high = np.minimum(genes[:, None], partners), np.maximum(genes[:, None], partners)
    return np.array(np.divmod(np.unique((low * len(genes) + high)[low < high]), len(genes)))


def consensus_edges(
    studies: Iterable[tuple[Study, Null]],
    genes: list[str],
    pairs: np.ndarray,
    settings: EdgeSettings,
    threads: int = 1,
) -> tuple[pd.DataFrame, np.ndarray]:
    """The kept edges, strongest first, with positions for ends; and each gene's significant pairs.

    Correlations are averaged on Fisher's scale, and p-values by Stouffer's method, with each study
    weighted by the samples that it has for the pair.
    """
    measures: list[str] = list(dict.fromkeys(["biweight", "pearson", settings.correlation]))
    fisher, score = np.zeros((len(measures), pairs.shape[1])), np.zeros(pairs.shape[1])
    samples, tested = np.zeros((2, pairs.shape[1]), int)
    votes, subjects = {}, Counter[str]()
    for study, null in studies:
        *r, shared = _correlate(study.aligned(genes), pairs, measures, settings.breakdown, threads)
        own = r[measures.index(settings.correlation)]
        shared = np.where(np.isfinite(own) & (shared >= MIN_SHARED_SAMPLES), shared, 0).astype(int)
        stratum = np.maximum(np.searchsorted(null.sizes, shared, "right") - 1, 0)
        p = np.where(shared > 0, null.p[stratum, strength_bin(own)], 1).astype(float)
        sign = np.sign(np.nan_to_num(own))
        fisher += shared * np.arctanh(np.nan_to_num(r).clip(-0.9999, 0.9999))
        score -= np.sqrt(shared) * sign * ndtri(p / 2)
        samples += shared
        tested += shared > 0
        subjects.update(set(study.subjects))
        votes[study.name] = np.packbits([(p <= SUPPORT) & (sign == s) for s in (-1, 1)], axis=1)

    table = pd.DataFrame(dict(zip(measures, np.tanh(fisher / samples.clip(1)), strict=True)))
    # Conditions that share their subjects may, at worst, only repeat each other.
    repeats = subjects.total() / len(subjects)
    p = 2 * ndtr(-np.abs(score) / np.sqrt(repeats * samples.clip(1)))
    q = q_among(p, len(genes) * (len(genes) - 1) // 2)
    table = table.assign(q=q, p=p, samples=samples, studies=tested)
    table.insert(0, "source", pairs[0])
    table.insert(1, "target", pairs[1])
    table = table[(table["q"] <= settings.fdr) & (table["studies"] >= 2)]
    degree = np.bincount(table[["source", "target"]].to_numpy().ravel(), minlength=len(genes))
    table = _strongest(table, settings)
    return _with_support(table, votes, settings.correlation), degree


def _correlate(
    values: np.ndarray, pairs: np.ndarray, measures: list[str], breakdown: float, threads: int
) -> np.ndarray:
    """A row for each measure, and one for the samples that each pair shares."""
    methods = [Estimator(name, breakdown) for name in measures]
    scores, present = [method.prepare(values)[0] for method in methods], np.isfinite(values)

    def block(part: slice) -> np.ndarray:
        i, j = pairs[:, part]
        r = [paired_scores(m, own[i], own[j]) for m, own in zip(methods, scores, strict=True)]
        return np.array([*r, (present[i] & present[j]).sum(axis=1)])

    parts = spans(pairs.shape[1], 1 + _BLOCK_VALUES // values.shape[1])
    return np.hstack(list(imap(block, parts, threads)))


def _strongest(table: pd.DataFrame, settings: EdgeSettings) -> pd.DataFrame:
    """An edge is kept if it is among the strongest of either of its genes."""
    table = table.sort_values(settings.correlation, key=abs, ascending=False, kind="stable")
    ends = pd.Series(table[["source", "target"]].to_numpy().ravel())
    ranks = ends.groupby(ends).cumcount().to_numpy().reshape(-1, 2)
    return table[ranks.min(axis=1) < settings.edges_per_gene]


def _with_support(table: pd.DataFrame, votes: dict[str, np.ndarray], measure: str) -> pd.DataFrame:
    """A study supports an edge if it is significant there alone, and with the same sign."""
    cells = 1 * (table[measure].to_numpy() > 0), table.index.to_numpy()
    agrees = np.array([np.unpackbits(bits, axis=1)[cells] for bits in votes.values()], bool).T
    names = np.array(list(votes), object)
    supporters = ["; ".join(names[row]) for row in agrees]
    return table.assign(support=agrees.sum(axis=1), supported_by=supporters).reset_index(drop=True)
