"""The tuning constant that gives a breakdown point."""

import math
from functools import cache

from celweave.errors import InputError


def check_breakdown(breakdown: float) -> float:
    """Refuse a breakdown that is out of range, and return the one to compute with."""
    if isinstance(breakdown, str) or not 0 < breakdown <= 0.5:
        cause = f"is {breakdown}, which is outside (0, 0.5]"
        remedy = "Give the share of outliers to withstand, such as 0.2."
        raise InputError("breakdown", cause, remedy)
    return max(float(breakdown), 1e-10)  # all weights are 1 by then, and 1 - r must stay below 1


@cache
def tuning_constant(breakdown: float) -> float:
    """The c at which the mean loss on bivariate normal data equals the breakdown."""
    # The loss falls with t = c²/2 and stays below 3/t. Bisection saves importing scipy.optimize.
    low, high = 3.0, 3 / check_breakdown(breakdown)
    for _ in range(80):
        t = math.sqrt(low) * math.sqrt(high)
        loss = (3 - (6 + 6 * math.expm1(-t) / t) / t) / t
        low, high = (t, high) if loss > breakdown else (low, t)
    return math.sqrt(2 * low)
