"""The GPU path: in numba's simulator everywhere, and on a card where there is one."""

import os
import subprocess
import sys

import numpy as np
import pytest

from celweave.correlation.biweight.gpu import check_gpu, require_new_enough
from celweave.correlation.biweight.matrix import Correlator
from celweave.errors import InputError
from tests.correlation.plain import messy
from tests.correlation.support import distance, errors_against_float64

SIMULATED = """
import sys
import numpy as np
from celweave.correlation.biweight.matrix import Correlator
correlator = Correlator(np.load(sys.argv[1]), breakdown=0.3, device="gpu")
np.savez(sys.argv[2], *correlator.tile(np.s_[28:36, 30:35]))
"""


@pytest.fixture
def card():
    try:
        check_gpu()
    except InputError as error:
        pytest.skip(error.cause)


def awkward(genes, samples):
    x = messy(genes, samples)
    x[31], x[33], x[34, 0] = -2 * x[30], 7, 1e30
    return x


def test_the_simulator_agrees_with_the_cpu_across_a_panel_edge(tmp_path):
    x = awkward(40, 14)
    np.save(tmp_path / "x.npy", x)
    command = [sys.executable, "-c", SIMULATED, tmp_path / "x.npy", tmp_path / "out.npz"]
    subprocess.run(command, env=os.environ | {"NUMBA_ENABLE_CUDASIM": "1"}, check=True)
    r, status = np.load(tmp_path / "out.npz").values()
    expected, expected_status = Correlator(x, breakdown=0.3).tile(np.s_[28:36, 30:35])
    assert distance(r, expected).max() < 1e-4
    assert np.array_equal(status, expected_status)
    assert len(np.unique(status)) == 3


def test_without_a_card_the_message_gives_the_remedy():
    code = "import celweave; celweave.biweight_cor([[1, 2, 4], [2, 1, 3]], device='gpu')"
    hidden = os.environ | {"CUDA_VISIBLE_DEVICES": "", "NUMBA_ENABLE_CUDASIM": "0"}
    done = subprocess.run([sys.executable, "-c", code], env=hidden, capture_output=True, text=True)
    assert "InputError: device: gpu" in done.stderr
    assert "use the device cpu" in done.stderr


@pytest.mark.parametrize("breakdown", [0.1, 0.2, 0.4])
@pytest.mark.parametrize("samples", [12, 100])
def test_a_card_agrees_with_float64(card, samples, breakdown):
    errors = errors_against_float64(awkward(400, samples), breakdown, "gpu")
    assert np.mean(errors <= 1e-4) >= 0.999


def test_a_card_gives_the_same_bits_for_any_threads_and_blocks(card):
    x = awkward(4700, 20)
    r = Correlator(x, device="gpu").matrix()
    threaded = Correlator(x, threads=4, device="gpu")
    assert np.array_equal(r, r.T, equal_nan=True)
    assert np.array_equal(r, threaded.matrix(), equal_nan=True)
    tile = np.s_[605:1100, 3:4000]
    assert np.array_equal(r[tile], threaded.tile(tile)[0], equal_nan=True)
    assert np.mean(distance(r, Correlator(x).matrix()) <= 1e-4) >= 0.9999


def test_a_card_too_old_for_the_installed_cuda_is_told_of_the_other_extra():
    cuda_13 = [(7, 5), (8, 0), (9, 0), (12, 0)]
    require_new_enough((7, 5), cuda_13)
    require_new_enough((13, 0), cuda_13)
    with pytest.raises(InputError, match=r"has compute capability 7\.0.*needs 7\.5.*gpu-cu12"):
        require_new_enough((7, 0), cuda_13)
