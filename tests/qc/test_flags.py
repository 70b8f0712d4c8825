import numpy as np
import pandas as pd
import pytest

from celweave.qc.flags import flag_arrays, poorly_fitting_groups
from tests.qc.studies import EXPECTED_FLAG, real_arrays, simulated_flags

SOUND = {
    "raw_median": 7.0,
    "rle_median": 0.0,
    "rle_iqr": 0.2,
    "nuse_median": 1.0,
    "blemished_percent": 0.1,
    "degradation": 0.0,
    "nearest_distance": 0.2,
    "own_group_distance": 0.2,
    "other_group": "other",
    "other_group_distance": 0.6,
}


def study(groups, rows=(), **changes):
    """Sound arrays, one for each letter of `groups`, but for the `changes` to some rows."""
    table = pd.DataFrame({"sample": f"s{i}", "group": None} | SOUND for i in range(len(groups)))
    table["group"] = [None if letter == "." else letter for letter in groups]
    for name, value in changes.items():
        table.loc[list(rows), name] = value
    return table


def flags_of(table):
    return table["flags"][table["flagged"]].to_dict()


@pytest.mark.parametrize("groups", ["aaabbbccc", "aabbccdd", "......", "abcdef"])
@pytest.mark.parametrize(
    ("flag", "column", "within", "beyond"),
    [
        ("blemish", "blemished_percent", 0.9, 1.1),
        ("degradation", "degradation", 0.25, 0.35),
        ("degradation", "degradation", -0.25, -0.35),
        ("nuse", "nuse_median", 1.04, 1.06),
        ("rle_spread", "rle_iqr", 0.38, 0.42),
        ("rle_shift", "rle_median", -0.15, -0.25),
        ("brightness", "raw_median", 8.5, 8.7),
        ("brightness", "raw_median", 5.5, 5.3),
        ("isolated", "nearest_distance", 0.38, 0.42),
    ],
)
def test_each_rule_starts_at_its_stated_limit(groups, flag, column, within, beyond):
    assert flags_of(flag_arrays(study(groups, [1], **{column: within}))) == {}
    table = flag_arrays(study(groups, [1], **{column: beyond}))
    assert flags_of(table) == {1: flag}
    assert (table["reason"] != "").tolist() == table["flagged"].tolist()


def test_a_varied_study_is_not_flagged_at_its_ends():
    table = study("." * 9, range(9), degradation=np.linspace(-0.6, 0.6, 9))
    assert flags_of(flag_arrays(table)) == {}


def test_a_group_that_differs_as_a_whole_is_reported_and_not_flagged():
    table = study("aaabbbccc", [6, 7, 8], rle_iqr=0.9, raw_median=5, nuse_median=1.12)
    assert flags_of(flag_arrays(table)) == {}
    assert poorly_fitting_groups(table) == ["c"]


def test_two_bad_arrays_do_not_excuse_each_other_beside_a_sound_replicate():
    table = flag_arrays(study("aaabbb", [0, 1], nuse_median=1.12))
    assert flags_of(table) == {0: "nuse", 1: "nuse"}


def test_large_blemishes_are_flagged_even_on_every_array():
    assert flag_arrays(study("..", [0, 1], blemished_percent=12))["flagged"].all()


@pytest.mark.parametrize("fault", EXPECTED_FLAG)
@pytest.mark.parametrize("n_arrays", [6, 12])
def test_a_simulated_fault_is_flagged_and_nothing_else(fault, n_arrays):
    found = flags_of(simulated_flags("plain", n_arrays, 5, {2: fault}, n_probesets=1000))
    assert list(found) == [2]
    assert EXPECTED_FLAG[fault] in found[2]


def test_several_faults_in_one_study_are_each_flagged():
    faults = {0: "scratch", 3: "degraded", 7: "mislabelled", 10: "bubble"}
    table = simulated_flags("plain", 12, 6, faults)
    assert set(flags_of(table)) == set(faults)
    assert all(EXPECTED_FLAG[fault] in table["flags"][i] for i, fault in faults.items())
    assert 'resembles the group "A"' in table["reason"][7]


@pytest.mark.slow
@pytest.mark.parametrize(("design", "n"), [("plain", 6), ("plain", 12), ("example", 36)])
def test_clean_simulated_studies_rarely_raise_a_flag(design, n):
    assert sum(simulated_flags(design, n, seed, {})["flagged"].any() for seed in range(40)) <= 2


def test_two_protocols_raise_no_flag_and_swapped_labels_do(data):
    arrays = real_arrays(data / "hgfocus")
    assert flags_of(arrays.flags(list("aaabbbcccddd"))) == {}
    assert flags_of(arrays.flags([None] * 12)) == {}
    assert flags_of(arrays.flags(list("abababcccddd"))) == {1: "mislabelled", 4: "mislabelled"}


def test_the_two_visibly_blemished_latin_square_arrays_are_flagged(data):
    table = real_arrays(data / "latin_square").flags(list("ababab"))
    assert flags_of(table) == {3: "blemish", 4: "blemish"}
