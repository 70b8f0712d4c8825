import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from celweave.numerics import linear_model
from celweave.numerics.linear_model import LinearModel, fit_models, tiles


def plain_fit(y, terms, nuisance, groups, between):
    """One gene, with a column for each group or a row for each."""
    used = np.isfinite(y) & (groups >= 0)
    members = (groups[used, None] == np.unique(groups[used])).astype(float)
    y, terms, nuisance = y[used], terms[used], nuisance[used]
    if between:
        mean = (members / members.sum(axis=0)).T
        y, terms, nuisance = mean @ y, mean @ terms, mean @ nuisance
    reduced = np.column_stack([np.ones(len(y)) if between else members, nuisance])
    full = np.column_stack([reduced, terms])
    squares = [((y - x @ np.linalg.lstsq(x, y, 1e-9)[0]) ** 2).sum() for x in (reduced, full)]
    ranks = [np.linalg.matrix_rank(x, 1e-9) for x in (reduced, full)]
    inverse, last = np.linalg.pinv(full, 1e-9), slice(reduced.shape[1], None)
    estimable = np.isclose(np.diag(inverse @ full), 1, atol=1e-9, rtol=0)
    effects = np.where(estimable, inverse @ y, np.nan)[last]
    variances = np.where(estimable, (inverse**2).sum(axis=1), np.nan)[last]
    sums = [squares[0] - squares[1], ranks[1] - ranks[0], squares[1], len(y) - ranks[1]]
    return [*effects, *variances, *sums]


@given(st.integers(0, 1000), st.booleans(), st.sampled_from([1, 4, 12]), st.sampled_from([0, 0.4]))
def test_every_gene_gets_its_own_least_squares(seed, between, group_count, missing):
    rng = np.random.default_rng(seed)
    groups = rng.integers(-1, group_count, 30)
    terms = (rng.integers(3, size=(30, 1)) == [1, 2]).astype(float)
    number = rng.normal(size=30)
    nuisance = np.column_stack([number, 2 * number, groups % 2])
    values = rng.normal(8, 1, (6, 30))
    values[2:][rng.random((4, 30)) < missing] = np.nan
    values[0, terms.sum(axis=1) == 0] = np.nan  # the reference level is lost
    fit = LinearModel(terms, nuisance, groups, between).fit(values)
    parts = [fit.effect(0), fit.effect(1), fit.variances, fit.explained, fit.rank, fit.residual]
    plain = [plain_fit(y, terms, nuisance, groups, between) for y in values]
    np.testing.assert_allclose(np.column_stack([*parts, fit.df]), plain, rtol=1e-5, atol=1e-7)


def test_constant_and_empty_genes_explain_nothing():
    values = np.array([[0.1] * 6, [np.nan] * 6, [1e6 + 0.1] * 3 + [1e6 + 0.3] * 3])
    fit = LinearModel(np.repeat([[0.0], [1]], 3, 0), np.empty((6, 0)), np.zeros(6, int)).fit(values)
    np.testing.assert_array_equal(fit.share, [np.nan, np.nan, 1])
    assert fit.df.tolist() == [4, 0, 4]
    assert fit.effect(0)[2] == pytest.approx(0.2)


def test_blocks_and_threads_change_nothing(monkeypatch):
    monkeypatch.setattr(linear_model, "_TILE_VALUES", 1)
    rng = np.random.default_rng(1)
    values = np.where(rng.random((700, 20)) < 0.02, np.nan, rng.normal(size=(700, 20)))
    blocks = np.split(values, [5, 100, 100, 128, 600])
    assert [len(tile) for tile in tiles(blocks)] == [128] * 5 + [60]
    model = LinearModel(rng.normal(size=(20, 2)), np.empty((20, 0)), np.arange(20) % 3)
    assert np.array_equal(fit_models([model], blocks, 3)[0].effects, model.fit(values).effects)
