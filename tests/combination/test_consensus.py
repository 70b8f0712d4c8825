from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from celweave.combination.edges import Null, candidate_pairs, consensus_edges
from celweave.combination.pooling import consensus_genes, gather
from celweave.combination.result import Combined
from celweave.combination.steps.consensus import add_consensus
from celweave.combination.steps.studies import Studies
from celweave.combination.traits import combined_tests
from celweave.design.roles import StudyDesign, Variable
from celweave.network.clustering.profiles import deviations, profiles
from celweave.network.null_tail import bin_edges
from celweave.settings.network import BuildSettings
from celweave.study.members import Member
from tests.combination.studies import gene_names, planted, simulate, study

LABELS = planted()
PEARSON = BuildSettings(correlation="pearson")


def students_null(own):
    size, r = len(own.samples), bin_edges()
    p = 2 * stats.t.sf(r * np.sqrt((size - 2) / (1 - r**2)), size - 2)
    return Null(np.array([size]), p.clip(1e-12)[None])


def combine(parts, share=0.8):
    result = Combined()
    members = [Member(part.name, len(part.samples), len(part.genes)) for part in parts]
    studies, nulls = Studies(members, parts.__getitem__), map(students_null, parts)
    add_consensus(result, result.network, studies, nulls, None, PEARSON, share, 1, 1)
    return result


def test_the_consensus_finds_the_modules_and_ignores_each_studys_levels():
    parts = [study(name, simulate(LABELS, 20, ord(name)), LABELS) for name in "abc"]
    result = combine(parts)
    found = result.network.nodes["module"].to_numpy()
    assert np.mean(found == LABELS) > 0.95
    assert list(result.network.eigengenes["sample"]) == [s for p in parts for s in p.samples]
    shifted = replace(parts[1], values=2 * parts[1].values + np.arange(len(LABELS))[:, None])
    again = combine([parts[0], shifted, parts[2]]).network
    assert list(again.nodes["module"]) == list(found)
    assert list(again.edges["p"]) == pytest.approx(list(result.network.edges["p"]), rel=0.01)


def test_a_study_may_lack_a_whole_module_and_a_trait():
    parts = [study(name, simulate(LABELS, 20, ord(name)), LABELS) for name in "abc"]
    for position, part in enumerate(parts[:2]):
        weight = Variable("weight", part.values[LABELS == 4].mean(axis=0).tolist())
        parts[position] = replace(part, design=StudyDesign([weight]))
    parts[2] = replace(
        parts[2],
        genes=[g + "x" * (m == 4) for g, m in zip(parts[2].genes, LABELS.tolist(), strict=True)],
    )
    result = combine(parts, share=0.6)
    assert result.study_modules.query("module == 4")["genes"].tolist()[2] == 0
    best = result.network.module_traits.iloc[0]
    assert (best["module"], best["studies"], best["agreeing"]) == (4, 2, 2)
    assert set(result.network.genes["status"]) == {"chosen", "in_few_studies"}


def test_the_summary_of_many_studies_is_small_and_holds_their_mean_correlation():
    sizes = [20, 60] * 12
    parts = [study(f"s{i}", simulate(LABELS, size, i), LABELS) for i, size in enumerate(sizes)]
    evidence = gather(parts, consensus_genes(parts, 1, None), sum(sizes))
    views = [profiles(deviations(part.values)).damped for part in parts]
    mean = np.average([view @ view.T for view in views], axis=0, weights=sizes)
    assert evidence.factors.shape[1] == 300 and len(evidence.pooled.samples) < 830
    errors = (evidence.factors @ evidence.factors.T - mean)[np.triu_indices(len(mean), 1)]
    assert np.abs(errors).max() < 0.04


def edges_of(parts):
    pairs = np.array(np.triu_indices(len(parts[0].genes), 1))
    tests = [(part, students_null(part)) for part in parts]
    return consensus_edges(tests, gene_names(len(parts[0].genes)), pairs, PEARSON)[0]


def test_an_edge_weighs_the_studies_by_size_and_names_those_that_support_it():
    rng, parts, own = np.random.default_rng(1), [], []
    for name, size, slope in [("large", 80, 0.8), ("none", 20, 0), ("opposed", 12, -3)]:
        values = rng.standard_normal((3, size))
        values[1] += slope * values[0]
        parts.append(study(name, values, np.zeros(3, int)))
        own.append((size, *stats.pearsonr(values[0], values[1])))
    sizes, r, p = np.array(own).T
    [edge] = edges_of(parts).itertuples()
    assert (edge.source, edge.target, edge.samples, edge.studies) == (0, 1, 112, 3)
    assert (edge.support, edge.supported_by) == (1, "large")
    assert edge.pearson == pytest.approx(np.tanh(np.average(np.arctanh(r), weights=sizes)))
    z = np.sqrt(sizes) @ (np.sign(r) * stats.norm.isf(p / 2)) / np.sqrt(sizes.sum())
    assert edge.p == pytest.approx(2 * stats.norm.sf(z), rel=0.02)


def test_unrelated_genes_get_no_edge():
    none = np.zeros(200, int)
    assert edges_of([study(name, simulate(none, 15, ord(name)), none) for name in "abcd"]).empty


def test_opposed_genes_are_candidates_too():
    factors = np.random.default_rng(1).normal(0, 0.1, (50, 20)).astype(np.float32)
    factors[7] = -factors[3]
    assert [3, 7] in candidate_pairs(factors, 1, 1).T.tolist()


def test_tests_of_a_shared_trait_add_up_or_cancel():
    rows = [
        ("Weight", "", 50, 0.3, 0.03),
        ("weight", "", 50, 0.3, 0.03),
        ("age", "", 50, 0.3, 0.03),
        ("age", "", 50, -0.3, 0.03),
        ("stage", "", 50, np.nan, 0.03),
        ("stage", "", 50, np.nan, 0.2),
        ("sex", "M", 50, -0.3, 0.03),
    ]
    tests = pd.DataFrame(rows, columns=["trait", "level", "samples", "correlation", "p"])
    table = combined_tests(tests.assign(module=1, pearson=0.0), ["module"]).set_index("trait")
    expected = {
        "Weight": 2 * stats.combine_pvalues([0.015, 0.015], "stouffer").pvalue,
        "age": 1,
        "stage": stats.combine_pvalues([0.03, 0.2]).pvalue,
        "sex": 0.03,
    }
    assert table["p"].to_dict() == pytest.approx(expected)
    assert table["agreeing"][["Weight", "age", "sex"]].tolist() == [2, 1, 1]
