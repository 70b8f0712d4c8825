"""The check of memory, and the allocations that the declared memory relies on."""

import re
import tracemalloc
from dataclasses import asdict

import numpy as np
import pytest
from scipy import sparse
from threadpoolctl import threadpool_limits

from celweave.design.roles import Dependence, Variable
from celweave.enrichment import overlap
from celweave.enrichment.leads import choose_leads
from celweave.errors import InputError
from celweave.network import shuffles
from celweave.network.clustering import resampling
from celweave.network.clustering.members import confirmed_members
from celweave.network.clustering.placement import place_profiles
from celweave.network.clustering.profiles import Profiles, units
from celweave.network.resources import (
    check_memory,
    estimate_edges_mb,
    limit_calibration_threads,
    modules_mb,
    most_threads,
)


@pytest.mark.parametrize("how", [{}, {"in_memory": True}, {"in_memory": True, "tree": False}])
def test_too_many_genes_are_refused_with_a_number_that_fits(how):
    with pytest.raises(InputError, match="54,675 genes") as refusal:
        check_memory(54_675, 100, available_mb=8000, **how)
    fitting = int(re.search(r"network.genes to (\d+)", str(refusal.value))[1])
    check_memory(fitting, 100, 8000, **how)
    with pytest.raises(InputError):
        check_memory(fitting + 100, 100, 8000, **how)


def test_the_modules_of_a_whole_chip_ask_for_under_2_gb_on_any_machine():
    assert modules_mb(54_675, 100, tree=False, threads=most_threads(54_675)) < 2000


@pytest.mark.parametrize("thread_count", [1, 16])
def test_a_small_network_of_many_samples_declares_its_calibration(thread_count):
    permutation_mb = 16_384 * 5000 * 2 / 1e6
    few_samples, many_samples = (estimate_edges_mb(100, n, thread_count) for n in (10, 5000))
    assert many_samples - few_samples > permutation_mb


def test_concurrent_calibrations_are_limited_only_in_large_studies():
    assert limit_calibration_threads(3600, 134, threads=8) == 8
    assert limit_calibration_threads(10_000, 5000, threads=8) == 1


def trace_peak_bytes(function, *arguments):
    """Return the peak of Python's and NumPy's allocations during the call."""
    tracemalloc.start()
    try:
        function(*arguments)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def make_profiles(gene_count, sample_count):
    return units(np.random.default_rng(0).standard_normal((gene_count, sample_count), np.float32))


def make_memberships(row_count, gene_count, density, seed):
    mask = np.random.default_rng(seed).random((row_count, gene_count)) < density
    return sparse.csr_array(mask.astype(np.int32))


def make_batch_resampling(sample_count):
    batch = Variable("batch", ["a", "b"] * (sample_count // 2), ["a", "b"])
    return resampling.Resampling(sample_count, Dependence(removed=[batch]))


def test_chunked_permutations_equal_unchunked(monkeypatch):
    sampler = shuffles.Shuffles(np.repeat(np.arange(6), [2, 2, 2, 3, 3, 1]))
    expected = sampler.draw(50, np.random.default_rng(0))
    monkeypatch.setattr(shuffles, "_CHUNK_VALUE_COUNT", 30)
    np.testing.assert_array_equal(sampler.draw(50, np.random.default_rng(0)), expected)


@pytest.mark.parametrize("samples_per_subject", [1, 2])
def test_permutations_grow_by_two_bytes_per_index(samples_per_subject):
    def trace_draw(sample_count):
        sampler = shuffles.Shuffles(np.arange(sample_count) // samples_per_subject)
        return trace_peak_bytes(sampler.draw, 2000, np.random.default_rng(0))

    assert trace_draw(800) - trace_draw(400) < 3 * 2000 * 400


def test_chunked_residuals_equal_unchunked(monkeypatch):
    sampler, profiles = make_batch_resampling(20), make_profiles(50, 20)
    expected = sampler.shuffled_genes(profiles, 100)
    monkeypatch.setattr(resampling, "_CHUNK_VALUE_COUNT", 130)
    np.testing.assert_allclose(sampler.shuffled_genes(profiles, 100), expected, atol=1e-7)


def test_residuals_have_no_float64_copy_of_all_genes():
    def trace_residuals(gene_count):
        rows = make_profiles(gene_count, 500)
        profiles = Profiles(rows, rows, np.isfinite(rows))
        return trace_peak_bytes(make_batch_resampling(500).net, profiles)

    assert trace_residuals(8000) - trace_residuals(4000) < 10 * 4000 * 500  # two float32 views


def test_membership_null_holds_one_shuffled_view_at_a_time():
    rows = make_profiles(20, 500)
    arguments = Profiles(rows, rows, np.isfinite(rows)), np.arange(20) % 3
    peak_bytes = trace_peak_bytes(confirmed_members, *arguments, resampling.Resampling(500))
    assert peak_bytes < 8 * 6000 * 500  # one view in float32, and its permutations in int16


def test_sample_gram_matrix_is_decomposed_without_a_copy():
    with threadpool_limits(1):
        peak_bytes = trace_peak_bytes(place_profiles, make_profiles(50, 800))
    assert peak_bytes < 14 * 800**2  # in float32 and float64, without all 800 eigenvectors


def test_chunked_overlaps_equal_unchunked(monkeypatch):
    groups = make_memberships(5, 400, 0.1, seed=0)
    sets = sparse.vstack([groups, make_memberships(40, 400, 0.1, seed=1), groups], format="csr")
    expected = overlap.significant_overlaps(groups, sets, groups)
    assert len(expected.set) >= 10
    monkeypatch.setattr(overlap, "_CHUNK_PAIR_COUNT", 30)
    observed = overlap.significant_overlaps(groups, sets, groups)
    np.testing.assert_equal(asdict(observed), asdict(expected))


def test_overlaps_do_not_hold_every_pair_of_group_and_set(monkeypatch):
    monkeypatch.setattr(overlap, "_CHUNK_PAIR_COUNT", 10_000, raising=False)
    groups = make_memberships(100, 200, 0.2, seed=0)

    def trace_overlaps(set_count):
        sets = make_memberships(set_count, 200, 0.2, seed=1)
        return trace_peak_bytes(overlap.significant_overlaps, groups, sets, groups)

    assert trace_overlaps(2000) - trace_overlaps(1000) < 8 * 100 * 1000


def test_lead_selection_holds_no_matrix_of_set_pairs():
    set_count = 2000
    shared = make_memberships(5, 100, 0.2, seed=0)[np.arange(set_count) % 5]
    log_p, sizes = np.linspace(-50, -10, set_count), np.full(set_count, 30)
    assert len(choose_leads(shared, log_p, sizes)) == 5
    assert trace_peak_bytes(choose_leads, shared, log_p, sizes) < set_count**2
