import pandas as pd
import pytest

from celweave.explorer.advice import advise, decisions

NAMES = [f"s{i}" for i in range(12)]
TISSUES = {"tissue": ["cortex"] * 9 + ["cerebellum"] * 3}


def arrays(flags, **measures):
    """Each sample's nearest is the next, and the last three are each other's."""
    nearest = [*NAMES[1:9], "s0", "s10", "s11", "s9"]
    table = pd.DataFrame({"sample": NAMES, "nearest_array": nearest})
    table["flags"] = [flags.get(i, "") for i in range(12)]
    sound = {"blemished_percent": 2.0, "nuse_median": 1.06, "missing_percent": 15.0}
    return table.assign(flagged=table["flags"] != "", **sound | measures)


@pytest.mark.parametrize(
    ("flags", "measures", "expected"),
    [
        ("blemish", {}, "keep"),
        ("blemish, isolated", {}, "keep"),
        ("blemish", {"blemished_percent": 7.0}, "keep"),
        ("blemish, nuse", {"blemished_percent": 7.0}, "drop"),
        ("blemish", {"blemished_percent": 12.0}, "drop"),
        ("nuse", {}, "keep"),
        ("nuse", {"nuse_median": 1.2}, "drop"),
        ("degradation, rle_spread", {}, "drop"),
        ("isolated, outlying", {}, "keep"),
        ("shallow", {}, "drop"),
        ("missing", {}, "keep"),
        ("missing", {"missing_percent": 50.0}, "drop"),
        ("mislabelled", {}, "check"),
        ("contradicted", {}, "check"),
    ],
)
def test_a_sample_is_dropped_for_a_grave_fault_or_two_signs(flags, measures, expected):
    advice = advise(arrays({0: flags}, **measures), TISSUES, [], [])
    assert advice["advice"].tolist() == [expected, *[""] * 11]


def test_small_blemishes_and_a_whole_tissue_are_kept_and_told_apart():
    table = arrays(dict.fromkeys(range(4), "blemish") | {9: "rle_spread, isolated"})
    blemished, tissue = decisions(advise(table, TISSUES, NAMES[9:], []), "array")
    assert blemished.decision == "Keep arrays s0, s1, s2 and s3"
    assert tissue.decision == "Keep arrays s9, s10 and s11"
    assert 'tissue "cerebellum"' in tissue.text
    assert not (blemished.warning or tissue.warning)


def test_a_shared_date_is_no_excuse_but_a_subgroup_module_is():
    table = arrays(dict.fromkeys((9, 10, 11), "nuse, rle_spread"))
    dates = {"scan day": TISSUES["tissue"]}
    (dropped,) = decisions(advise(table, dates, [], []), "array")
    assert dropped.decision == "Drop arrays s9, s10 and s11"
    assert "set exclude in the sample sheet" in dropped.text
    assert set(advise(table, dates, [], [NAMES[9:]])["advice"][9:]) == {"keep"}


def test_of_two_duplicates_one_is_dropped():
    table = arrays({0: "duplicate", 8: "duplicate"})
    table.loc[0, "nearest_array"] = "s8"
    assert advise(table, {}, [], [])["advice"][[0, 8]].tolist() == ["keep", "drop"]
