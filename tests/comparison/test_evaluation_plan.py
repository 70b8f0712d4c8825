import pytest

from celweave.comparison import plan as evaluation_plan
from celweave.errors import InputError
from celweave.formats.design import Design
from celweave.settings.resolve import resolve
from celweave.study.plan import Plan


def plan_of(n=6, config=None, **design):
    blank = {"groups": [None] * n, "categorical": {}, "numeric": {}, "spikes": {}}
    design = {"samples": [f"s{i}" for i in range(n)]} | blank | design
    config = resolve({"source": "cel"} | (config or {}), [])
    unused = {"n_genes": 9, "n_excluded": 0, "notes": [], "inputs": [], "prepared": {}}
    return Plan(
        config=config,
        design=Design(**design, excluded=[False] * n, notes=[]),
        **unused,
        array_blocks=[[]],
        batches=[list(range(n))],
    )


def omitted(plan):
    return dict(evaluation_plan.omissions(plan))


def test_a_full_design_omits_nothing():
    doses = [1, 1, 1, 2, 2, 2]
    assert not omitted(
        plan_of(groups=list("aaabbb"), numeric={"Amount": doses}, spikes={"p": doses})
    )


def test_each_omission_has_its_reason():
    reasons = omitted(plan_of(2))
    assert len(reasons) == 4
    assert "column named 'group'" in reasons["Variance within replicates"]
    assert "has one" in omitted(plan_of(groups=list("aabcde")))["Baseline sensitivity"]
    flat = omitted(plan_of(2, spikes={"p": [0, 4]}, numeric={"dilution": [0, 5]}))
    assert "fewer than two" in flat["Spike-in regressions and the rank on bias"]
    assert "fewer than two" in flat["Dilution regression"]


def test_cyclic_loess_is_reported_missing_only_where_the_user_did_not_choose():
    assert "Cyclic loess" in omitted(plan_of(101))
    assert "Cyclic loess" not in omitted(plan_of(100))
    assert "Cyclic loess" not in omitted(plan_of(101, {"normalization": {"methods": ["quantile"]}}))


def test_one_method_is_compared_with_unnormalized_data():
    plan = plan_of(config={"normalization": {"methods": ["scaling"]}})
    assert evaluation_plan.compared_methods(plan) == ["none", "scaling"]


def test_adding_a_method_changes_no_other_methods_job():
    one, two = ({"normalization": {"methods": m}} for m in (["quantile"], ["quantile", "scaling"]))
    assert evaluation_plan.setup(plan_of(config=one)) == evaluation_plan.setup(plan_of(config=two))


def test_tissues_split_a_dilution_but_groups_and_identifiers_do_not():
    columns = {"id": list("1234567"), "group": list("aabcdef"), "tissue": list("LLLCCCM")}
    design = plan_of(7, categorical=columns, numeric={"ug": [1, 1, 8, 1, 8, 0, 4]}).design
    assert evaluation_plan.dilution_series(design, "ug") == [[0, 1, 2], [3, 4]]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"dilution": "amont"}, "Did you mean 'amount'"),
        ({"baseline_groups": ["a"]}, "two different groups"),
        ({"baseline_groups": ["a", "a"]}, "two different groups"),
        ({"baseline_groups": ["a", "c"]}, "'c' is no group of two or more"),
    ],
)
def test_settings_that_the_sheet_cannot_meet_are_refused(settings, message):
    plan = plan_of(5, {"evaluation": settings}, groups=list("aabbc"), numeric={"amount": [1] * 5})
    with pytest.raises(InputError, match=message):
        evaluation_plan.check_evaluation(plan.config, plan.design)
