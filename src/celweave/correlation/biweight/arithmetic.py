"""The fast path's arithmetic, in float32, for the CPU's vector lanes and the GPU alike.

A pair's fit is an affine map (x, y) -> (a, b) that takes its ellipse of non-zero weight to
the unit disc. With d = min(a² + b², 1) and v = 1 - d, a sample's weight is w = v². At the
solution the weighted points have mean zero and are round, and Σv³ equals `mass`, which is
(1 - breakdown) times the number of shared samples. The moments are thus always close to
those of a circle, which is what lets float32 do, even for strong correlations.

A pair begins with `survey` and `start`. Each pass then takes every sample through `transform`,
`weigh` and `accumulate`, and ends with `reweigh`, `accelerate`, `forecast` and `advance`.

The CPU runs a sample's arithmetic in more than one loop, and each must round alike. So a sum of two
products there writes one with `np.square`, which leaves the compiler no choice of which to fuse.
"""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

Number = Any  # a float32, an array of them, or a stand-in from `tracing`
Numbers = tuple[Number, ...]

# A missing value is stored as a point so far out that it has no weight, at no cost per pass.
MISSING, LARGEST = 1e18, 1e15
RUNNING = 2.0  # the outcome of a pair that needs another pass
STATE, SUMS, REWEIGHED, ACCELERATED = 15, 7, 12, 9  # the lengths of those tuples

# There can be several optima. To reach the same one as the definition, a pair mends a poor scale
# before it moves, and takes plain steps until they are short. Lengths are squared.
_MISFIT_TO_MOVE, _RATE_FLOOR = 0.015, 0.1
_NEAR_LENGTH, _NEAR_ROUGH_LENGTH, _ANDERSON_LENGTH = 0.2, 1e-3, 3e-3
# Bounds on what the accelerations may do, in case their model of the pair is wrong.
_MOST_RATE, _MOST_CURVATURE = 0.23, 0.3
_LEAST_MIX, _MOST_MIX = -5, 1
_LEAST_GROWTH, _MOST_GROWTH = -0.75, 3
# A pair ends once its last step and misfit are this small, and so is its correlation's error.
_FINAL_LENGTH, _FINAL_MISFIT, _TOLERANCE = 1e-6, 4e-4, 4e-5
# Factors on the two signs of slow convergence that enter that error, and their cap.
_SHRINKAGE_FACTOR, _ROUGHNESS_FACTOR, _MOST_SLOWNESS = 6, 130, 40
# Past any of these limits float32 is not trusted, and the pair goes to the exact solver.
_MOST_PASSES, _MOST_CORRELATION = 80, 0.999999
_LEAST_MASS, _LEAST_SPREAD, _NO_WEIGHT = 2.001, 3e-5, 0.5
_SMALLEST_COEFFICIENT, _LARGEST_COEFFICIENTS = 1e-6, 200


class State(NamedTuple):
    """What a pair carries from pass to pass. Kernels hold it as a flat tuple of `STATE` numbers.

    A step is (p, q, shift of a, shift of b), where the new shape is [[1 + p, q], [q, 1 - p]].
    """

    map: Numbers  # ax, a0, by, bx, b0: a = ax·x + a0, and b = by·y + bx·x + b0
    mass: Number
    passes: Number = 0
    last_step: Numbers = (0, 0, 0, 0)
    last_move: Numbers = (0, 0, 0, 0)  # that step after acceleration; zero until the end is near

    @staticmethod
    def of(flat: Numbers) -> State:
        return State(flat[:5], flat[5], flat[6], flat[7:11], flat[11:])

    def flat(self) -> Numbers:
        return (*self.map, self.mass, self.passes, *self.last_step, *self.last_move)


class Reweighed(NamedTuple):
    """The step of plain reweighting, (p, q, a, b), and what else follows from a pass's sums."""

    p: Number
    q: Number
    a: Number
    b: Number
    metric: Number  # weighs a shift against a change of shape
    length: Number
    # If the points were spread evenly in all directions, it would converge at these rates.
    shape_rate: Number
    shift_rate: Number
    roughness: Number  # how far from those a few samples near the edge can take it
    misfit: Number  # of the scale
    size: Number  # the factor of d that mends the scale; NaN if float32 cannot find it
    per_spread: Number  # 1 / the weighted mean of squared distances from the new centre


