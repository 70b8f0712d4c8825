import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from celweave.qc import distributions, similarity
from celweave.qc.association import column_associations
from celweave.qc.probes.residuals import Chip


@given(st.lists(st.integers(0, 3000), min_size=1, max_size=60))
def test_raw_percentiles_from_counts_are_those_of_the_probes(intensities):
    levels, counts = np.unique(np.array(intensities, float), return_counts=True)
    found, density = distributions.raw_distribution(levels, counts)
    logs = np.log2(np.maximum(intensities, 1))
    np.testing.assert_allclose(found, np.percentile(logs, distributions.PERCENTILES), atol=1e-12)
    weights = density * distributions.DENSITY_STEP
    assert weights.sum() == pytest.approx(1)
    assert weights @ distributions.DENSITY_GRID == pytest.approx(logs.mean())


def test_percentiles_skip_missing_values():
    values = np.array([3, np.nan, 1, 8, 2])
    expected = np.nanpercentile(values, distributions.PERCENTILES)
    np.testing.assert_allclose(distributions.percentiles(values), expected)
    assert np.isnan(distributions.percentiles(values[1:2])).all()


def test_residual_summary_agrees_with_the_plain_version_on_an_oblong_chip():
    rng = np.random.default_rng(1)
    rows, cols, n = 60, 100, 3000
    cells, offsets = rng.permutation(rows * cols)[:n], np.arange(0, n + 1, 10)
    y, x = np.divmod(cells, cols)
    position = np.tile(np.linspace(-0.5, 0.5, 10), n // 10)
    inside = (y < 12) & (x >= 78)
    lone = (y // 6 == 5) & (x // 6 == 5)  # one square is not a blemish
    residuals = rng.normal(0, 0.1, n) + 0.4 * position + 3 * inside - 3 * lone
    typical, rle = rng.normal(8, 1, n), rng.normal(size=n // 10).astype(np.float32)

    chip = Chip(["1_at"] * (n // 10), offsets, cells, rows, cols)
    found = chip.summarize(typical + np.repeat(rle, 10) + residuals, typical, rle)

    clipped = residuals.clip(-2, 2)
    image = [[clipped[(y // 6 == i) & (x // 6 == j)].mean() for j in range(17)] for i in range(10)]
    np.testing.assert_allclose(found.image, image, atol=1e-9)
    assert found.spread == pytest.approx(np.median(abs(residuals)) / 0.6745)
    assert found.degradation == pytest.approx(np.polyfit(position, clipped, 1)[0])
    assert found.blemished_percent == pytest.approx(100 * inside.mean())


def test_degradation_is_not_measured_where_probes_are_listed_by_their_place():
    cells = np.sort(np.random.default_rng(2).permutation(2500).reshape(-1, 10)).ravel()
    chip = Chip(["1_at"] * 250, np.arange(0, 2501, 10), cells, 50, 50)
    gradient = cells / 2500
    assert np.isnan(chip.summarize(gradient, np.zeros(2500), np.zeros(250, np.float32)).degradation)


@pytest.mark.parametrize(
    ("name", "size", "expected"),
    [
        ("1007_s_at", 10, 0.5),
        ("2336170", 4, np.nan),
        ("7896736", 25, np.nan),
        ("TC01000001.hg.1", 10, np.nan),
        ("ENSE00001_at", 4, np.nan),
    ],
)
def test_degradation_is_measured_only_on_three_prime_designs(name, size, expected):
    cells, sets = np.random.default_rng(2).permutation(2500), 2500 // size
    chip = Chip([name] * sets, np.arange(0, 2501, size), cells, 50, 50)
    rising = np.tile(np.linspace(0, 0.5, size), sets)
    found = chip.summarize(rising, np.zeros(2500), np.zeros(sets, np.float32))
    assert found.degradation == pytest.approx(expected, nan_ok=True)


def test_controls_are_not_among_the_variable_probesets(monkeypatch):
    monkeypatch.setattr(similarity, "VARIABLE_PROBESETS", 2)
    chosen = similarity.most_variable(np.array([2.0, 9, 1, 3]), np.array([0, 1, 0, 0], bool))
    assert chosen.tolist() == [0, 3]


@pytest.mark.parametrize("shape", [(8, 40), (40, 8)])
def test_components_and_correlations_agree_with_numpy(shape):
    profiles = np.random.default_rng(3).normal(size=shape)
    left, sizes, _ = np.linalg.svd(profiles - profiles.mean(axis=0), full_matrices=False)
    found = similarity.principal_components(profiles)
    np.testing.assert_allclose(abs(found.scores), abs(left * sizes)[:, :5], atol=1e-9)
    np.testing.assert_allclose(found.shares, (sizes**2 / np.sum(sizes**2))[:5])
    np.testing.assert_allclose(similarity.correlation(profiles), np.corrcoef(profiles))


def test_neighbours_agree_with_the_plain_version_across_tiles():
    rng = np.random.default_rng(4)
    n = 300
    profiles, groups = rng.normal(size=(n, 12)), rng.choice(["a", "b", "c", None], n)
    groups[7] = "alone"
    table = similarity.neighbours(profiles, [f"s{i}" for i in range(n)], list(groups))
    r = np.corrcoef(profiles)
    for i in [*range(0, n, 13), 7]:
        found, others = table.iloc[i], np.arange(n) != i
        distances = np.sqrt(((profiles - profiles[i]) ** 2).mean(axis=1))
        to_group = {
            name: np.quantile(distances[groups == name], 0.5, method="higher")
            for name in set(groups) - {groups[i], None}
        }
        own = distances[others & (groups == groups[i])] if groups[i] else []
        assert found.nearest_array == f"s{distances.argsort()[1]}"
        assert found.median_correlation == pytest.approx(np.median(r[i, others]))
        assert found.other_group == min(to_group, key=to_group.get)
        assert found.other_group_distance == pytest.approx(min(to_group.values()))
        expected = np.quantile(own, 0.5, method="lower") if len(own) else np.nan
        assert found.own_group_distance == pytest.approx(expected, nan_ok=True)


def test_columns_are_ranked_by_the_variance_that_they_account_for():
    scores = np.array([[-3, -3, -3, 3, 3, 3], [-1, 0, 1, -1, 0, 1]], float).T
    table = column_associations(
        scores,
        np.array([0.8, 0.1]),
        {"id": list("uvwxyz"), "tissue": list("aaabbb")},
        {"dose": [1, 2, 3, None, 2, 3]},
    )
    assert table["column"].tolist() == ["tissue", "dose", "id"]
    np.testing.assert_allclose(table["variance_share"], [0.8, 0.1, np.nan])
