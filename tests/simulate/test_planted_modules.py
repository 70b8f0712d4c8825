import numpy as np

from celweave.simulate.network import simulate_expression


def test_genes_correlate_within_their_module_only():
    values, modules = simulate_expression(400, 200, seed=3, n_modules=4)
    sizes = np.bincount(modules)[1:]
    assert len(sizes) == 4
    assert (np.diff(sizes) < 0).all()
    r = np.corrcoef(values)
    together = (modules[:, None] == modules) & (modules > 0)
    assert r[together].min() > 0.15
    assert np.abs(r[~together & ~np.eye(400, dtype=bool)]).mean() < 0.08


def test_outliers_come_in_the_share_asked_for():
    values, _ = simulate_expression(300, 200, seed=3, outlier_share=0.02)
    deviation = np.abs(values - np.median(values, axis=1, keepdims=True))
    z = deviation / (1.4826 * np.median(deviation, axis=1, keepdims=True))
    assert 0.015 < (z > 3.5).mean() < 0.022
