from pathlib import Path

import numpy as np
import pytest

FIXTURES = Path(__file__).parent.parent / "fixtures" / "rma"


@pytest.fixture(scope="session")
def recorded():
    """Reads a simulated input, or R's output for it, by name."""
    return lambda name: np.loadtxt(FIXTURES / f"{name}.tsv.gz")


@pytest.fixture(scope="session")
def signal():
    """Simulated log2 intensities with the long upper tail of a real array."""
    return 5 + np.random.default_rng(1).gamma(2, 1, 8000).clip(0, 10)
