"""Real arrays, and R run live."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from celweave import normalize, read_cel
from celweave.expression.background import correct_background
from celweave.expression.coded import intensities
from celweave.expression.encode import encode
from celweave.expression.normalize.invariant_set import invariant_set
from celweave.expression.rma import summarize
from celweave.formats.layouts.read import read_layout
from celweave.numerics.loess import loess
from tests.expression.real import raw_intensities
from tests.oracle import run_r


def read_corrected(folder, which=slice(None)):
    layout, arrays = read_layout(folder / "layout.tsv.gz"), []
    for path in sorted((folder / "cel").iterdir())[which]:
        cel = read_cel(path)
        array = encode(cel.intensities[layout.cells(cel.header.cols)])
        arrays.append(replace(array, levels=correct_background(array.levels, array.counts)))
    return layout, arrays


@pytest.mark.parametrize("study", ["hgfocus", "latin_square"])
def test_expression_matches_affy(data, study):
    layout, arrays = read_corrected(data / study)
    expected = pd.read_csv(data / study / "affy_rma.tsv.gz", sep="\t", index_col=0)
    found = summarize(arrays, layout.offsets)
    np.testing.assert_allclose(found, expected.loc[layout.probesets], rtol=0, atol=1e-6)


@pytest.mark.slow
@pytest.mark.parametrize("study", ["hgfocus", "latin_square"])
def test_invariant_set_cyclic_loess_and_contrast_match_affy(data, study, tmp_path):
    arrays = read_corrected(data / study, slice(0, 6, 2))[1]
    x = np.array([intensities(array) for array in arrays])
    x.tofile(tmp_path / "x")
    code = f"""
        library(affy)
        x <- matrix(readBin("x", "double", {x.size}), ncol = {len(x)})
        subset <- maffy.subset(x)$subset
        writeBin(sort(subset) - 1, "subset")
        writeBin(c(normalize.loess(x, subset, epsilon = 0, maxit = 2)), "cyclic_loess")
        writeBin(c(maffy.normalize(x, subset, span = 2/3)), "contrast")
    """
    run_r(code, tmp_path)
    np.testing.assert_array_equal(invariant_set(arrays), np.fromfile(tmp_path / "subset"))
    for method in "cyclic_loess", "contrast":
        expected = np.fromfile(tmp_path / method)
        np.testing.assert_allclose(normalize(x.T, method).T.ravel(), expected, rtol=1e-9)


@pytest.mark.slow
def test_loess_matches_r_over_sizes_spans_and_ties(tmp_path):
    random, cases, code = np.random.default_rng(1), [], []
    for number in range(200):
        n, span = random.choice([60, 101, 500, 3000]), random.choice([0.3, 0.5, 2 / 3, 1, 1.5])
        x = random.gamma(3, 2, n).round(random.choice([1, 1, 9] if span < 0.6 else [0, 1, 9]))
        y, degree, robust = np.sin(x / 2) + random.standard_t(3, n), 1 + number % 2, number % 3 > 0
        np.append(x, y).tofile(tmp_path / f"in{number}")
        cases.append(loess(x, y, span, degree, robust)(x))
        family = "symmetric" if robust else "gaussian"
        code.append(f"""
            d <- matrix(readBin("in{number}", "double", {2 * n}), ncol = 2)
            f <- loess(d[, 2] ~ d[, 1], span = {span}, degree = {degree}, family = "{family}")
            writeBin(c(fitted(f)), "out{number}")""")
    run_r("".join(code), tmp_path)
    for number, found in enumerate(cases):
        expected = np.fromfile(tmp_path / f"out{number}")
        np.testing.assert_allclose(found, expected, atol=1e-8, err_msg=f"case {number}")


@pytest.mark.slow
def test_the_invariant_set_matches_affy_where_many_raw_means_tie(data, tmp_path):
    x = raw_intensities(data / "latin_square")
    x.T.tofile(tmp_path / "x")
    code = f"""
        x <- matrix(readBin("x", "double", {x.size}), ncol = {x.shape[1]})
        writeBin(sort(affy::maffy.subset(x)$subset) - 1, "subset")
    """
    run_r(code, tmp_path)
    found = invariant_set([encode(column) for column in x.T])
    np.testing.assert_array_equal(found, np.fromfile(tmp_path / "subset"))
