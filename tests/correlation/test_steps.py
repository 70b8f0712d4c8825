"""From a file of genes to the stored matrix, its lists, and the flagged pairs."""

import h5py
import numpy as np
import pytest

from celweave.correlation import flagged_pairs
from celweave.correlation.biweight import tally
from celweave.correlation.biweight.matrix import Correlator
from celweave.correlation.biweight.tiles import upper_tiles
from celweave.correlation.resources import CorrelationPlan
from celweave.correlation.steps.correlate import correlate_share
from celweave.correlation.stored import read_rows, write_correlation
from celweave.correlation.tables import CorrelationTables, FlagCounts, Measure
from celweave.settings.network import NetworkSettings
from tests.correlation.support import run_correlate, run_stage, write_inputs


def noise(genes, samples=16):
    return np.random.default_rng(1).normal(size=(genes, samples))


def test_shares_give_the_results_of_one_job(tmp_path, monkeypatch):
    monkeypatch.setattr(tally, "MOST_LISTED", 50)
    x = noise(1100)
    x[::70], x[3] = x[0], 1
    whole, joined = tmp_path / "whole", tmp_path / "joined"
    write_inputs(whole, x)
    run_correlate(whole, threads=2)
    write_inputs(joined, x)
    parts = [joined / f"{share}.h5" for share in range(7)]  # one more than there are tiles
    for share, part in enumerate(parts):
        correlate_share(joined / "genes.h5", part, Measure("biweight", 0.2), share, len(parts))
    run_correlate(joined, parts=parts)

    for part in CorrelationTables.UNUSUAL:
        assert (whole / part.path).read_bytes() == (joined / part.path).read_bytes()
    r, stored = Correlator(x).matrix(), CorrelationTables.stored.path
    for block in [np.s_[:, :], np.s_[500:530, 1000:], np.s_[1099:, :5], np.s_[5:5, :]]:
        assert np.array_equal(read_rows(whole / stored, *block), r[block], True)
        assert np.array_equal(read_rows(joined / stored, *block), r[block], True)
    with h5py.File(joined / stored) as file:  # as the manual reads it
        assert np.array_equal(file["values"][:], r, equal_nan=True)
    result = CorrelationTables(whole)
    assert result.summary.unusual_pairs == {"collinear": 16 * 15 // 2, "unusable_gene": 1099}
    assert len(result.unusual_pairs) == 50


def test_unusual_genes_and_pairs_are_listed_by_name(tmp_path):
    genes = ["001", "copy", "flat", "tied", "early", "late", "empty", "=wild"]
    x = noise(8)
    x[1], x[2], x[3, :9], x[7, 5] = x[0], 4, 0, 1e6
    x[4, 8:] = x[5, :7] = x[6] = np.nan
    result = run_stage(tmp_path, x, genes=genes)
    assert result.stored.genes == genes
    assert result.unusual_genes[["symbol", "problem", "correlated"]].to_numpy().tolist() == [
        ["COPY", "duplicate", True],
        ["FLAT", "constant", False],
        ["TIED", "zero_mad", False],
        ["EARLY", "missing_values", True],
        ["LATE", "missing_values", True],
        ["EMPTY", "too_few_samples", False],
        ["=WILD", "huge_outlier", True],
    ]
    assert result.unusual_pairs[["source", "target", "problem"]].to_numpy().tolist() == [
        ["001", "copy", "collinear"],
        ["early", "late", "too_few_samples"],
    ]


def test_a_missing_tile_is_not_stored_as_zeros(tmp_path):
    r = np.ones((600, 600), np.float32)
    tiles = [(tile, r[tile]) for tile in upper_tiles(600)[1:]]
    with pytest.raises(ValueError, match="do not cover"):
        write_correlation(tmp_path / "r.h5", list(map(str, range(600))), tiles, {})


def test_flagged_pairs_expose_a_bad_array(tmp_path, monkeypatch):
    monkeypatch.setattr(flagged_pairs, "MOST_LISTED", 100)
    monkeypatch.setattr(flagged_pairs, "MOST_EXAMINED", 500)
    x = noise(1100, 24)
    x[::12, 7] += 15
    x[5, 0] = np.nan
    result = run_stage(tmp_path, x, threads=2)
    pairs, arrays, points = result.flagged_pairs, result.flagged_arrays, result.flagged_points

    difference = np.triu(abs(Correlator(x, "pearson").matrix() - Correlator(x).matrix()))
    flagged = np.count_nonzero(difference > 0.5)
    assert flagged > 4000
    assert result.flag_counts == FlagCounts(0.5, 1100 * 1099 // 2, flagged, examined=500)
    worst = np.sort(difference, axis=None)[:-101:-1]
    assert abs(pairs["difference"]).to_numpy() == pytest.approx(worst, abs=1e-5)
    assert pairs["samples"].str.contains("s7").all()
    assert result.suspects == ["s7"]
    assert arrays["share"][7] > 0.9

    top = points.query("rank == 1")
    assert top["x"].to_numpy() == pytest.approx(x[int(pairs["source"][0][1:])], rel=1e-5)
    assert set(top["sample"][top["responsible"]]) == set(pairs["samples"][0].split("; "))


def test_one_wild_value_does_not_make_an_array_suspect(tmp_path):
    x = noise(400, 24) + 2 * noise(1, 24)
    x[9, 3] = 60
    result = run_stage(tmp_path, x)
    assert result.flagged_arrays["pairs"][3] > 100
    assert result.suspects == []


@pytest.mark.parametrize(("estimator", "rows"), [("biweight", 60), ("spearman", 0)])
def test_nothing_to_flag_gives_empty_tables(tmp_path, estimator, rows):
    result = run_stage(tmp_path, noise(5, 60), estimator)
    assert (len(result.flagged_pairs), len(result.flagged_points)) == (0, 0)
    assert len(result.flagged_arrays) == rows
    assert "samples" in result.flagged_pairs


def test_only_long_work_on_a_cpu_is_split():
    def plan(genes, estimator="biweight", device="cpu"):
        settings = NetworkSettings(correlation=estimator, device=device)
        return CorrelationPlan(genes, 100, settings, 250_000_000)

    assert [plan(genes).shares for genes in (2, 20_000, 54_675)] == [0, 0, 6]
    assert plan(54_675, device="gpu").shares == plan(54_675, "pearson").shares == 0
    assert plan(9, device="gpu").gpu_resources == {"gpu": 1}
    assert plan(9).gpu_resources == plan(9, "pearson", "gpu").gpu_resources == {}
