from celweave.formats.wording import counted, listed, percent


def test_lists_name_at_most_so_many():
    assert [listed("abcd"[:n], 3) for n in range(5)] == [
        "",
        "a",
        "a and b",
        "a, b and c",
        "a, b, c and 1 more",
    ]


def test_counts_and_shares():
    assert [counted(n, "array") for n in (1, 1000)] == ["1 array", "1,000 arrays"]
    assert [percent(share) for share in (0, 1e-5, 0.034, 0.5)] == [
        "0%",
        "under 0.1%",
        "3.4%",
        "50%",
    ]
