"""`celweave.biweight_cor` and `biweight_fit`, on ordinary and degenerate input."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import celweave
from celweave.correlation.biweight.status import Status
from tests.correlation.plain import messy

X, Y = np.random.default_rng(1).normal(size=(2, 20))
PLACE = np.arange(20)


def test_a_data_frame_keeps_its_labels_and_may_hold_any_missing_marker():
    frame = pd.DataFrame([X, X + Y, Y], ["a", "001", "NA"])
    frame.iloc[0, 0] = np.nan
    before = frame.copy()
    r = celweave.biweight_cor(frame)
    assert list(r.index) == list(r.columns) == ["a", "001", "NA"]
    assert frame.equals(before)
    assert celweave.biweight_cor(frame.astype("Float64")).equals(r)
    assert celweave.biweight_cor(frame.fillna(-np.inf)).equals(r)
    masked = np.ma.masked_equal(frame.fillna(-999).to_numpy(), -999)
    assert np.array_equal(celweave.biweight_cor(masked), r)


@pytest.fixture(scope="module", params=["biweight", "pearson", "spearman"])
def whole(request):
    x = messy(560, 12, missing=0.01)
    x[100], x[530], x[559] = 3, -x[7], x[0]
    return x, request.param, celweave.biweight_cor(x, estimator=request.param, return_status=True)


def assert_same(found, expected, estimator):
    """BLAS sums in an order that depends on a gene's place, so a product's zero may be 1e-17."""
    np.testing.assert_allclose(found, expected, 0, 0 if estimator == "biweight" else 1e-15)


@given(rows=st.lists(st.sampled_from([0, 7, 100, 530, 559]) | st.integers(0, 559), max_size=40))
def test_some_genes_get_their_rows_of_the_whole_matrix(whole, rows):
    x, estimator, (r, status) = whole
    some = celweave.biweight_cor(x, genes=rows, estimator=estimator, return_status=True)
    assert_same(some[0], r[rows], estimator)
    assert np.array_equal(some[1], status[rows])


def test_all_genes_as_some_give_the_matrix_and_count_each_pair_once(whole):
    x, estimator, (r, _) = whole
    with pytest.warns(UserWarning, match="no correlation: 559") as warned:
        celweave.biweight_cor(x, estimator=estimator)
        some = celweave.biweight_cor(x, genes=range(560), estimator=estimator, threads=3)
    assert_same(some, r, estimator)
    assert str(warned[0].message) == str(warned[1].message)


def test_genes_are_chosen_as_loc_chooses_them():
    frame = pd.DataFrame(messy(4, 20), ["ab", 0, "twice", "twice"])
    r, mask = celweave.biweight_cor(frame), pd.Series([False, True], ["ab", 0])
    for genes, rows in [("ab", [0]), (0, [1]), (("twice", 0), [2, 3, 1]), (frame.index == 0, [1])]:
        assert celweave.biweight_cor(frame, genes=genes).equals(r.iloc[rows])
    assert list(celweave.biweight_cor(frame[:2], genes=mask[::-1]).index) == [0]


def test_a_point_that_is_unusual_only_jointly_is_set_aside():
    x, y = pd.Series(X).add_prefix("s"), pd.Series(X + 0.1 * Y).add_prefix("s")
    x["s4"], y["s4"] = 1, -1
    fit = celweave.biweight_fit(x, y[::-1])
    assert list(x.index[fit.set_aside]) == ["s4"]
    assert fit.weights["s4"] == 0
    assert fit.correlation > 0.98 > 0.9 > x.corr(y)


@pytest.mark.parametrize(
    ("x", "y", "value", "status"),
    [
        (X, X, 1, Status.COLLINEAR),
        (X, 5 - 1e9 * X, -1, Status.COLLINEAR),
        (X, np.where(PLACE < 2, Y, 2 * X), 1, Status.COLLINEAR),
        (X, np.ones(20), np.nan, Status.UNUSABLE_GENE),
        (X, np.where(PLACE < 11, 0, Y), np.nan, Status.UNUSABLE_GENE),
        (X, np.full(20, np.nan), np.nan, Status.UNUSABLE_GENE),
        (
            np.where(PLACE < 9, np.nan, X),
            np.where(PLACE > 10, np.nan, Y),
            np.nan,
            Status.TOO_FEW_SAMPLES,
        ),
        (np.where(PLACE < 8, X, np.nan), np.where(PLACE < 8, 0.3, Y), np.nan, Status.NO_SPREAD),
    ],
)
def test_degenerate_pairs_have_a_defined_result(x, y, value, status):
    for pair in ([x, y], [y, x]):
        r, codes = celweave.biweight_cor(pair, return_status=True)
        fit = celweave.biweight_fit(*pair)
        assert np.array_equal([r[0, 1], r[1, 0], fit.correlation], [value] * 3, equal_nan=True)
        assert codes[0, 1] == codes[1, 0] == fit.status == status
        with pytest.warns(UserWarning, match="Gene pairs that .*: 1[.]"):
            celweave.biweight_cor(pair)


@pytest.mark.parametrize("estimator", ["pearson", "spearman"])
def test_degenerate_pairs_under_the_classical_measures(estimator):
    early, late = np.where(PLACE < 8, X, np.nan), np.where(PLACE > 5, Y, np.nan)
    genes = [X, -2 * X, np.ones(20), early, late, np.where(PLACE < 15, 0.1, Y)]
    r, status = celweave.biweight_cor(genes, estimator=estimator, return_status=True)
    assert (r[0, 1], status[0, 1]) == (-1, Status.COLLINEAR)
    assert status[0, 2] == Status.UNUSABLE_GENE
    assert status[3, 4] == Status.TOO_FEW_SAMPLES
    assert status[3, 5] == Status.NO_SPREAD
    assert status[0, 5] == Status.OK  # a zero MAD is no obstacle here
    assert np.array_equal(np.isnan(r), status >= Status.TOO_FEW_SAMPLES)


@pytest.mark.parametrize("size", [1e3, 1e9, 1e20, 1e40, 1e300])
def test_the_size_of_an_outlier_does_not_matter(size):
    def with_outlier(value):
        return [np.where(PLACE == 3, value, X), X + Y]

    expected = celweave.biweight_fit(*with_outlier(100)).correlation
    assert celweave.biweight_cor(with_outlier(size))[0, 1] == pytest.approx(expected, abs=1e-4)
    assert celweave.biweight_fit(*with_outlier(size)).correlation == pytest.approx(expected)


@pytest.mark.parametrize("breakdown", [1e-6, 1e-300])
def test_a_vanishing_breakdown_gives_the_ordinary_moments(breakdown):
    fit = celweave.biweight_fit(X, X + Y, breakdown)
    assert fit.covariance == pytest.approx(np.cov(X, X + Y, bias=True), rel=1e-4)
    r = celweave.biweight_cor([X, X + Y], breakdown)
    assert r == pytest.approx(np.corrcoef(X, X + Y), abs=1e-5)


def test_a_fit_that_is_cut_short_says_so():
    fit = celweave.biweight_fit(X, X + Y, max_iterations=2)
    assert (fit.status, fit.iterations) == (Status.NOT_CONVERGED, 2)
    assert 0 < abs(fit.correlation - celweave.biweight_fit(X, X + Y).correlation) < 0.1
    with pytest.warns(UserWarning, match="did not converge"):  # too tight for the fast path
        celweave.biweight_cor([X, X + 1e-5 * Y], max_iterations=1)


@pytest.mark.parametrize("genes", [0, 1])
def test_the_smallest_matrices(genes):
    assert np.array_equal(celweave.biweight_cor(X[None][:genes]), np.eye(genes))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: celweave.biweight_cor([X, Y], 0), "breakdown"),
        (lambda: celweave.biweight_cor([X, Y], "pearson"), "breakdown: is pearson"),
        (lambda: celweave.biweight_cor([X, Y], 20), "breakdown"),
        (lambda: celweave.biweight_fit(X, Y, np.nan), "breakdown"),
        (lambda: celweave.biweight_fit(X, Y, max_iterations=0), "max_iterations"),
        (lambda: celweave.biweight_cor([X, Y], estimator="bicor"), "spearman"),
        (lambda: celweave.biweight_cor([X, Y], device="cuda"), "cpu or gpu"),
        (lambda: celweave.biweight_cor([X, Y], genes=[1, 2, -1]), "no row is 2 and -1"),
        (lambda: celweave.biweight_cor([X, Y], genes="TP53"), "no row is 'TP53'"),
        (lambda: celweave.biweight_cor([X, Y], genes=[True]), "mask"),
        (lambda: celweave.biweight_cor([X, Y], genes=pd.Series([True], ["a"])), "mask"),
        (lambda: celweave.biweight_cor(X), "genes in rows"),
        (lambda: celweave.biweight_cor(np.c_[X, Y]), "at least 3 samples"),
        (lambda: celweave.biweight_cor(pd.DataFrame([["a", 1, 2, 3]])), "names in the index"),
        (lambda: celweave.biweight_fit(X, Y[1:]), "20 and 19"),
        (lambda: celweave.biweight_fit(pd.Series(X), pd.Series(Y, PLACE + 1)), "do not match"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(celweave.InputError, match=message):
        call()
