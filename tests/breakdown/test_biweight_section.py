import shutil

import numpy as np
import pytest

from celweave.breakdown.result import Breakdown
from celweave.breakdown.steps.section import write_biweight_section
from celweave.breakdown.steps.study import run_study
from celweave.errors import InputError
from celweave.formats.results import read_json
from tests.correlation.support import run_stage

SAMPLES = ["$bad_{<b>", *(f"{i:03}" for i in range(1, 24))]


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    run_study(folder, len(SAMPLES), 0.2, repetitions=20, seed=1)
    return folder


def section_for(folder, study, values, estimator, in_subgroup=0):
    shutil.copytree(study, folder, dirs_exist_ok=True)
    genes = [f"$g{i}" for i in range(len(values))]
    run_stage(folder, values, estimator, genes=genes, samples=SAMPLES)
    (folder / "nodes").write_text(
        "module\n" + "1\n" * in_subgroup + "0\n" * (len(values) - in_subgroup)
    )
    (folder / "modules").write_text(
        "module\tkind\tsubgroup_samples\n" + "1\tsubgroup\t001; 002; 003\n" * bool(in_subgroup)
    )
    paths = [folder / name for name in ("genes.h5", "nodes", "modules", "page.json", "figures")]
    write_biweight_section(*paths, folder, folder, group=None, seed=1)
    page = read_json(folder / "page.json")
    return page, " ".join(item.get("text") or item["title"] for item in page["items"])


def test_a_bad_array_and_odd_genes_are_named(tmp_path, study):
    values = np.random.default_rng(1).standard_normal((40, len(SAMPLES)))
    values[:20, 0], values[-1], values[-2] = 15, 3, values[-3]
    page, text = section_for(tmp_path, study, values, "biweight")
    (blame,) = [found["text"] for found in page["findings"] if "outlier-driven" in found["text"]]
    assert blame.startswith(SAMPLES[0])
    assert "1 constant and 1 duplicated" in text
    assert "breakdown of 0.2" in page["methods"][0]
    assert {"flagged_pairs", "flagged_samples", "study_bias", "practical_breakdown"} < {
        path.stem for path in (tmp_path / "figures").glob("*.pdf")
    }
    assert "pairs_beyond" in Breakdown(tmp_path)._repr_html_()


@pytest.mark.parametrize(
    ("estimator", "reason", "method"),
    [
        ("biweight", "In none of 3 gene pairs", "Tukey's biweight"),
        ("spearman", "network.correlation is spearman", "Spearman's correlation"),
    ],
)
def test_no_flags_give_a_reason_and_no_empty_figure(tmp_path, study, estimator, reason, method):
    values = np.random.default_rng(1).standard_normal((3, len(SAMPLES)))
    page, text = section_for(tmp_path, study, values, estimator)
    assert reason in text
    assert method in page["methods"][0]
    assert bool(page["citations"]) == (estimator == "biweight")
    assert not list((tmp_path / "figures").glob("flagged*"))


@pytest.mark.slow
def test_a_subgroups_genes_do_not_count_as_faults(tmp_path, study):
    values = np.random.default_rng(1).standard_normal((40, len(SAMPLES)))
    values[:20, 1:4] = 15
    page, _ = section_for(tmp_path, study, values, "biweight", in_subgroup=20)
    assert "3 samples stand out together in 1 module" in page["findings"][-1]["text"]
    assert Breakdown(tmp_path).advice.query("scattered_outliers >= 2")["pairs_beyond"].max() == 0


def test_the_result_shows_itself_before_there_is_advice(study):
    result = Breakdown(study)
    assert "at 24 samples" in repr(result)
    assert "Tables: estimates, limits, study" in repr(result)
    assert result.plot_limits().legends[0].texts[-1].get_text() == "This study (24 samples)"
    with pytest.raises(InputError, match="one_wild"):
        result.plot_estimates("wild")
