import numpy as np
import pytest

from celweave.combination.overlap import overlaps
from celweave.combination.preservation import preservation
from celweave.combination.set_statistics import set_statistics
from celweave.combination.steps.preservation import both_ways
from celweave.combination.tables import Permutations
from celweave.correlation.tables import Measure
from tests.combination import peer
from tests.combination.studies import planted, simulate, study
from tests.oracle import run_r

LABELS = planted()
BIWEIGHT = Permutations(Measure("biweight", 0.2), 50, 1)


def plain_statistics(reference, tested):
    """From the values, as the paper defines them."""
    pairs, found = np.triu_indices(len(reference), 1), []
    for values in (reference, tested):
        r = np.corrcoef(values)
        z = (values - values.mean(1, keepdims=True)) / values.std(1, keepdims=True)
        kme = np.corrcoef(np.linalg.svd(z).Vh[0], values)[0, 1:]
        found.append((r[pairs], ((1 + r) / 2) ** 12, kme))
    (own_r, own_adjacency, own_kme), (r, adjacency, kme) = found
    return [
        np.mean(np.sign(own_r) * r),
        adjacency[pairs].mean(),
        np.mean(kme**2),
        abs(np.mean(np.sign(own_kme) * kme)),
        np.corrcoef(own_adjacency.sum(1), adjacency.sum(1))[0, 1],
        abs(np.corrcoef(own_kme, kme)[0, 1]),
        np.corrcoef(own_r, r)[0, 1],
    ]


@pytest.mark.parametrize("size", [5, 33, 120])
def test_the_kernel_gives_the_papers_statistics(size):
    rng = np.random.default_rng(size)
    signs = rng.choice([-1, 1], (len(LABELS), 1))
    first, second = (signs * simulate(LABELS, 30, seed) for seed in (1, 2))
    genes = np.argsort(LABELS != 1, kind="stable")[:size]
    choices = np.array([genes, rng.permutation(genes)])
    r = [np.corrcoef(values).astype(np.float32) for values in (first[genes], second)]
    found = set_statistics(*r, choices, r[1][genes[0]])
    expected = [plain_statistics(first[genes], second[choice]) for choice in choices]
    assert found == pytest.approx(np.array(expected), abs=2e-3)


def test_a_broken_module_alone_fails_to_hold_whatever_the_threads():
    first, second = simulate(LABELS, 40, 1), simulate(LABELS, 40, 2)
    second[LABELS == 2] = np.random.default_rng(3).permuted(second[LABELS == 2], axis=1)
    [table] = preservation(first, second, [LABELS], BIWEIGHT)
    assert table["z_summary"][2] < 2 and table["median_rank"].idxmax() == 2
    assert table["z_summary"].drop(2).min() > 5
    assert table.equals(preservation(first, second, [LABELS], BIWEIGHT, threads=3)[0])


def test_shuffled_data_preserve_nothing():
    labels = planted(1000, 25)
    shuffled = np.random.default_rng(3).permuted(simulate(labels, 30, 2), axis=1)
    [table] = preservation(simulate(labels, 30, 1), shuffled, [labels], BIWEIGHT)
    assert table["z_summary"].max() < 2


def test_a_module_is_not_tested_in_the_samples_that_defined_it():
    first, noise = study("a", simulate(LABELS, 30, 1), LABELS), simulate(0 * LABELS, 30, 2)
    second = study("b", np.hstack([first.values, noise]), 0 * LABELS)
    second.samples[:30] = first.samples
    table = both_ways(first, second, BIWEIGHT, 1).preservation
    assert list(table["module"]) == [1, 2, 3, 4] and table["z_summary"].max() < 2


def test_a_module_whose_genes_the_other_study_lacks_keeps_its_row():
    first, second = (study(name, simulate(LABELS, 20, ord(name)), LABELS) for name in "ab")
    for row in np.flatnonzero(LABELS == 4):
        second.genes[row] = f"other{row}"
    table = both_ways(first, second, BIWEIGHT, 1).preservation.query("study == 'a'")
    assert list(table["best_match"]) == [1, 2, 3, 0]
    assert table["genes"].iloc[3] == 0 and np.isnan(table["z_summary"].iloc[3])


def test_overlap_names_both_parts_of_a_split_module():
    first, second = np.repeat([1, 2, 0], [60, 40, 100]), np.repeat([3, 1, 2, 0], [20, 40, 40, 100])
    table = overlaps(first, second)
    assert table[["first", "second", "overlap"]].to_numpy().tolist() == [
        [1, 1, 40],
        [1, 3, 20],
        [2, 2, 40],
    ]
    assert list(table["jaccard"]) == pytest.approx([2 / 3, 1 / 3, 1])


@pytest.mark.slow
def test_the_livers_agree_with_wgcna(data, tmp_path):
    female, male = (table.dropna().iloc[:600] for table in peer.livers(data))
    female, male = female.align(male, join="inner", axis=0)
    labels, count = peer.tree_labels(female), 30
    run_r(peer.r_code(tmp_path, female, male, labels, count), tmp_path)
    theirs, test = peer.read_answer(tmp_path), Permutations(Measure("pearson", 0.2), 1000, 1)
    [ours] = preservation(female.to_numpy(), male.to_numpy(), [labels], test)
    for name, their_name in peer.STATISTICS.items():
        assert list(ours[name]) == pytest.approx(list(theirs[their_name]), abs=1e-3)
    # A Z from so many permutations has about this relative error, through their deviation.
    error, ratios = 1 / np.sqrt(2 * count), np.log(theirs["Zsummary.pres"] / ours["z_summary"])
    assert ratios.abs().max() < 3 * error and abs(ratios.mean()) < 3 * error / np.sqrt(len(ratios))
