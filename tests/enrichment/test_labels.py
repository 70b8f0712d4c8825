import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from celweave.enrichment.background import background_of
from celweave.enrichment.labels import enrich
from celweave.enrichment.overlap import log_tail
from celweave.enrichment.tables import top_sets
from tests.enrichment.made_sets import gene_sets, random_sets


def enriched(sets, modules, submodules=None, gene_of_row=None, **options):
    sets = gene_sets(sets, range(len(modules)) if gene_of_row is None else gene_of_row, **options)
    submodules = np.zeros(len(modules), int) if submodules is None else submodules
    return enrich(sets, background_of(sets, sets.rows[: len(modules)]), modules, submodules)


@given(st.integers(2, 30_000), st.floats(0, 1), st.floats(0, 1), st.floats(0, 1))
def test_the_tail_is_scipys(total, a, b, c):
    in_set, drawn = (1 + int(share**3 * (total - 2)) for share in (a, b))
    least, most = in_set * drawn // total + 1, min(in_set, drawn)
    shared = least + int(c**3 * (most - least))
    ours = log_tail(*(np.array([n]) for n in (shared, in_set, drawn)), total)
    assert ours[0] == pytest.approx(
        stats.hypergeom.logsf(shared - 1, total, in_set, drawn), abs=1e-8
    )


def test_the_table_equals_a_plain_test_of_every_pair():
    random = np.random.default_rng(1)
    modules = np.repeat([1, 2, 3, 0], 150)
    submodules = np.where(modules % 3, np.arange(600) // 50 + 1, 0)
    # Some genes have two rows, some rows have no gene, and the last 100 are not in the network.
    gene_of_row = np.where(np.arange(700) % 11, np.arange(700) * 4 // 5, -1)
    sets = random_sets(random, 560, 40, 40)
    sets |= {f"true{i}": [*range(start, start + 25), 470] for i, start in enumerate([0, 60, 130])}
    table, summary = enriched(sets, modules, submodules, gene_of_row)

    universe = set(gene_of_row[:600]) & set().union(*sets.values())
    tested = {name: universe & set(genes) for name, genes in sets.items()}
    tested = {name: genes for name, genes in tested.items() if len(genes) >= 5}
    groups = {(m, 0): modules == m for m in (1, 2, 3)}
    groups |= {(1 + (s > 3), s): submodules == s for s in range(1, 7)}
    plain = {}
    for key, nodes in groups.items():
        genes = universe & set(gene_of_row[:600][nodes])
        for name, members in tested.items():
            shared = genes & members
            p = stats.hypergeom.sf(len(shared) - 1, len(universe), len(members), len(genes))
            fold = len(shared) / len(genes) / (len(members) / len(universe))
            plain[*key, name] = [len(shared), fold, p, ", ".join(sorted(f"g{g}" for g in shared))]
    q = dict(zip(plain, stats.false_discovery_control([v[2] for v in plain.values()]), strict=True))

    assert (summary.background, summary.tested_sets) == (len(universe), len(tested))
    keys = [(row.module, row.submodule, row.set) for row in table.itertuples()]
    assert set(keys) == {key for key in plain if q[key] <= 0.05}
    for key, row in zip(keys, table.itertuples(), strict=True):
        assert [row.overlap, row.fold, row.p] == pytest.approx(plain[key][:3], 1e-9, 0)
        assert row.genes == plain[key][3]
        assert row.q == pytest.approx(q[key], 1e-9, 0)
    assert top_sets(table, "module").keys() == {1, 2}
    assert top_sets(table, "submodule")[1] == "true0"


def test_the_most_specific_strong_set_leads_its_near_copies():
    sets = {
        "broad": [*range(40), *range(500, 502)],
        "specific": range(35),
        "too weak to lead": range(21),
        "another matter": range(45, 60),
        "everything": range(1000),
    }
    table, _ = enriched(sets, (np.arange(1000) < 60).astype(int))
    assert table["set"].tolist() == ["specific", "another matter", "broad", "too weak to lead"]
    assert table["lead"].tolist() == ["specific", "another matter", "specific", "specific"]
    assert table["p"].idxmin() == 2
    assert top_sets(table, "module") == {1: "specific"}


def test_broad_go_terms_are_not_tested_but_a_users_large_set_is():
    sets, modules = {"large": range(600), "all": range(2000)}, (np.arange(2000) < 100).astype(int)
    assert enriched(sets, modules)[0]["set"].tolist() == ["large"]
    assert enriched(sets, modules, from_go=True)[0].empty


def test_a_lone_list_of_markers_is_tested_against_all_genes():
    table, summary = enriched({"markers": range(20)}, (np.arange(1000) < 50).astype(int))
    assert (summary.background, table["set"].tolist()) == (1000, ["markers"])


def test_a_module_is_not_labelled_just_because_others_fill_the_other_sets():
    sets = {"first": range(300), "every third": range(0, 1000, 3)}
    modules = np.repeat([1, 2, 0], [300, 150, 550])
    assert top_sets(enriched(sets, modules)[0], "module") == {1: "first"}


def test_no_modules_and_no_gene_in_a_set():
    assert enriched({"a": range(20)}, np.zeros(100, int))[0].empty
    assert enriched({"a": range(20)}, np.ones(10, int), gene_of_row=[-1] * 10)[0].empty


def test_shuffled_symbols_seldom_give_a_set():
    random = np.random.default_rng(2)
    sets, modules = random_sets(random, 2000, 200), np.arange(2000) // 100
    shuffles = (random.permutation(2000) for _ in range(100))
    assert sum(len(enriched(sets, modules, None, rows)[0]) > 0 for rows in shuffles) <= 5


def test_many_true_sets_in_some_modules_do_not_label_the_others():
    random = np.random.default_rng(3)
    modules = np.arange(8000) // 40 + 1
    sets = {
        f"s{i}": [*(40 * (i % 50) + random.choice(40, 15)), *random.choice(8000, 20 + i % 150)]
        for i in range(2000)
    }
    labelled = list(top_sets(enriched(sets, modules)[0], "module"))
    assert labelled[:50] == list(range(1, 51))
    assert len(labelled[50:]) <= 0.05 * 150
