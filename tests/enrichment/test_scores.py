import numpy as np
import pytest
from scipy import sparse, stats

from celweave.enrichment.background import background_of
from celweave.enrichment.scores import compare_votes, nearest, score_edges
from celweave.enrichment.voting import sets_to_score, vote
from tests.enrichment.made_sets import gene_sets, random_sets

GENES = 600
# Each set has a dozen genes of one planted module, and a dozen others.
RANDOM = np.random.default_rng(0)
SETS = gene_sets(
    {
        f"s{i}": [*(30 * (i % 20) + RANDOM.choice(30, 12)), *RANDOM.choice(GENES, 12)]
        for i in range(80)
    },
    range(GENES),
)
BACKGROUND = background_of(SETS, SETS.rows)


def planted(random, noise):
    return np.repeat(random.normal(size=(20, 30)), 30, 0) + noise * random.normal(size=(GENES, 30))


def votes_of(values):
    return vote(nearest(np.corrcoef(values[BACKGROUND.gene_of_node >= 0])), BACKGROUND.sets)


@pytest.mark.parametrize("density", [0, 0.01, 0.3])
def test_a_sets_score_is_the_area_under_the_curve(density):
    random = np.random.default_rng(1)
    linked = (random.random((100, 100)) < density) & ~np.eye(100, dtype=bool)
    sets = random.random((20, 100)) < 0.2
    shares = (sets.astype(int) @ linked.T) / np.maximum(linked.sum(axis=1), 1)
    plain = [
        stats.mannwhitneyu(share[inside], share[~inside]).statistic / inside.sum() / (~inside).sum()
        for share, inside in zip(shares, sets, strict=True)
    ]
    ours = vote(sparse.csr_array(linked.astype(int)), sparse.csr_array(sets.astype(int)))
    assert ours.by_set == pytest.approx(plain)


def test_a_network_is_above_chance_only_with_its_own_names():
    random = np.random.default_rng(2)
    ends = np.nonzero(np.triu(np.corrcoef(planted(random, 1)) > 0.45, 1))
    whole, by_set = score_edges(SETS, BACKGROUND, ends, 1)
    assert whole["above_chance"].item()
    assert whole["auroc"].item() == pytest.approx(by_set["auroc"].mean())
    assert whole["auroc"].item() > 0.65
    # In a tight module a member has one member fewer around it than an outsider has.
    assert 0.47 < whole["chance"].item() < 0.5
    for _ in range(5):
        order = random.permutation(GENES)
        shuffled = score_edges(SETS, BACKGROUND, (order[ends[0]], order[ends[1]]), 1)[0]
        assert not shuffled["above_chance"].item()


def test_probesets_of_one_gene_do_not_vote_for_each_other():
    sets = gene_sets(random_sets(np.random.default_rng(3), 200, 30), np.arange(400) // 2)
    twins = np.arange(0, 400, 2), np.arange(1, 400, 2)
    whole, _ = score_edges(sets, background_of(sets, sets.rows), twins, 1)
    assert (whole["auroc"].item(), whole["above_chance"].item()) == (0.5, False)


def test_near_copies_and_small_sets_are_not_scored():
    sets = gene_sets({"a": range(20), "b": range(19), "c": range(5), "d": range(99)}, range(99))
    assert sets_to_score(background_of(sets, sets.rows).sets).tolist() == [0]


@pytest.mark.slow
def test_equally_good_methods_are_within_noise_and_a_worse_one_is_not():
    random, false_alarms = np.random.default_rng(4), 0
    for _ in range(20):
        values = planted(random, 1.2)
        noises = {"a": 0.3, "b": 0.3, "c": 0.3, "worse": 2.5}
        noisy = {
            name: values + sd * random.normal(size=values.shape) for name, sd in noises.items()
        }
        table = compare_votes({name: votes_of(found) for name, found in noisy.items()})
        assert not table["within_noise"].iloc[3]
        false_alarms += not table["within_noise"].iloc[:3].all()
    assert false_alarms <= 1
