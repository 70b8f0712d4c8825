"""Owen's open questions: the practical breakdown and the efficiency, by sample size."""

from bisect import bisect_left
from collections.abc import Callable
from itertools import product

import numpy as np
import pandas as pd

from celweave.breakdown import trials
from celweave.breakdown.trials import PEARSON, Candidate, biweights, contaminated, normal_pairs
from celweave.correlation.biweight.tuning import tuning_constant
from celweave.parallel import imap

SIZES = (10, 20, 50, 100, 200, 500)
BREAKDOWNS = (0.1, 0.2, 0.4)
OWN_BREAKDOWNS = (0.1, 0.2, 0.3, 0.4, 0.5)  # the choice that advice is drawn from
RHO = 0.8
TOLERATED_SHIFT = 0.1  # of the mean estimate; an estimator that moves further has broken down
_OUTLIERS = {"scattered": trials.scattered_outliers, "clustered": trials.clustered_outliers}


def simulate_limits(
    repetitions: int,
    seed: int,
    own_size: int | None = None,
    own_breakdown: float = 0.2,
    threads: int = 1,
) -> pd.DataFrame:
    """One row for each size and estimator. A study's own size gets a wider choice of them."""
    settings = list(product([n for n in SIZES if n != own_size], biweights(*BREAKDOWNS)))
    if own_size:
        estimators = [*biweights(*OWN_BREAKDOWNS, own_breakdown), PEARSON, Candidate("spearman")]
        settings += [(own_size, estimator) for estimator in estimators]

    def simulate(setting: tuple[int, Candidate]) -> dict[str, object]:
        n, estimator = setting
        breakdown = estimator.breakdown
        row: dict[str, object] = {"n": n, "estimator": estimator.name, "breakdown": breakdown}
        row["precision"], row["precision_se"] = precision(estimator, n, repetitions, seed)
        row["precision_limit"] = None if breakdown is None else precision_limit(breakdown)
        for kind, outliers in _OUTLIERS.items():
            count = outliers_withstood(estimator, outliers, n, repetitions, seed)
            row |= {f"{kind}_outliers": count, f"{kind}_share": count / n}
        return row

    rows = imap(simulate, sorted(settings, key=lambda setting: setting[0]), threads, "Breakdown")
    return pd.DataFrame(rows)


def precision(estimator: Candidate, n: int, repetitions: int, seed: int) -> tuple[float, float]:
    """Var(Pearson) / Var(estimator) on clean data, with its standard error."""
    count = _scaled(8 * repetitions, n, full_up_to=80)
    points = normal_pairs(np.random.default_rng([seed, 1, n]), count, n, RHO)
    return trials.relative_precision(estimator(points), PEARSON(points))


def precision_limit(breakdown: float) -> float:
    """What `precision` tends to as n grows: the efficiency of an S-estimator's shape.

    For two variables it is E[psi' d^2 + 3 psi d]^2 / (8 E[psi^2 d^2]). Integrating by parts over
    the density of the distance d turns the first mean into E[psi d^3].
    """
    c = tuning_constant(breakdown)
    d = np.linspace(0, min(c, 12), 4001)
    psi, density = d * (1 - (d / c) ** 2) ** 2, d * np.exp(-(d**2) / 2)
    slope, spread = (np.trapezoid(f * density, d) for f in (psi * d**3, psi**2 * d**2))
    return float(slope**2 / (8 * spread))


def outliers_withstood(
    estimator: Candidate,
    draw_outliers: Callable[[np.random.Generator, int, int], np.ndarray],
    n: int,
    repetitions: int,
    seed: int,
) -> int:
    """The most outliers that move the mean estimate by no more than the tolerated shift.

    Every count is tried on the same draws, so the shift grows steadily and bisection finds it.
    """
    count = _scaled(2 * repetitions, n, full_up_to=25)
    rng = np.random.default_rng([seed, 2, n])
    points = normal_pairs(rng, count, n, RHO)
    outliers = draw_outliers(rng, count, n // 2)
    clean = estimator(points).mean()

    def breaks(m: int) -> bool:
        mean = estimator(contaminated(points, outliers[:, :, :m])).mean()
        return np.isnan(mean - clean) or abs(mean - clean) > TOLERATED_SHIFT

    step = max(1, n // 200)  # half a percent is fine enough, except to tell none from a few
    counts = [*range(step), *range(step, n // 2 + 1, step)]
    return counts[bisect_left(counts, True, lo=1, key=breaks) - 1]


def _scaled(repetitions: int, n: int, full_up_to: int) -> int:
    """Fewer repetitions for a large n, so that each size costs about the same."""
    return max(100, repetitions * full_up_to // max(n, full_up_to))