def survey(totals: Numbers, x: Number, y: Number, scale: Number) -> Numbers:
    """Add one sample to the count of shared samples, and to the sums for the first scale."""
    shared, sum_v, sum_w, sum_wd = totals
    squared = np.square(x) + y * y
    d = np.fmin(scale * squared, 1)
    v = 1 - d
    w = v * v
    shared = shared + np.where(squared < LARGEST * MISSING, 1, 0)
    return shared, sum_v + v, sum_w + w, sum_wd + w * d


def start(totals: Numbers, scale: Number, kept: Number) -> Numbers:
    """The state at the medians and MADs."""
    mass = kept * totals[0]
    size = np.sqrt(scale * (1 + _scale_step(mass, *totals[1:])))
    return State((size, 0, size, 0, 0), mass).flat()


def transform(x: Number, y: Number, state: Numbers) -> Numbers:
    """One sample's a and b."""
    ax, a0, by, bx, b0 = State.of(state).map
    return ax * x + a0, by * y + (bx * x + b0)


def weigh(point: Numbers) -> Numbers:
    """Its a, b, d and v."""
    a, b = point
    d = np.fmin(np.square(a) + b * b, 1)
    return a, b, d, 1 - d


def accumulate(sums: Numbers, weighed: Numbers) -> Numbers:
    """Add it to the sums of v, w, wd, wa, wb, wa² and wab."""
    sum_v, sum_w, sum_wd, sum_a, sum_b, sum_aa, sum_ab = sums
    a, b, d, v = weighed
    w = v * v
    wa = w * a
    return (
        sum_v + v,
        sum_w + w,
        sum_wd + w * d,
        sum_a + wa,
        sum_b + w * b,
        sum_aa + wa * a,
        sum_ab + wa * b,
    )


def reweigh(state: Numbers, sums: Numbers) -> Numbers:
    """What the sums say, as a `Reweighed`."""
    mass = State.of(state).mass
    sum_v, sum_w, sum_wd, sum_a, sum_b, sum_aa, sum_ab = sums
    per_w, per_wd = 1 / sum_w, 1 / sum_wd
    mean_a, mean_b = sum_a * per_w, sum_b * per_w
    per_trace = 1 / (sum_wd - sum_a * mean_a - sum_b * mean_b)
    per_half = 2 * per_trace
    p, q = (sum_aa - sum_a * mean_a) * per_half - 1, (sum_ab - sum_a * mean_b) * per_half
    step, metric = (p, q, mean_a, mean_b), 2 * sum_w * per_wd
    shape_rate = (sum_v - sum_w - sum_wd) * per_wd
    grow = _scale_step(mass, sum_v, sum_w, sum_wd)
    scale_is_sound = (sum_wd > _LEAST_SPREAD * mass) | (sum_w < _NO_WEIGHT)
    size = (1 + grow) * sum_wd * per_trace
    return Reweighed(
        *step,
        metric=metric,
        length=_dot(metric, step, step),
        shape_rate=shape_rate,
        shift_rate=2 * (sum_v - sum_w) * per_w,
        roughness=shape_rate * shape_rate / mass,
        misfit=abs(grow) * (abs(shape_rate) + _RATE_FLOOR),
        size=np.where((mass > _LEAST_MASS) & scale_is_sound, size, np.nan),
        per_spread=sum_w * per_trace,
    )


def accelerate(state: Numbers, reweighed: Numbers) -> Numbers:
    """The step at the known rates, the move after Anderson's method, and 1 if the end is near."""
    _, _, _, last_step, last_move = State.of(state)
    plain = Reweighed(*reweighed)
    dot = partial(_dot, plain.metric)
    moves, length = plain.misfit < _MISFIT_TO_MOVE, plain.length
    near = moves & (length < _NEAR_LENGTH) & (length * plain.roughness < _NEAR_ROUGH_LENGTH)
    shape_gain, shift_gain = (
        np.where(near, 1 / (1 - np.fmin(rate, _MOST_RATE)), 1)
        for rate in (plain.shape_rate, plain.shift_rate)
    )
    step = (shape_gain * plain.p, shape_gain * plain.q, shift_gain * plain.a, shift_gain * plain.b)

    # Anderson's acceleration, from one earlier step, and only where the objective curves upward.
    change = tuple(new - old for new, old in zip(step, last_step, strict=True))
    mix = np.fmax(np.fmin(dot(change, step) / dot(change, change), _MOST_MIX), _LEAST_MIX)
    mix = np.where(near & (length < _ANDERSON_LENGTH) & (dot(last_move, change) < 0), mix, 0)
    move = tuple(
        np.where(moves, own - mix * (earlier + difference), 0)
        for own, earlier, difference in zip(step, last_move, change, strict=True)
    )
    return (*step, *move, np.where(near, 1, 0))


