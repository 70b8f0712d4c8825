"""Polynomials fitted by weighted least squares around chosen points: the core of loess."""

import numpy as np

from celweave.numerics.jit import kernel

_SINGULAR = 1e-13
_IN_ANY_ORDER = {"reassoc", "contract", "nnan", "nsz"}  # so that the sums can use vector lanes


def radii(x: np.ndarray, at: np.ndarray, span: float) -> np.ndarray:
    """The distance from each of `at` to the farthest of its neighbours among the ascending x."""
    count = min(len(x), max(int(span * len(x) + 1e-5), 4))
    # Neighbours are a run of x, which moves on while its next point is nearer than its first.
    first = np.searchsorted(x[: len(x) - count] + x[count:], 2 * at)
    reach = np.maximum(at - x[first], x[first + count - 1] - at) * max(1, span) ** 0.5
    return np.maximum(reach, 1e-100)  # where all the neighbours tie, they all count


def local_fits(
    x: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    at: np.ndarray,
    radius: np.ndarray,
    degree: int,
) -> tuple[np.ndarray, np.ndarray]:
    """Each point's coefficients, for distances in radii, and whether any of x has weight there."""
    sums = np.empty((len(at), 8))
    _weighted_sums(x, y, weights, at, radius, _reach(x, at, radius), sums)
    products = sums[:, 5 : 6 + degree, None]
    return (invert_moments(sums[:, :5], degree) @ products)[:, :, 0], sums[:, 0] > 0


def local_quadratics(
    x: np.ndarray, y: np.ndarray, weights: np.ndarray, at: np.ndarray, radius: np.ndarray
) -> np.ndarray:
    """The fitted value at each point, for many responses y[x, responses] at once."""
    reach, sums = _reach(x, at, radius), np.empty((len(at), 8))
    _weighted_sums(x, x, weights, at, radius, reach, sums)
    intercepts = invert_moments(sums[:, :5], degree=2)[:, 0].copy()
    near = slice(reach.min(), reach.max())
    hat = np.empty((len(at), near.stop - near.start))
    _fill_hat(x[near], weights[near], at, radius, intercepts, hat)
    return hat @ y[near]


def _reach(x: np.ndarray, at: np.ndarray, radius: np.ndarray) -> np.ndarray:
    """For each point, the start and stop of its neighbours in the ascending x."""
    return np.array([x.searchsorted(at - radius), x.searchsorted(at + radius, "right")])


@kernel(fastmath=_IN_ANY_ORDER)
def _tricube(distance: float) -> float:
    size = min(abs(distance), 1.0)
    rest = 1 - size * size * size
    return rest * rest * rest


@kernel(fastmath=_IN_ANY_ORDER)
def _weighted_sums(
    x: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    at: np.ndarray,
    radius: np.ndarray,
    reach: np.ndarray,
    sums: np.ndarray,
) -> None:
    """For each point, weighted sums of the distance's powers 0 to 4, and of y times 0 to 2."""
    for point in range(len(at)):
        near = slice(reach[0, point], reach[1, point])
        xs, ys, ws, centre, scale = x[near], y[near], weights[near], at[point], 1 / radius[point]
        m0 = m1 = m2 = m3 = m4 = y0 = y1 = y2 = 0.0
        for i in range(len(xs)):
            d = (xs[i] - centre) * scale
            w0 = ws[i] * _tricube(d)
            w1, w2 = w0 * d, w0 * d * d
            m0, m1, m2, m3, m4 = m0 + w0, m1 + w1, m2 + w2, m3 + w2 * d, m4 + w2 * d * d
            y0, y1, y2 = y0 + w0 * ys[i], y1 + w1 * ys[i], y2 + w2 * ys[i]
        for column, total in enumerate((m0, m1, m2, m3, m4, y0, y1, y2)):
            sums[point, column] = total


@kernel(fastmath=_IN_ANY_ORDER)
def _fill_hat(
    x: np.ndarray,
    weights: np.ndarray,
    at: np.ndarray,
    radius: np.ndarray,
    intercepts: np.ndarray,
    hat: np.ndarray,
) -> None:
    """What each of x contributes to the fit at each point."""
    for point in range(len(at)):
        centre, scale = at[point], 1 / radius[point]
        constant, linear, square = intercepts[point, 0], intercepts[point, 1], intercepts[point, 2]
        for i in range(len(x)):
            d = (x[i] - centre) * scale
            hat[point, i] = weights[i] * _tricube(d) * (constant + d * (linear + d * square))


def invert_moments(moments: np.ndarray, degree: int) -> np.ndarray:
    """Invert the normal equations, with a lower degree where too few distinct x have weight."""
    terms = np.arange(degree + 1)
    total = np.maximum(moments[:, :1, None], 1e-300)
    matrices = moments[:, terms[:, None] + terms] / total
    sound = np.linalg.det(matrices) > _SINGULAR * matrices[:, terms, terms].prod(axis=1)
    if sound.all():
        return np.linalg.inv(matrices) / total
    inverses = np.zeros_like(matrices)
    inverses[sound] = np.linalg.inv(matrices[sound]) / total[sound]
    if degree:
        inverses[~sound, :-1, :-1] = invert_moments(moments[~sound], degree - 1)
    return inverses
