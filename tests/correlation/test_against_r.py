"""Agreement with R: saved results on simulated genes, and biwt itself on real ones."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from celweave.correlation.biweight.matrix import Correlator
from celweave.correlation.biweight.pair import fit_pair
from celweave.correlation.biweight.tuning import tuning_constant
from tests.correlation import plain
from tests.correlation.support import REAL, errors_against_float64, real_matrix, write_for_r
from tests.oracle import run_r

FIXTURES = Path(__file__).parents[1] / "fixtures" / "biweight"
GENES = pd.read_csv(FIXTURES / "simulated_genes.tsv", sep="\t").to_numpy()
FITS = pd.read_csv(FIXTURES / "r_fits.tsv", sep="\t")
BIWT_CAP = 99  # updates, after which it stops without a word
CUT_SHORT = FITS.query("breakdown == 0.5 and first == 1 and second == 5").index


def test_tuning_constants():
    known = {0.1: 7.4737655864, 0.2: 5.0688298863, 0.4: 3.2091964117, 0.5: 2.6608033929}
    assert {r: tuning_constant(r) for r in known} == pytest.approx(known, abs=1e-9)


@pytest.mark.parametrize("estimator", ["biweight", "pearson", "spearman"])
def test_the_matrix_matches_r(estimator):
    for breakdown, fits in FITS.drop(CUT_SHORT).groupby("breakdown"):
        r = Correlator(GENES, estimator, breakdown).matrix()[fits["first"], fits["second"]]
        assert r == pytest.approx(fits[estimator], abs=1e-4 if estimator == "biweight" else 1e-6)


def test_single_fits_match_biwt_whose_scatter_is_half_the_covariance():
    for row in FITS.itertuples():
        fit = fit_pair(GENES[row.first], GENES[row.second], row.breakdown, BIWT_CAP)
        assert fit.correlation == pytest.approx(row.biweight, abs=1e-4)
        assert fit.center == pytest.approx([row.center_x, row.center_y], abs=1e-4)
        scatter = np.array([[row.s_xx, row.s_xy], [row.s_xy, row.s_yy]])
        assert fit.covariance == pytest.approx(2 * scatter, rel=1e-4, abs=1e-4)


def test_a_pair_that_biwt_cuts_short_is_taken_to_convergence():
    converged = plain.biweight(GENES[1], GENES[5], 0.5)[0]
    assert abs(FITS["biweight"][CUT_SHORT].item() - converged) > 1e-4
    assert Correlator(GENES, breakdown=0.5).matrix()[1, 5] == pytest.approx(converged, abs=1e-4)


@pytest.mark.parametrize("breakdown", [0.1, 0.2, 0.4])
@pytest.mark.parametrize("name", REAL)
def test_real_pairs_are_within_1e_4_of_float64(data, name, breakdown):
    errors = errors_against_float64(real_matrix(data, name)[:220], breakdown)
    assert np.mean(errors <= 1e-4) >= 0.999


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "breakdown", "genes"),
    [("liver", 0.2, 46), ("Golub", 0.2, 46), ("hgfocus", 0.1, 20), ("liver", 0.4, 20)],
)
def test_real_pairs_match_biwt(data, tmp_path, name, breakdown, genes):
    x = real_matrix(data, name)[:genes]
    code = f"""
        suppressMessages(library(biwt))
        r <- biwt.cor({write_for_r(tmp_path / "x", x)}, r = {breakdown}, full.init = FALSE)
        writeBin(as.vector(r), "r")
    """
    run_r(code, tmp_path)
    i, j = np.triu_indices(genes, 1)
    biwt = np.fromfile(tmp_path / "r").reshape(genes, genes)[i, j]
    correlator = Correlator(x, breakdown=breakdown)
    exact, _ = correlator.estimator.settle(correlator.scores, correlator.scores, i, j)
    assert np.mean(abs(correlator.matrix()[i, j] - biwt) <= 1e-4) >= 0.999
    assert np.mean(abs(exact - biwt) <= 1e-4) >= 0.999
