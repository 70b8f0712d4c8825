import numpy as np
import pytest

from celweave.adjustment.combat import adjust, fit_correction
from celweave.design.columns import codes
from celweave.design.roles import Adjustment, factor
from tests.design.studies import from_r, real_study
from tests.oracle import run_r

SHEET, R = from_r()
BY_BATCH = Adjustment(SHEET["batch"], [], [SHEET["tissue"]])


@pytest.mark.parametrize(("values", "peer"), [("values", "combat"), ("gappy", "gappy_combat")])
def test_the_values_are_svas(values, peer):
    np.testing.assert_allclose(adjust(R[values], BY_BATCH), R[peer], rtol=0, atol=1e-4)


def test_some_genes_can_be_adjusted_by_what_all_have_taught():
    rows, correction = np.array([7, 3]), fit_correction(np.split(R["values"], 3), BY_BATCH)
    whole = adjust(R["values"], BY_BATCH)
    np.testing.assert_allclose(correction.apply(R["values"][rows], rows), whole[rows])


def test_a_covariate_goes_while_the_group_and_the_mean_stay():
    dose, human = np.array(SHEET["dose"].values), codes(SHEET["species"])
    values = np.array([5 + 3 * dose + 2 * human])
    adjusted = adjust(values, Adjustment(None, [SHEET["dose"]], [SHEET["species"]]))
    np.testing.assert_allclose(adjusted[0], 5 + 3 * dose.mean() + 2 * human)


def test_genes_that_sva_refuses_or_skips_lose_their_batch_effect_too():
    batch, values = codes(SHEET["batch"]), R["values"].copy()
    values[0] = 3.0
    values[1] = 5.0 * batch
    values[2] = np.where(batch == 0, 0, values[2])
    values[3] = np.where(batch == 0, np.nan, values[3] + 5 * batch)
    values[4] = np.nan
    adjusted = adjust(values, Adjustment(SHEET["batch"]))
    assert np.array_equal(np.isnan(adjusted), np.isnan(values))
    np.testing.assert_allclose(adjusted[:2], [[3] * 18, [5] * 18])
    assert abs(adjusted[2, batch == 0].mean() - adjusted[2, batch > 0].mean()) < 0.5
    assert abs(adjusted[3, batch == 1].mean() - adjusted[3, batch == 2].mean()) < 0.5


def test_a_batch_of_one_sample_is_moved_and_the_others_still_scaled():
    rng = np.random.default_rng(1)
    values = rng.normal(size=(500, 21)) * np.repeat([1, 3, 1], [10, 10, 1]) + np.eye(21)[20] * 9
    adjusted = adjust(values, Adjustment(factor("batch", [*"x" * 10, *"y" * 10, "z"])))
    assert adjusted[:, :10].std() == pytest.approx(adjusted[:, 10:20].std(), rel=0.15)
    assert abs(adjusted[:, 20].mean() - adjusted[:, :20].mean()) < 0.3


@pytest.mark.slow
def test_real_studies_agree_with_sva(data, tmp_path):
    """The liver has missing values, and is given batches and groups for the purpose."""
    run_r(
        f"""
        read <- function(name) read.delim(file.path("{data}/matrices", name), row.names = 1)
        keep <- function(x, name, ...) writeBin(as.vector(t(sva::ComBat(as.matrix(x), ...))), name)
        x <- read("bladder_expression.tsv.gz")
        sheet <- read("bladder_samples.tsv")
        keep(x, "none", sheet$batch)
        keep(x, "cancer", sheet$batch, model.matrix(~cancer, sheet))
        keep(x, "outcome", sheet$batch, model.matrix(~outcome, sheet))
        keep(read("liver_expression.tsv.gz"), "liver", 0:133 %/% 45, model.matrix(~ I(0:133 %% 2)))
        """,
        tmp_path,
    )
    bladder, sheet = real_study(data, "bladder")
    thirds, turns = [str(i // 45) for i in range(134)], [str(i % 2) for i in range(134)]
    liver = real_study(data, "liver", "traits")[0]
    for name, values, batch, protected in [
        ("none", bladder, sheet["batch"], []),
        ("cancer", bladder, sheet["batch"], [sheet["cancer"]]),
        ("outcome", bladder, sheet["batch"], [sheet["outcome"]]),
        ("liver", liver, factor("batch", thirds), [factor("group", turns)]),
    ]:
        adjusted = adjust(values, Adjustment(batch, [], protected)).ravel()
        np.testing.assert_allclose(adjusted, np.fromfile(tmp_path / name), rtol=0, atol=1e-4)
