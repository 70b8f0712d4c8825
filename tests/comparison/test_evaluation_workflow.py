"""The evaluation as a user runs it."""

import shutil

import numpy as np
import pandas as pd
import pytest
import yaml

from celweave import InputError
from celweave.comparison.result import Evaluation
from celweave.formats.results import read_json, read_result, write_table
from celweave.simulate.study import simulate_study
from tests.commands import celweave, jobs_of, study_flags

pytestmark = pytest.mark.slow


def evaluate(folder, flags, **config):
    """Run up to the figures. Return a reader of tables, the section, and the jobs that ran."""
    (folder / "config.yaml").write_text(yaml.safe_dump(config))
    out = folder / "out"
    words = "--config", folder / "config.yaml", "--out", out, "--", "evaluation/figures"
    jobs = jobs_of(celweave("run", *flags, *words))
    logs = "evaluate_method/*", "compare_methods*", "baseline_*", "evaluation_section*"
    texts = [log.read_text() for name in logs for log in (out / "work/logs").glob(name)]
    assert len(texts) >= len(logs)
    assert "Warning" not in "".join(texts)
    page = read_json(out / "work/report/evaluation.json")
    return (lambda name: read_result(out / f"evaluation/{name}.tsv")), page, jobs


def plots(page):
    return {item["stem"].split("/")[-1] for item in page["items"] if item["kind"] == "plot"}


def test_latin_square(data, tmp_path):
    folder = data / "latin_square"
    flags = "--layout", folder / "layout.tsv.gz", "--samples", folder / "sampleinfo.txt"
    table, page, _ = evaluate(tmp_path, [folder / "cel", *flags])
    pooled = table("spike_in_slopes").query("probeset == 'pooled'").set_index("method")
    assert len(pooled) == 6
    assert pooled.slope["quantile"] == pytest.approx(0.6524, abs=1e-4)
    assert table("not_computed").analysis.tolist() == ["Dilution regression"]
    assert len(plots(page)) == 11

    # The triplicates are the whole study, so their own quantile run must give affy's numbers.
    rma = pd.read_csv(folder / "affy_rma.tsv.gz", sep="\t", index_col=0)
    doses = pd.read_csv(folder / "sampleinfo.txt", sep="\t", index_col=0)
    first, second = rma.filter(like="a99"), rma.filter(like="b99")
    true = np.log2(doses.where(doses > 0)).diff(-5).iloc[0]
    bias = (first.mean(axis=1) - second.mean(axis=1) - true).abs().sum()
    sensitivity = table("baseline_sensitivity")
    assert len(sensitivity) == 10
    assert sensitivity.total_abs_bias[8] == pytest.approx(bias, abs=1e-3)
    variance = table("variance").query("method == 'quantile'").set_index("probeset")
    expected = (first.var(axis=1) + second.var(axis=1)).drop(doses.columns) / 2
    assert (variance.variance_log2 - expected).abs().quantile(0.999) < 1e-4


def test_two_arrays_and_nothing_else(tmp_path):
    study = simulate_study(tmp_path, "plain", n_arrays=2, n_probesets=60)
    flags = study_flags(study)[:3]
    table, page, _ = evaluate(tmp_path, flags, normalization={"methods": ["none"]})
    assert len(table("not_computed")) == 5
    assert table("variance").empty
    assert plots(page) == {"densities", "ma_before", "pairwise"}
    with pytest.raises(InputError, match="no spike-ins"):
        Evaluation(tmp_path / "out").plot_spike_in()

    table, page, jobs = evaluate(tmp_path, flags, normalization={"methods": ["scaling"]})
    assert jobs["evaluate_method"] == 1
    assert "baseline_sensitivity" not in jobs
    assert sorted(table("summary").method) == ["none", "scaling"]


def test_a_dilution_survives_only_if_amounts_are_normalized_apart(tmp_path):
    study = simulate_study(tmp_path, n_arrays=27, n_probesets=400)
    sheet = read_result(study.samples)
    names = [f"$x_{i}$ <b>" if i else "001" for i in range(27)]
    write_table(study.samples, sheet.assign(sample=names, group="=" + sheet.group + "$_$"))
    settings = {"methods": ["quantile"]}
    table, page, _ = evaluate(tmp_path, study_flags(study), normalization=settings)
    slopes = table("summary").set_index("method").dilution_slope
    assert slopes["none"] > 0.6
    assert abs(slopes["quantile"]) < 0.05
    assert table("not_computed").empty
    assert {"dilution", "spike_in", "baseline_ma", "variance_log2"} <= plots(page)

    result = Evaluation(tmp_path / "out")
    assert (result.methods, result.samples) == (["none", "quantile"], names)
    assert result.plot_ma("quantile").axes and result.plot_variance("natural").axes
    shutil.copytree(tmp_path / "out/evaluation", tmp_path / "bare/evaluation")
    bare = Evaluation(tmp_path / "bare")
    assert "001" in set(bare.densities["sample"])
    assert "Least noise" in bare._repr_html_()
    assert bare.plot_spike_in().axes and bare.plot_baseline_ma().axes
    with pytest.raises(InputError, match="work/ was deleted"):
        bare.plot_ma()

    settings["within"] = "amount"
    table, page, _ = evaluate(tmp_path, study_flags(study), normalization=settings)
    assert table("summary").dilution_slope.to_numpy() == pytest.approx(slopes["none"], abs=0.05)
