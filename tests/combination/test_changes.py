import numpy as np
import pytest
from scipy.stats import false_discovery_control

from celweave.combination.changes import find_changes
from celweave.combination.steps.changes import add_changes
from celweave.combination.steps.studies import Studies
from celweave.combination.tables import CombinedTables
from celweave.combination.thinning import thinned
from celweave.study.members import Member
from tests.combination.peer import livers
from tests.combination.studies import parts_changed, planted, simulate, study

LABELS = planted(300, 4)


def changes(first, second, subjects=None, threads=1):
    subjects = subjects or list(range(first.shape[1] + second.shape[1]))
    return find_changes((first, second), subjects, LABELS, 0 * LABELS, 1, threads)


def test_planted_changes_are_found_and_no_others():
    first, second = simulate(LABELS, 60, 1), simulate(LABELS, 60, 2)
    rng, flipped = np.random.default_rng(3), np.flatnonzero(LABELS == 1)[:3]
    second[LABELS == 3] = rng.permuted(second[LABELS == 3], axis=1)
    second[flipped] *= -1
    found = changes(first, second)
    assert list(found.modules.query("q <= 0.05").index) == [3]
    assert found.modules["kme"][3] > 0.6 and abs(found.modules["kme_versus"][3]) < 0.2
    called, truth = (
        set(found.genes.query("q <= 0.05").index),
        {*flipped, *np.flatnonzero(LABELS == 3)},
    )
    assert called >= set(flipped) and len(called & truth) > 0.8 * len(truth)
    assert len(called - truth) <= 0.1 * len(called)
    assert found.genes.equals(changes(first, second, threads=3).genes)


def test_a_gene_in_no_module_whose_tie_changes_sign_is_found():
    first, second = simulate(LABELS, 60, 1), simulate(LABELS, 60, 2)
    gene, member = np.flatnonzero(LABELS == 0)[0], LABELS == 2
    first[gene], second[gene] = first[member].mean(axis=0), -second[member].mean(axis=0)
    row = changes(first, second).genes.loc[gene]
    assert row["module"] == 2 and row["q"] < 0.01


def test_levels_and_scales_are_no_change_and_one_wild_sample_moves_little():
    first, second = simulate(LABELS, 40, 1), simulate(LABELS, 40, 2)
    clean, moved = changes(first, second).modules, 3 * second + 5
    assert list(changes(first, moved).modules["z"]) == pytest.approx(list(clean["z"]), abs=1e-3)
    moved[:, 0] += 50
    wild = changes(first, moved).modules
    assert list(wild["kme_versus"]) == pytest.approx(list(clean["kme_versus"]), abs=0.03)


def test_repeated_samples_of_a_subject_do_not_make_changes():
    def repeated(seed):
        values = np.repeat(simulate(LABELS, 10, seed), 4, axis=1)
        return values + np.random.default_rng(seed).normal(0, 0.05, values.shape)

    first, second = repeated(1), repeated(2)
    assert (changes(first, second).genes["p"] < 0.05).mean() > 0.2
    subjects = np.repeat(range(20), 4).tolist()
    assert (changes(first, second, subjects).genes["p"] < 0.05).mean() < 0.1


@pytest.mark.slow
def test_halves_of_the_liver_do_not_differ(data):
    values = livers(data)[0].dropna().to_numpy()[:1000]
    found = [parts_changed(values, seed, share=0.5 if seed % 2 else 0.25) for seed in range(20)]
    for level in ("modules", "submodules", "genes"):
        tables = [getattr(one, level) for one in found]
        # At a rate of 5%, 4 or more of 20 have a chance of 2%.
        assert sum(table["q"].min() <= 0.05 for table in tables) <= 3
        assert np.mean([(table["p"] <= 0.05).mean() for table in tables]) < 0.08


def test_the_rate_holds_over_all_the_comparisons():
    parts = [study(name, simulate(LABELS, 20, ord(name)), LABELS) for name in "abc"]
    result, members = CombinedTables(), [Member(part.name, 20, 300) for part in parts]
    result.pooled = parts[0]
    add_changes(result, Studies(members, parts.__getitem__), True, 0.05, 1, 1)
    for table, count in (result.changed_modules, 4), (result.changed_genes, 300):
        assert len(table) == 3 * count
        assert list(table["q"]) == pytest.approx(false_discovery_control(table["p"]))


def test_a_change_is_found_when_only_one_side_has_repeated_samples():
    first, second = simulate(LABELS, 60, 1), simulate(LABELS, 60, 2)
    second[LABELS == 3] = np.random.default_rng(3).permuted(second[LABELS == 3], axis=1)
    subjects = [*np.repeat(range(30), 2), *range(30, 90)]
    assert list(changes(first, second, subjects).modules.query("q <= 0.05").index) == [3]


def false_alarms(make_sides, subjects, shares=(1, 1), runs=20):
    """The runs that report any changed gene. At a rate of 5%, over 3 of 20 have a chance of 2%."""
    found = [
        find_changes(make_sides(seed), subjects, LABELS, 0 * LABELS, seed, shares=shares).genes
        for seed in range(runs)
    ]
    return sum(genes["q"].min() <= 0.05 for genes in found)


@pytest.mark.parametrize("alike", [0, 0.9])
@pytest.mark.parametrize("sizes", [([1] * 10, [8] * 10), ([6] * 10, [1] * 50)])
def test_subjects_of_unequal_sizes_make_no_changes(sizes, alike):
    def side(sizes, seed):
        shared = np.repeat(simulate(LABELS, len(sizes), seed), sizes, axis=1)
        own = simulate(LABELS, sum(sizes), seed + 200)
        return np.sqrt(alike) * shared + np.sqrt(1 - alike) * own

    subjects = np.repeat(range(sum(map(len, sizes))), np.concatenate(sizes)).tolist()
    assert false_alarms(lambda s: (side(sizes[0], s), side(sizes[1], s + 100)), subjects) <= 3


def test_removing_small_batches_makes_no_changes():
    def side(seed):
        pairs = simulate(LABELS, 48, seed).reshape(len(LABELS), 24, 2)
        return (pairs - pairs.mean(axis=2, keepdims=True)).reshape(len(LABELS), 48)

    assert false_alarms(lambda s: (side(s), side(s + 100)), list(range(96)), (0.5, 0.5)) <= 3


@pytest.mark.parametrize(
    ("first", "second", "kept"),
    [
        ([0, 1, 2], [3, 3, 4, 4], [1, 1, 1, 1, 1]),
        ([0, 0, 1, 1, 1], [2, 2, 2, 3, 3], [2, 3, 3, 2]),
        ([0, 1, 1, 1, 1], [2, 2, 3, 3, 3], [1, 3, 1, 3]),
        ([0, 0, 0, 1], [0, 1, 2, 2], [4, 2, 2]),
    ],
)
def test_subjects_are_thinned_only_to_match_the_other_side(first, second, kept):
    subjects = np.array(first + second)
    keep = thinned(subjects, np.arange(len(subjects)) < len(first), np.random.default_rng(1))
    assert np.bincount(subjects[keep]).tolist() == kept


def test_a_side_of_one_subject_shows_no_change():
    found = changes(simulate(LABELS, 8, 1), simulate(LABELS, 20, 2), [0] * 8 + [*range(1, 21)])
    assert not (found.genes["q"] <= 0.05).any()
