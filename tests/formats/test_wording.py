import pytest

from celweave.formats.wording import percent


@pytest.mark.parametrize(
    "share, text",
    [(0, "0%"), (1e-4, "under 0.1%"), (0.994, "99%"), (0.9967, "over 99%"), (1, "100%")],
)
def test_a_percentage_is_never_rounded_to_none_or_all(share, text):
    assert percent(share) == text