def forecast(state: Numbers, reweighed: Numbers, accelerated: Numbers) -> Numbers:
    """The size after the move, and the square of the error that is left."""
    last_step, plain = State.of(state).last_step, Reweighed(*reweighed)
    p, q, shift_a, shift_b = accelerated[4:8]

    # The scale after the move follows from the same sums, to second order.
    bend, shift = p * p + q * q, plain.metric * (shift_a * shift_a + shift_b * shift_b)
    off_a, off_b = plain.a - shift_a, plain.b - shift_b
    spread = 1 - plain.p * p - plain.q * q + plain.per_spread * (off_a * off_a + off_b * off_b)
    curvature = 0.5 * (plain.shape_rate * bend + plain.shift_rate * shift)
    size = plain.size * (1 + np.fmin(curvature, _MOST_CURVATURE)) / spread

    # The error is the last step, times how slowly steps shrink.
    stride = np.fmax(bend + shift, plain.length)
    shrinkage = _SHRINKAGE_FACTOR * stride / _dot(plain.metric, last_step, last_step)
    slowness = np.fmax(shrinkage, np.square(_ROUGHNESS_FACTOR * plain.roughness))
    final = (stride < _FINAL_LENGTH) & (plain.misfit < _FINAL_MISFIT)
    return size, np.where(final, stride * np.fmin(slowness, _MOST_SLOWNESS), np.inf)


def advance(state: Numbers, accelerated: Numbers, expected: Numbers) -> Numbers:
    """The next state, and after it the outcome: the correlation, `RUNNING`, or NaN to give up."""
    (ax, a0, by, bx, b0), mass, passes, _, _ = State.of(state)
    step, move, near = accelerated[:4], accelerated[4:8], accelerated[8]
    size, error = expected
    p, q, shift_a, shift_b = move
    shear, a0 = q / (1 + p), a0 - shift_a
    scale_a, scale_b = np.sqrt(size * (1 - p - q * shear)), np.sqrt(size * (1 + p))
    by, bx, b0 = scale_b * by, scale_b * (bx - shear * ax), scale_b * (b0 - shift_b - shear * a0)
    ax, a0 = scale_a * ax, scale_a * a0
    r = (0 - bx) / np.sqrt(ax * ax + bx * bx)  # the tracer has no unary minus
    sound = (
        (abs(r) < _MOST_CORRELATION)
        & (passes < _MOST_PASSES)
        & (np.fmin(ax, by) > _SMALLEST_COEFFICIENT)
        & (ax + by + abs(a0) + abs(b0) < _LARGEST_COEFFICIENTS)
    )
    outcome = np.where(sound, np.where(error * (1 - r * r) < _TOLERANCE**2, r, RUNNING), np.nan)
    remembered = tuple(near * part for part in move)  # `near` is 1 or 0
    return (*State((ax, a0, by, bx, b0), mass, passes + 1, step, remembered).flat(), outcome)


def _dot(metric: Number, u: Numbers, v: Numbers) -> Number:
    return u[0] * v[0] + u[1] * v[1] + metric * (u[2] * v[2] + u[3] * v[3])


def _scale_step(mass: Number, sum_v: Number, sum_w: Number, sum_wd: Number) -> Number:
    """Halley's step on the factor of d that brings Σv³ to `mass`, from half to twice Newton's."""
    excess, slope = sum_w - sum_wd - mass, 3 * sum_wd * sum_wd
    bent = slope - excess * (sum_v - sum_w - sum_wd)
    step = excess * sum_wd / np.fmin(np.fmax(bent, 0.5 * slope), 2 * slope)
    return np.fmin(np.fmax(step, _LEAST_GROWTH), _MOST_GROWTH)
