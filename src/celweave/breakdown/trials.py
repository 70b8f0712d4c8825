"""Simulated gene pairs with outliers, and the estimators that the breakdown study tries on them."""

from dataclasses import dataclass

import numpy as np

from celweave.correlation.biweight.paired import paired

WILD_RANGE = 50.0  # Owen's outliers are uniform on this square, in standard deviations
CLUSTER_CENTRE, CLUSTER_SD = (3.0, -3.0), 0.5  # across a positive trend, as a bad batch might lie


@dataclass(frozen=True)
class Candidate:
    measure: str
    breakdown: float | None = None

    @property
    def name(self) -> str:
        return self.measure if self.breakdown is None else f"{self.measure}_{self.breakdown:g}"

    def __call__(self, points: np.ndarray) -> np.ndarray:
        """The correlation of each repetition in `points[2 x repetitions x n]`."""
        if self.breakdown is None:
            return paired(points[0], points[1], self.measure)
        return paired(points[0], points[1], self.measure, self.breakdown)


PEARSON = Candidate("pearson")


def biweights(*breakdowns: float) -> list[Candidate]:
    return [Candidate("biweight", breakdown) for breakdown in sorted(set(breakdowns))]


def normal_pairs(rng: np.random.Generator, repetitions: int, n: int, rho: float) -> np.ndarray:
    points = rng.standard_normal((2, repetitions, n))
    points[1] = rho * points[0] + np.sqrt(1 - rho**2) * points[1]
    return points


def scattered_outliers(rng: np.random.Generator, repetitions: int, count: int) -> np.ndarray:
    return rng.uniform(-WILD_RANGE, WILD_RANGE, (2, repetitions, count))


def clustered_outliers(rng: np.random.Generator, repetitions: int, count: int) -> np.ndarray:
    centre = np.reshape(CLUSTER_CENTRE, (2, 1, 1))
    return rng.normal(centre, CLUSTER_SD, (2, repetitions, count))


def contaminated(points: np.ndarray, outliers: np.ndarray) -> np.ndarray:
    """Replace the first samples, which are as random a choice as any."""
    return np.concatenate([outliers, points[:, :, outliers.shape[2] :]], axis=2)


def relative_precision(estimates: np.ndarray, pearson: np.ndarray) -> tuple[float, float]:
    """Var(Pearson) / Var(estimates), and its standard error by the delta method."""
    ours, theirs = ((r - r.mean()) ** 2 for r in (estimates, pearson))
    ratio = theirs.mean() / ours.mean()
    influence = theirs / theirs.mean() - ours / ours.mean()
    return ratio, ratio * influence.std(ddof=1) / np.sqrt(len(influence))
