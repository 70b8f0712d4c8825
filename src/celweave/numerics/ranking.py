"""Choosing the genes that vary most."""

import numpy as np


def most_variable(spreads: np.ndarray, keep: int | None) -> np.ndarray:
    """Positions of the `keep` greatest, ascending. The earlier gene wins a tie."""
    return np.sort(np.argsort(-spreads, kind="stable")[:keep])
