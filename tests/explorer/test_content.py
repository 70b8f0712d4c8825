"""What the page is given, and how a large study is cut to fit."""

import string

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from celweave.design.roles import StudyDesign, Variable
from celweave.explorer import content
from celweave.explorer.highlights import highlights
from celweave.explorer.stages import Stages
from celweave.explorer.values import encode_rows
from celweave.formats.results import read_result
from celweave.qc.assess import assess
from celweave.qc.tables import QualityTables, Samples
from celweave.settings.network import PairSettings
from celweave.simulate.network import simulate_expression
from celweave.traits.steps.genes import relate_genes
from tests.network.driver import build

GENES, SAMPLES = 240, 40


def decoded(text, low, high):
    digits = np.array([f"{string.ascii_letters}{string.digits}+/".index(c) for c in text])
    codes = (64 * digits[::2] + digits[1::2]).reshape(len(low), -1)
    return np.where(codes == 4095, np.nan, low[:, None] + codes / 4094 * (high - low)[:, None])


@given(arrays(float, (3, 5), elements=st.floats(-20, 20) | st.just(np.nan)))
def test_values_come_back_within_half_a_step(rows):
    np.testing.assert_allclose(decoded(*encode_rows(rows)), rows, atol=20 / 4094 + 1e-4)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    values, planted = simulate_expression(GENES, SAMPLES, n_modules=3)
    numeric = {"weight": values[planted == 1].mean(axis=0).tolist()}
    build(folder, values, numeric, genes=200)
    design = StudyDesign([Variable("weight", numeric["weight"])])
    relate_genes(
        expression=folder / "all.h5", gene_info=folder / "info", to=folder, design=design, threads=1
    )
    names, unknown = Stages.of(folder).network.chosen.samples, [None] * SAMPLES
    qc = assess(Samples(names, unknown, unknown, {}, numeric), values.T, {}, {})
    qc.save(folder, *QualityTables.OF_SAMPLES)
    return folder


def packed(folder):
    info = read_result(folder / "info", ["gene", "symbol"])
    return content.Content(Stages.of(folder), folder / "all.h5", info, PairSettings())


def test_a_small_study_is_whole(folder):
    whole, network = packed(folder), Stages.of(folder).network
    rows = whole.study["rows"]
    values = decoded(whole.values, rows["low"], rows["high"])
    assert whole.limits == []
    assert whole.study["genes"]["gene"][:200] == network.nodes["gene"].tolist()
    np.testing.assert_allclose(values[rows["ofGene"][:200]], network.chosen.values, atol=0.005)
    assert len(whole.study["comparisons"][0]["gene"]) == len(rows["ofGene"]) == GENES


def test_a_large_study_keeps_what_matters_and_says_what_went(folder, monkeypatch):
    limits = {"VALUES": 120 * SAMPLES, "GENES": 220, "EDGES": 200, "GENE_TESTS": 50, "SET_TESTS": 1}
    for name, most in limits.items():
        monkeypatch.setattr(content, f"MOST_{name}", most)
    cut, network = packed(folder), Stages.of(folder).network
    assert len(cut.limits) >= len(limits)
    assert len(cut.values) == 2 * 120 * SAMPLES
    has_values = cut.study["rows"]["ofGene"] >= 0
    assert has_values[:200][network.nodes["hub"]].all()
    assert has_values[cut.study["comparisons"][0]["gene"][:10]].all()
    edges = cut.study["edges"]
    assert len(edges["r"]) == 200
    assert {*edges["source"], *edges["target"]} == set(np.flatnonzero(network.nodes["degree"]))


def test_a_module_that_follows_a_trait_leads_unless_it_is_technical(folder):
    stages = Stages.of(folder)
    module = stages.network.module_traits["module"][0]
    first, *_, last = highlights(stages, 0.05)
    assert first.title.text == f"Module {module}"
    assert "rise with weight" in first.text
    assert last.title.address == "#trait/weight?comparison=0"
    stages.network.modules.loc[module - 1, "kind"] = "technical"
    assert first.title not in [found.title for found in highlights(stages, 0.05)]
