import pytest

from celweave.qc.scan_dates import (
    compared_groups,
    confounded_columns,
    confounding,
    count_by_day,
    scan_days,
)
from celweave.qc.tables import Samples


def judged(days, groups):
    """One letter for each array; a dot is unknown."""
    return confounding(*([None if c == "." else c for c in text] for text in (days, groups)))


@pytest.mark.parametrize(
    ("days", "groups"),
    [
        ("111222", "aaabbb"),
        ("1122", "aabb"),
        ("11332244", "aaaabbbb"),  # each group has its own days, in turns
        ("12345678", "aaaabbbb"),  # one group after the other
        ("1111111222222222", "aaaaaaaabbbbbbbb"),
        ("131313222131313131313", "aaabbbcccdddeeefffggg"),  # only one group is apart
        ("11.22.9", "aaabbb."),
    ],
)
def test_confounded(days, groups):
    assert judged(days, groups).confounded


@pytest.mark.parametrize(
    ("days", "groups"),
    [
        ("111111", "aaabbb"),
        ("123123", "aaabbb"),
        ("112113", "aaabbb"),
        ("13572468", "aaaabbbb"),  # every array on its own day, in turns
        ("111222", "aaaaaa"),
        ("111222", "abcdef"),
        ("......", "aaabbb"),
        ("111222", "......"),
    ],
)
def test_not_confounded(days, groups):
    assert not judged(days, groups).confounded


def test_counts_leave_out_undated_arrays():
    days = scan_days(["2020-03-02T09:00:00", "2020-03-02T17:30:00", None, "2020-01-05T10:00:00"])
    table = count_by_day(days, ["a", "a", "a", None])
    assert table.to_numpy().tolist() == [["2020-01-05", "", 1], ["2020-03-02", "a", 2]]


def test_days_that_nearly_settle_the_groups_are_found():
    """Six of eight days hold one group, and the groups take turns."""
    days = ["aaaaa", "bbbb", "aaaaaaabbbb", "bbbb", "aaaa", "aaaabbbbbbb", "aaa", "bbbb"]
    found = judged("".join(str(i) * len(day) for i, day in enumerate(days)), "".join(days))
    assert found.confounded
    assert found.test.startswith("Cramér's V 0.75, p ")


def test_other_columns_are_checked_unless_they_record_a_batch_or_subject():
    columns = {"disease": "aaabbb", "sex": "fmfmfm", "Batch": "xxxyyy", "donor": "uuuvvv"}
    columns = {name: list(cells) for name, cells in columns.items()}
    samples = Samples([*"123456"], [*"ghgiji"], [], columns, nuisance=["donor"])
    assert confounded_columns(list("111222"), samples) == ["disease"]
    assert compared_groups(samples)[:2] == ["a / f", "a / m"]
