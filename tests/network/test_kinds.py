"""Technical modules, subgroups' traits, and the rows that are left out."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import celweave
from celweave.errors import InputError
from celweave.formats.control_names import named_as_controls
from celweave.network import kinds
from celweave.settings.resolve import check
from celweave.simulate.network import simulate_expression


def network_of(values, sheet=None, **settings):
    table = pd.DataFrame(values).rename(index="g{}".format, columns="s{}".format)
    sheet = None if sheet is None else pd.DataFrame(sheet, table.columns)
    settings = {"correlation": "pearson", "matrix.normalization": "none"} | settings
    return celweave.coexpression(table, sheet, threads=1, **settings)


def test_a_module_that_follows_a_quality_measure_more_than_any_trait_is_technical():
    values, planted = simulate_expression(400, 40, n_modules=3)
    vectors = np.array([values[planted == module].mean(axis=0) for module in (1, 2, 3)])
    noise = np.random.default_rng(1).standard_normal((3, 40)) * vectors.std(axis=1)[:, None]
    measures = pd.DataFrame({"nuse": -vectors[1] + 0.3 * noise[0], "other": noise[1]})
    measures["one_bad_array"] = np.arange(40) == 0
    vectors[2, 0] = 100

    def followed(numeric=None, categorical=None):
        traits = numeric or {}, categorical or {}
        return kinds.quality_followed(vectors, planted, values, measures, traits)

    assert followed() == followed({"age": vectors[1] + noise[2]}) == ["", "nuse", ""]
    assert followed({"age": vectors[1] + 0.1 * noise[2]}) == ["", "", ""]
    assert followed(categorical={"dose": pd.qcut(vectors[1], 20, False).astype(str)})[1] == ""


def test_a_large_module_is_not_technical_for_moving_the_median_itself():
    values, planted = simulate_expression(600, 40, n_modules=1)
    rle = kinds.distribution_measures(values)["rle_median"]
    assert np.corrcoef(rle, values[planted == 1].mean(axis=0))[0, 1] > 0.9
    assert network_of(values).modules["kind"].tolist() == ["coexpression"]


def test_log_ratios_must_follow_a_measure_more_closely():
    values, planted = simulate_expression(400, 200, n_modules=3)
    vector = values[planted == 3].mean(axis=0)
    noise = np.random.default_rng(1).normal(0, 0.62 * vector.std(), 200)
    measures, labels = pd.DataFrame({"depth": vector + noise}), (planted == 3).astype(int)
    assert 0.82 < np.corrcoef(vector, measures["depth"])[0, 1] < 0.89
    for given, expected in [(values, "depth"), (values - values.mean(axis=1)[:, None], "")]:
        assert kinds.quality_followed(vector[None], labels, given, measures, ({}, {})) == [expected]


def test_an_effect_on_whole_arrays_is_marked():
    rng = np.random.default_rng(1)
    values = rng.normal(8, 1, (300, 1)) + rng.normal(0, 0.3, (300, 30)) + rng.normal(0, 0.3, 30)
    modules = network_of(values).modules
    assert modules["kind"].tolist() == ["technical"]
    assert "median" in modules["quality_measure"][0]


def test_a_subgroup_names_its_samples_and_the_level_that_they_share():
    values, planted = simulate_expression(300, 40, n_modules=2)
    values[np.flatnonzero(planted == 0)[:25], :4] += 5
    sheet = {"type": ["T"] * 5 + ["B"] * 35, "sex": ["f", "m"] * 20}
    found = network_of(values, sheet).modules.query("kind == 'subgroup'")
    notes = found[["genes", "subgroup_samples", "subgroup_levels"]].to_numpy().tolist()
    assert notes == [[25, "s0; s1; s2; s3", "type = T"]]


def test_a_shared_level_must_be_unlikely():
    for marked in range(4, 40, 3):
        levels = {"type": ["a"] * marked + ["b"] * (40 - marked)}
        unlikely = 2 * stats.hypergeom.sf(3, 40, marked, 4) < 0.05
        assert kinds.shared_levels([0, 1, 2, 3], levels) == (["type = a"] if unlikely else [])


def test_clarioms_controls_are_known_by_name():
    genes = ["TC0100006437.hg.1", "TSUnmapped00000001.hg.1", "TC1_KI270711v1_random00006432.hg.1"]
    controls = ["HTA2-neg-47419093_st", "ERCCmix1step10", "23064070", "rat-RPTR-U57024-1_st"]
    found = named_as_controls(pd.Series([*controls, *genes, *genes]))
    assert found.tolist() == [True] * 4 + [False] * 6
    assert named_as_controls(pd.Series(["7157", "ERCC1", "ERCC-00002"])).tolist() == [0, 0, 1]


def test_probesets_at_the_background_are_left_out_unless_a_few_samples_express_them():
    rng = np.random.default_rng(1)
    values = rng.uniform(5, 12, (200, 1)) + rng.normal(0, 0.5, (200, 12))
    values[:60] = rng.normal(3.5, 0.1, (60, 12))
    values[0, :3] = values[1, :1] = 9
    status = network_of(values).genes["status"]
    assert status.tolist() == ["chosen"] + ["not_expressed"] * 59 + ["chosen"] * 140
    assert set(network_of(values, expressed_only=False).genes["status"]) == {"chosen"}
    for other in (values[60:], values - values.mean(axis=1, keepdims=True)):
        assert set(network_of(other).genes["status"]) == {"chosen"}


def test_negative_values_show_the_noise_that_a_probeset_must_rise_above():
    rng = np.random.default_rng(1)
    values = rng.lognormal(7, 1, (200, 1)).clip(500) * rng.lognormal(0, 0.2, (200, 12))
    values[:80] = rng.normal(0, 100, (80, 1)) + rng.normal(0, 20, (80, 12))
    left_out = network_of(values).genes["status"] == "not_expressed"
    assert left_out[values.max(axis=1) < 70].all()
    assert not left_out[values.min(axis=1) > 150].any()
    assert left_out.sum() > 50


def test_the_brightest_usable_probeset_stands_for_its_gene():
    values = np.random.default_rng(1).normal(8, 0.3, (6, 12)) + np.array([[0, 1, 2, 0, 0, 0]]).T
    values[2] = 10
    given = {"symbols": ["A", "A", "A", "", "", "B"], "genes_in": "rows"}
    status = network_of(values, **given).genes["status"].tolist()
    assert status == ["other_probeset", "chosen", "no_spread", "chosen", "chosen", "chosen"]
    assert len(network_of(values, **given, collapse=False).nodes) == 5


@pytest.mark.parametrize("key", ["power", "deep_split", "merge_height", "signed"])
def test_a_setting_of_the_tree_selects_it(key):
    value = False if key == "signed" else 1
    assert check({f"network.{key}": value}).network.method == "tree"
    assert check({f"network.{key}": None, "network.min_module_size": 9}).network.method == "graph"
    with pytest.raises(InputError, match=f"{key} is a setting of the tree"):
        check({f"network.{key}": value, "network.method": "graph"})


def test_a_module_that_two_traits_explain_together_is_not_technical():
    rng = np.random.default_rng(1)
    first, second = np.repeat([0, 1], 12), np.tile([0, 1], 12)
    eigengene = (first + second + rng.normal(0, 0.05, 24))[None]
    measures = pd.DataFrame({"library_size": eigengene[0] + rng.normal(0, 0.25, 24)})
    values, labels = rng.normal(8, 2, (200, 1)) + rng.normal(0, 0.3, (200, 24)), np.zeros(200, int)
    traits = {"a": list(map(str, first)), "b": list(map(str, second))}

    def followed(categorical):
        return kinds.quality_followed(eigengene, labels, values, measures, ({}, categorical))

    assert followed({"a": traits["a"]}) == ["library_size"]
    assert followed(traits) == [""]


def normalized_by_quantiles(values):
    return np.sort(values, axis=0).mean(axis=1)[values.argsort(axis=0).argsort(axis=0)]


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_the_shadow_that_normalization_casts_of_real_modules_is_technical(seed):
    values, planted = simulate_expression(800, 36, seed, n_modules=4)
    level = values.mean(axis=1, keepdims=True)
    values = level + (values - level) * np.where(planted > 0, 1, 0.4)[:, None]
    network = network_of(normalized_by_quantiles(values))
    in_planted = pd.Series(planted > 0).add_prefix("g")
    is_real = in_planted.groupby(network.nodes.set_index("gene")["module"]).mean().drop(0) > 0.5
    assert (is_real.sum(), (~is_real).sum()) == (4, 1)
    expected = np.where(is_real, "", "common_shift").tolist()
    assert network.modules["quality_measure"].tolist() == expected


@pytest.mark.parametrize("quiet", [1, 2, 3])
def test_a_real_module_of_steady_genes_is_not_technical(quiet):
    values, planted = simulate_expression(800, 100, n_modules=4)
    level = values.mean(axis=1, keepdims=True)
    values = level + (values - level) * np.where(planted == quiet, 0.5, 1)[:, None]
    assert network_of(values).modules["kind"].tolist() == ["coexpression"] * 4
