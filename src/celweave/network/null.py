"""P-values for a correlation measure, for each number of samples that two genes share."""

from enum import Enum
from functools import partial
from math import floor

import numpy as np

from celweave.correlation.biweight.estimators import Estimator
from celweave.correlation.biweight.paired import paired_scores
from celweave.design.roles import INDEPENDENT, Dependence
from celweave.network.genes import standardize
from celweave.network.null_tail import null_tail
from celweave.network.resources import (
    MIN_POOL_GENE_COUNT,
    POOL_VALUE_COUNT,
    limit_calibration_threads,
)
from celweave.network.shuffles import Shuffles
from celweave.parallel import imap

_CHAINS = 1024
_EXACT_UP_TO = 16  # the null changes in jumps at small sizes, so each is calibrated
_SIZE_STEP = 0.75
_DEEPEST = 1e-100


class Effort(Enum):
    """The most chains, in multiples of the least, and their steps at each level."""

    QUICK = 1, 12
    USUAL = 4, 16
    THOROUGH = 8, 64


def null_p_values(
    values: np.ndarray,
    sizes: np.ndarray,
    measure: Estimator,
    depth: float,
    seed: int,
    threads: int = 1,
    effort: Effort = Effort.USUAL,
    dependence: Dependence = INDEPENDENT,
) -> np.ndarray:
    """P-values, sizes x strength bins, none below `depth`. `sizes` are ascending sample counts.

    Between calibrated sizes, log p is interpolated: it is nearly proportional to the size.
    """
    anchors = [int(sizes[-1])]
    while len(smaller := sizes[sizes < anchors[-1]]):
        reach = smaller[smaller >= max(_SIZE_STEP * anchors[-1], _EXACT_UP_TO)]
        anchors.append(int(reach[0] if len(reach) else smaller[-1]))
    anchors.reverse()
    most_chains, steps = effort.value
    discount = _discount(measure, dependence.share)

    def calibrate(size: int) -> np.ndarray:
        rng = np.random.default_rng([seed, size])
        scores = _scores(values, size, measure, rng)
        if dependence.subjects:
            scores, subjects = _subjects_alike(scores, np.array(dependence.subjects), size, rng)
        else:
            scores, subjects = _some_samples(scores, size, rng), np.arange(size)
        shuffles = Shuffles(subjects)
        return null_tail(
            _pool(scores, shuffles, measure),
            shuffles,
            partial(paired_scores, measure),
            max(depth ** (1 / discount), _DEEPEST),
            _tail_exponent(measure, len(subjects)),
            # Few samples leave the chains few moves, so more chains are needed.
            _CHAINS * min(max(100 // len(shuffles.sizes), 1), most_chains),
            steps,
            rng,
        )

    threads = limit_calibration_threads(len(values), values.shape[1], threads)
    logs = np.log(list(imap(calibrate, anchors, threads, "Calibrating the null")))
    weights = np.array([np.interp(sizes, anchors, unit) for unit in np.eye(len(anchors))])
    return np.maximum(np.exp(discount * (weights.T @ logs)), depth)


def _discount(measure: Estimator, share: float) -> float:
    """log p is nearly proportional to the samples, of whose worth an adjustment leaves a `share`.

    The biweight escapes part of the loss with the samples that it sets aside. Its exponent is the
    one that fits adjusted noise (benchmarks/design_errors.py).
    """
    return share ** (2 / 3 if measure.name == "biweight" else 1)


def _tail_exponent(measure: Estimator, samples: int) -> float:
    """P(|r| > t) ~ (1 - t²) ** this: all samples but those set aside must lie near a line."""
    ignored = floor(measure.breakdown * samples + 1e-9) if measure.name == "biweight" else 0
    return (samples - ignored - 2) / 2


def _scores(
    values: np.ndarray, size: int, measure: Estimator, rng: np.random.Generator
) -> np.ndarray:
    """Of genes that have at least `size` values."""
    genes = np.flatnonzero(np.isfinite(values).sum(axis=1) >= size)
    drawn = rng.permutation(genes)[: max(MIN_POOL_GENE_COUNT, POOL_VALUE_COUNT // values.shape[1])]
    scores, usable = measure.prepare(values[drawn])
    return scores[usable]


def _some_samples(scores: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
    if size == scores.shape[1]:
        return scores
    order = np.argsort(rng.random(scores.shape) + np.isnan(scores), axis=1)
    return np.take_along_axis(scores, order[:, :size], axis=1)


def _subjects_alike(
    scores: np.ndarray, subjects: np.ndarray, size: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """At most `size` scores of each gene, in subjects whose sizes every gene can fill.

    Also returns the subject of each column. Whole subjects are left out, which is the safe side.
    """
    study = Shuffles(subjects)
    counts = study.sums(np.isfinite(scores).astype(int))
    fullest = np.lexsort((rng.random(counts.shape), -counts))
    counts = np.take_along_axis(counts, fullest, axis=1)
    sizes, lot = counts.min(axis=0), rng.permutation(counts.shape[1])
    sizes[lot] = np.diff(np.minimum(np.cumsum(sizes[lot]), size), prepend=0)
    subject = np.repeat(np.arange(len(sizes)), sizes)
    place = np.arange(len(subject)) - np.searchsorted(subject, subject)
    ranks = np.argsort(fullest, axis=1)[:, study.subjects]
    grouped = np.lexsort((rng.random(scores.shape), ranks, np.isnan(scores)))
    starts = np.cumsum(counts, axis=1) - counts
    chosen = np.take_along_axis(grouped, starts[:, subject] + place, axis=1)
    return np.take_along_axis(scores, chosen, axis=1), subject


def _pool(scores: np.ndarray, shuffles: Shuffles, measure: Estimator) -> np.ndarray:
    """Each gene's scores, sorted; genes in order of how far single subjects stand out."""
    z = shuffles.sums(standardize(scores))
    squares = z * z
    # The sign of a gene does not change |r|, so let every long tail point upward.
    scores *= np.where(np.vecdot(squares, z) < 0, -1, 1)[:, None]
    scores = shuffles.sort(scores[np.argsort(np.vecdot(squares, squares), kind="stable")])
    return measure.prepare(scores)[0] if measure.name == "spearman" else scores
