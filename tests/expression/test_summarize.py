import subprocess
import sys
import weakref
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

from celweave import normalize
from celweave.expression import rma
from celweave.expression.background import correct_background
from celweave.expression.coded import intensities
from celweave.expression.encode import encode
from celweave.expression.median_polish import median_polish
from celweave.expression.normalize import blocks
from celweave.expression.normalize.fitted import Options, fit
from celweave.expression.normalize.pair_kernels import pair_shifts
from celweave.numerics.curve import stack_curves
from celweave.numerics.loess import loess
from celweave.settings.methods import METHODS


@pytest.fixture
def arrays(recorded):
    coded = map(encode, recorded("simulated_intensities").T)
    return [replace(a, levels=correct_background(a.levels, a.counts)) for a in coded]


@pytest.fixture
def offsets(recorded):
    return np.cumsum([0, *recorded("simulated_sizes")]).astype(int)


def test_matches_r(recorded, arrays, offsets):
    np.testing.assert_allclose(rma.summarize(arrays, offsets), recorded("rma"), rtol=1e-10)


@pytest.mark.parametrize("method", METHODS)
def test_blocks_and_threads_change_nothing(arrays, offsets, method, monkeypatch):
    options = Options("probewise_median")
    whole = rma.summarize(arrays, offsets, method, options)
    monkeypatch.setattr(rma, "_BLOCK_VALUES", 1)
    monkeypatch.setattr(rma, "_LEAST_PROBES", 45)
    monkeypatch.setattr(blocks, "_BLOCK_VALUES", 333)
    np.testing.assert_array_equal(rma.summarize(arrays, offsets, method, options, 3), whole)


@pytest.mark.parametrize("method", METHODS)
def test_batches_are_normalized_apart_and_polished_together(arrays, offsets, method):
    x, batches = np.column_stack([intensities(array) for array in arrays]), [[0, 3], [1, 2]]
    for members in batches:
        x[:, members] = normalize(x[:, members], method)
    found = rma.summarize(arrays, offsets, method, batches=batches)
    np.testing.assert_allclose(found, median_polish(np.log2(x.T), offsets), atol=1e-10)


@pytest.mark.parametrize("method", METHODS)
def test_fitting_holds_few_arrays_at_once(arrays, method):
    alive, most = weakref.WeakValueDictionary(), []

    class OnDemand:
        def __len__(self):
            return 12

        def __getitem__(self, index):
            alive[len(most)] = array = replace((arrays * 3)[index])
            most.append(len(alive))
            return array

    fit(method, OnDemand(), Options())
    assert max(most, default=0) <= 3


def test_the_pair_kernel_matches_the_curves(signal):
    tile = np.random.default_rng(1).uniform(0, 20, (3, 101))
    curves = [loess(signal, np.sin(signal), span) for span in (0.2, 0.5, 1)]
    curves[0] = replace(curves[0], limits=(-0.5, 0.5))
    found, expected = np.zeros((2, *tile.shape))
    for (i, j), curve in zip(combinations(range(3), 2), curves, strict=True):
        expected[[i, j]] += np.outer([-1, 1], curve((tile[i] + tile[j]) / 2))
    pair_shifts(tile, *stack_curves(curves).values(), found)
    np.testing.assert_allclose(found, expected, atol=1e-12)


def test_only_the_methods_that_fit_curves_load_a_heavy_library():
    code = """
import sys, celweave, celweave.expression.background, celweave.expression.rma
for method in "quantile", "scaling", "none":
    celweave.normalize([[1, 2], [3, 5]], method)
print(*{"numba", "scipy", "pandas"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", code]).split() == []
