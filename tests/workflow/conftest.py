import pytest

from celweave.simulate.study import simulate_study


@pytest.fixture
def study(tmp_path):
    return simulate_study(tmp_path / "in", "plain", n_arrays=6, n_probesets=200)
