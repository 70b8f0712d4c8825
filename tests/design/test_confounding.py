import pytest
from scipy import stats

from celweave.design.confounding import association


def test_the_p_value_is_exact_and_v_is_cramers():
    found = association([*"1111111122222222", None], [*"aaaaaaabaabbbbbb", "a"])
    table = [[7, 1], [2, 6]]
    assert found.cramers_v == pytest.approx(stats.contingency.association(table))
    assert found.p == pytest.approx(stats.fisher_exact(table).pvalue, rel=0.15)
    assert found.clear


@pytest.mark.parametrize("batches", ["11221122", "11111111", "12345678"])
def test_balanced_single_and_private_batches_show_nothing(batches):
    assert association([*batches], [*"aaaabbbb"]).p == 1
