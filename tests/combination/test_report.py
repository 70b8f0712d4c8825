"""What the report says and draws."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Text

import celweave
from celweave.combination.report import figures, findings
from celweave.combination.report.section import combined_section
from celweave.combination.report.shared_traits import SharedTraits
from celweave.combination.tables import CombinedTables, Comparison
from celweave.combination.technical import mostly_technical, technical_sources
from celweave.network.tables import NetworkTables
from celweave.report.section import Plot
from celweave.report.style import styled
from celweave.settings.combine import CombineSettings
from tests.combination.studies import planted, simulate, study

MODULES = pd.DataFrame({"module": [1, 2, 3], "genes": 4, "top_set": ["", "sarcomere", ""]})


@pytest.mark.parametrize("shared, warning", [(62, True), (75, False)])
def test_the_matched_genes_are_counted_and_a_large_loss_is_a_warning(shared, warning):
    studies = pd.DataFrame({"study": ["a", "b"], "genes": [500, 100]})
    genes = pd.DataFrame({"status": ["less_variable"] * shared + ["in_few_studies"] * 400})
    found = findings.matching(studies, genes, "symbol")
    assert found.text.startswith(f"The studies share {shared} genes, matched by symbols.")
    assert found.warning == ("only 62% of the 100 genes of b" in found.text) == warning


def test_technical_and_untested_modules_are_named_and_not_counted():
    table = pd.DataFrame({"study": "a", "tested_in": "b", "module": range(1, 6)})
    table = table.assign(z_summary=[30, 20, 5, 1, np.nan], kind=["", "technical", "", "", ""])
    [found] = findings.preservation(table)
    assert "Of 3 modules of a tested in b, 1 held strongly, 1 weakly, and 1 not" in found.text
    assert "Module 5 could not be tested" in found.text and "leaves out module 2," in found.text


def test_a_consensus_module_is_traced_to_a_technical_one_that_gives_most_of_its_genes():
    values, own = np.zeros((12, 8)), np.array([1, 1, 2, 2, 2, 2, 2, 0, 1, 1, 1, 1])
    male = replace(study("male", values, own), kinds=["coexpression", "technical"])
    table = technical_sources(male, study("consensus", values, np.repeat([1, 2, 3], 4)))
    assert table.to_numpy().tolist() == [[2, 2], [2, 3], [0, 0]]
    sources = mostly_technical(table.assign(study="male", module=[1, 2, 3]), MODULES)
    assert findings.technical_origin(sources, MODULES).text.endswith(
        "Here, consensus module 2 (sarcomere) has 3 of its 4 genes from module 2 of male."
    )


def test_only_shared_traits_are_drawn_and_only_agreement_is_starred():
    network = NetworkTables()
    network.modules = MODULES
    rows = [(1, "age", 0.9, 1, 1), (1, "fat", 0.8, 2, 1), (3, "fat", 0.7, 2, 2)]
    columns = ["module", "trait", "correlation", "studies", "agreeing"]
    tests = pd.DataFrame([*rows, (2, "fat", 0.6, 2, 2)], columns=columns)
    network.module_traits = tests.assign(level="", p=[1e-9, 1e-8, 1e-7, 1e-6], q=1e-5)
    traits = SharedTraits(network, [3], 0.05)
    assert traits.unshared == ["age"]
    assert [text.get_text() for text in traits.figure().axes[0].texts] == [".80", ".60*", ".70"]
    text = findings.clearest_trait(traits.found, MODULES, "studies").text
    assert "fat has the clearest tie, with consensus module 2 (sarcomere)" in text
    assert text.endswith("in 2 of 2 studies.")


def test_numbers_do_not_overprint_and_a_late_module_that_changes_has_one():
    result, kme = CombinedTables(), np.random.default_rng(0).normal(0.6, 0.05, (2, 80))
    table = pd.DataFrame({"study": "a", "versus": "b", "module": range(1, 81)})
    table = table.assign(kme=kme[0], kme_versus=kme[1], p=np.linspace(1, 0, 80))
    result.changed_modules = table.assign(changed=table["p"] < 0.01)
    figure = styled(figures.changes_figure)(result, [])
    figure.draw_without_rendering()
    texts = figure.axes[0].texts
    assert texts[0].get_text() == "80" and len(texts) > 50
    assert not any(a.overlaps(b) for a, b in combinations(map(Text.get_window_extent, texts), 2))


@pytest.mark.slow
def test_a_change_that_comes_from_a_technical_module_is_no_finding():
    labels = planted(300)
    sides = [simulate(labels, 30, seed) for seed in (1, 2)]
    sides[1][labels == 2] = np.random.default_rng(3).permuted(sides[1][labels == 2], axis=1)
    sides[1] += (sides[0].mean(axis=1) - sides[1].mean(axis=1))[:, None]
    sheet = pd.DataFrame({"sample": [f"S{i}" for i in range(60)], "sex": [1] * 30 + [2] * 30})
    matrix = pd.DataFrame(np.hstack(sides), [f"g{i}" for i in range(300)], sheet["sample"])
    result = celweave.coexpression(matrix, sheet, compare_by="sex").conditions
    about = Comparison("sex", "id", CombineSettings(), result.network.settings)

    def written():
        section = styled(combined_section)(result, result.network, about)
        plots = {item.name: item.figure.axes[0] for item in section.items if isinstance(item, Plot)}
        return " ".join(finding.text for finding in section.findings), plots

    text, plots = written()
    assert "modules of sex = 1 tested in sex = 2" in text
    assert "The clearest change is in consensus module 2." in text and "kME" not in text
    assert plots["support"].get_xlabel() == "Levels that support the edge"
    assert list(plots["overlap"].get_yticks()) == [1, 2, 3, 4]
    assert plots["overlap"].images[0].get_array().count() == 3
    explained = result.study_modules["variance_explained"]
    assert sorted(t.get_text() for t in plots["tightness"].texts) == sorted(
        f"{value:.2f}" for value in explained
    )

    table = result.study_modules
    table.loc[1, ["technical_module", "technical_genes"]] = 2, table["genes"][1]
    text = written()[0]
    assert "clearest change" not in text and "from module 2 of sex = 1" in text
