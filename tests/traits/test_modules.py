"""Eigengenes against traits."""

import numpy as np
import pytest
from scipy import stats

from celweave.adjustment.combat import adjust
from celweave.design.columns import codes
from celweave.design.roles import Adjustment, Nuisance, Variable, factor
from celweave.traits.modules import COLUMNS, modules_against_traits
from celweave.traits.scores import Members, module_scores, without_means

PEOPLE = factor("person", [str(i // 4) for i in range(24)])
SPECIES = factor("species", ["ape"] * 12 + ["human"] * 12)
REGION = factor("region", [*"abcd"] * 6)


def related(eigengenes, *traits, members=None, **nuisance):
    members = members or Members(eigengenes[:1], np.zeros(1, int), np.zeros(1))
    return modules_against_traits(eigengenes, members, traits, Nuisance(**nuisance), seed=1)


def alarms(table):
    return (table["p"] < 0.05).mean()


def test_numeric_traits_get_spearmans_test_and_one_correction():
    rng = np.random.default_rng(1)
    eigengenes = rng.standard_normal((3, 50))
    weight = (eigengenes[0] + rng.standard_normal(50)).round(1)
    weight[0] = 1e6
    noise = Variable("noise", rng.random(50).tolist())
    table = related(eigengenes, noise, Variable("weight", [*weight[:-2], None, None]))
    plain, first = stats.spearmanr(eigengenes[0, :-2], weight[:-2]), table.iloc[0]
    assert (first["module"], first["trait"], first["samples"]) == (1, "weight", 48)
    assert (first["correlation"], first["p"]) == pytest.approx((plain.statistic, plain.pvalue))
    assert first["pearson"] == pytest.approx(stats.pearsonr(eigengenes[0, :-2], weight[:-2])[0])
    np.testing.assert_allclose(table["q"], stats.false_discovery_control(table["p"]))


def test_two_small_groups_get_the_exact_rank_sum_test():
    eigengene = np.array([0.1, 0.2, 0.3, 0.4, 0.9, 0.5, 1.0, 1.1, 1.2, 1.3])
    table = related(eigengene[None], factor("diet", ["chow"] * 5 + ["fat"] * 5))
    exact = stats.mannwhitneyu(eigengene[:5], eigengene[5:], method="exact").pvalue
    assert table["level"].tolist() == ["fat"]
    assert table["p"].item() == pytest.approx(exact, rel=0.1)
    assert table["effect"].item() == pytest.approx((1.02 - 0.38) / eigengene.std(ddof=1))


def test_a_factor_is_tested_whole_and_then_level_by_level():
    eigengenes = np.random.default_rng(1).standard_normal((1, 40))
    tissue = factor("tissue", [*"abc" * 12, "c", "c", "d", None])
    table = related(eigengenes, tissue, Variable("sparse", [1.0, 2.0, 3.0, *[None] * 37]))
    assert sorted(table["level"]) == ["", "a", "b", "c"]
    ranks = stats.rankdata(eigengenes[0, :39])
    plain = stats.f_oneway(*(ranks[np.array(tissue.values[:39]) == level] for level in "abcd"))
    assert table.query("level == ''")["p"].item() == pytest.approx(plain.pvalue)
    assert list(related(eigengenes[:0], tissue)) == COLUMNS


def test_the_greater_effect_comes_first_where_ranks_tie():
    slope = -np.arange(24.0).reshape(4, 6).T.ravel()
    step = 100 * np.tile([0, 1, 0, 0], 6) + np.random.default_rng(1).normal(size=24)
    levels = related(np.array([slope, step]), REGION).query("level != ''")
    assert levels["p"].iloc[0] == levels["p"].iloc[1]
    assert levels[["module", "level"]].iloc[0].tolist() == [2, "b"]


def test_a_trait_of_subjects_is_judged_by_their_means_and_others_within_them():
    rng = np.random.default_rng(1)
    eigengene = rng.normal(size=6).repeat(4) + np.tile([0, 0, 0, 0.3], 6) + rng.normal(0, 0.1, 24)
    table = related(eigengene[None], SPECIES, REGION, block=PEOPLE).set_index("level")
    means = eigengene.reshape(2, 3, 4).mean(axis=2)
    assert table.at["human", "compared"] == "between subjects"
    assert table.at["human", "pearson"] == pytest.approx(
        np.corrcoef(means.ravel(), [0] * 3 + [1] * 3)[0, 1]
    )
    assert table.at["human", "p"] == pytest.approx(stats.ttest_ind(*means).pvalue, rel=0.1)
    assert table.at["d", "compared"] == "within subjects"
    assert table.at["d", "p"] < 0.001 < 0.05 < related(eigengene[None], REGION)["p"].min()


@pytest.mark.parametrize("spread", [0, 1, 5])
def test_subjects_that_differ_raise_no_false_alarms(spread):
    rng = np.random.default_rng(1)
    noise = rng.normal(size=(4000, 24)) + rng.normal(0, spread, (4000, 6)).repeat(4, axis=1)
    for _, comparison in related(noise, SPECIES, REGION, block=PEOPLE).groupby("level"):
        assert alarms(comparison) == pytest.approx(0.05, abs=0.015)


@pytest.mark.parametrize(
    ("batches", "groups"),
    [
        ("x" * 12 + "y" * 12, "a" * 10 + "bbaa" + "b" * 10),
        ("x" * 40 + "y" * 40, "a" * 34 + "b" * 6 + "a" * 6 + "b" * 34),
        ("".join(sorted("stuvwxyz" * 3)), "ab" * 12),
    ],
)
def test_unbalanced_batches_raise_no_false_alarms(batches, groups):
    rng, batch, group = np.random.default_rng(1), factor("b", [*batches]), factor("g", [*groups])
    noise = rng.normal(size=(4000, len(groups))) + rng.normal(size=(4000, 8))[:, codes(batch)]
    adjustment = Adjustment(batch, [], [group])
    assert alarms(related(adjust(noise, adjustment), group)) > 0.1
    table = related(without_means(noise, adjustment), group, batch=batch)
    assert alarms(table) == pytest.approx(0.05, abs=0.015)


def test_a_modules_score_is_its_eigengene_if_nothing_was_rescaled():
    rng = np.random.default_rng(1)
    values = rng.normal(size=(30, 1)) * rng.normal(size=20) + rng.normal(size=(30, 20))
    eigengene = np.linalg.svd(stats.zscore(values[:25], axis=1)).Vh[0]
    kme = np.corrcoef(eigengene, values)[0, 1:]
    [score] = module_scores(Members(values, np.repeat([1, 0], [25, 5]), kme))
    np.testing.assert_allclose(score / np.linalg.norm(score), eigengene, atol=1e-12)


@pytest.mark.parametrize("nuisance", [{}, {"block": PEOPLE}, {"batch": REGION}])
def test_one_wild_sample_neither_hides_an_effect_nor_makes_one(nuisance):
    real, none = np.random.default_rng(1).normal(size=(2, 24))
    real[12:] += 4
    real[0] = none[0] = 1000
    dose = Variable("dose", [1e4, *np.random.default_rng(2).random(23)])
    p = related(np.array([real, none]), SPECIES, dose, **nuisance).set_index(["module", "trait"])
    assert p.at[(1, "species"), "p"] < 0.01
    assert p.at[(2, "dose"), "pearson"] > 0.95
    assert p.at[(2, "dose"), "p"] > 0.05


def test_hub_correlation_is_high_where_the_central_genes_carry_the_trait():
    rng = np.random.default_rng(1)
    trait, loadings = rng.normal(size=60), np.linspace(0.2, 2, 40)
    values = loadings[:, None] * trait + rng.normal(size=(40, 60))
    kme = np.corrcoef(values.mean(axis=0), values)[0, 1:]
    members = Members(values, np.ones(40, int), kme)
    table = related(values.mean(axis=0)[None], Variable("t", trait.tolist()), members=members)
    plain = np.corrcoef(abs(kme), abs(np.corrcoef(trait, values)[0, 1:]))[0, 1]
    assert table["hub_correlation"].item() == pytest.approx(plain)
    assert plain > 0.9
