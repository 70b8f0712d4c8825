"""Comparisons that have little or nothing to show still end in tables and a section."""

import numpy as np
import pandas as pd
import pytest

import celweave
from celweave.combination.report.section import combined_section
from celweave.combination.tables import Comparison
from celweave.report.style import styled
from celweave.settings.combine import CombineSettings
from tests.combination.studies import planted, simulate

pytestmark = pytest.mark.slow
LABELS = planted(120, 2)


def compared(values, levels, sheet=None, **settings):
    samples = [f"S{i}" for i in range(len(levels))]
    sheet = pd.DataFrame({"sample": samples, "level": levels, **(sheet or {})})
    matrix = pd.DataFrame(values, [f"g{i}" for i in range(len(values))], samples)
    result = celweave.coexpression(matrix, sheet, compare_by="level", **settings).conditions
    about = Comparison("level", "id", CombineSettings(), result.network.settings)
    section = styled(combined_section)(result, result.network, about)
    assert section.methods and "Comparison of" in repr(result)
    return result


@pytest.mark.parametrize("labels, settings", [(0 * LABELS, {}), (LABELS, {"modules": False})])
def test_without_modules_there_is_nothing_to_hold_or_change(labels, settings):
    result = compared(simulate(labels, 24, 1), ["a", "b"] * 12, {"age": range(24)}, **settings)
    assert result.preservation.empty and result.network.modules.empty
    assert result.changed_modules.empty and result.changed_genes.empty
    assert result.network.edges.empty == (not labels.any())


def test_genes_that_are_missing_or_flat_in_one_level_are_left_out():
    values = simulate(LABELS, 40, 1)
    values[np.random.default_rng(1).random(values.shape) < 0.05] = np.nan
    values[0, :14], values[1, :14] = np.nan, 8
    result = compared(values, ["consensus"] * 14 + ["b"] * 26, method="tree", min_module_size=10)
    assert list(result.studies["study"]) == ["b", "level consensus"]
    assert not {"g0", "g1"} & set(result.network.nodes["gene"])
    assert result.preservation["z_summary"].max() > 2


def test_the_same_subjects_in_both_levels_are_not_twice_the_evidence():
    own, rng = simulate(0 * LABELS, 20, 1), np.random.default_rng(2)
    values = np.hstack([own, own]) + rng.normal(0, 0.05, (len(own), 40))
    donors = {"donor": [f"d{i}" for i in range(20)] * 2}
    assert compared(values, ["before"] * 20 + ["after"] * 20, donors).network.edges.empty
