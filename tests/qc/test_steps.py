import shutil

import numpy as np
import pytest

from celweave.errors import InputError
from celweave.qc import assess
from celweave.qc.distributions import percentiles
from celweave.qc.result import QualityControl
from celweave.qc.tables import Samples
from tests.qc.driver import run_section, run_tables, simulated_arrays


@pytest.fixture(scope="module")
def six(tmp_path_factory):
    return simulated_arrays(tmp_path_factory.mktemp("six"), 6, 1000, faults={1: "bubble"})


def plots(page):
    return [item["stem"].split("/")[-1] for item in page["items"] if item["kind"] == "plot"]


def paragraphs(page):
    return " ".join(item["text"] for item in page["items"] if item["kind"] == "paragraph")


@pytest.mark.parametrize("method", ["quantile", "cyclic_loess"])
def test_tables_do_not_depend_on_blocks_or_threads(six, tmp_path, method):
    groups = list("aaabbb")
    whole = run_tables(tmp_path / "whole", six, method=method, groups=groups)
    cut = run_tables(tmp_path / "cut", six, 7, 25_000, 3, method, groups=groups)
    for part in (*whole.OF_SAMPLES, *whole.OF_PROBES):
        assert (whole.folder / part.path).read_bytes() == (cut.folder / part.path).read_bytes()
    assert whole.arrays["flagged"].tolist() == [i == 1 for i in range(6)]


def test_section_warns_of_a_flag_and_of_dates_and_keeps_names_as_text(six, tmp_path):
    names = ["001", "$x^$ <script>", "NA", "=1+1", "x", "é\"'{}"]
    tables = run_tables(
        tmp_path / "qc",
        six,
        samples=names,
        groups=["_$a"] * 3 + ["NA"] * 3,
        scan_dates=["2020-01-01T10:00:00"] * 3 + ["2020-02-01T10:00:00"] * 2 + [None],
        categorical={"$sex^$": ["f", "m", None] * 2},
        numeric={"age": [30, None, 50, 41, 22, 60]},
    )
    assert tables.arrays["sample"].tolist() == names
    page = run_section(tables)
    warnings = [finding["text"] for finding in page["findings"] if finding["warning"]]
    assert "$x^$ <script>: blemishes" in page["findings"][0]["text"]
    assert len(warnings) == 1
    assert "confounded" in warnings[0]
    assert "the groups were largely scanned apart" in page["items"][-1]["caption"]
    expected = ["raw_intensity", "rle_nuse", "residual_images", "correlation", "pca", "scan_dates"]
    assert plots(page) == expected
    assert {text.get_text() for text in tables.plot_residual_images().axes[0].texts} == set(names)
    assert "&lt;script&gt;" in tables._repr_html_()
    assert tables.plot_pca("age").axes[0].get_title("left") == "age"
    with pytest.raises(InputError, match="Did you mean 'age'"):
        tables.plot_pca("ages")


def test_tables_and_figures_outlive_the_work_folder(six, tmp_path):
    run_tables(tmp_path / "qc", six, groups=list("aaabbb"))
    shutil.rmtree(tmp_path / "qc/work")
    qc = QualityControl(tmp_path / "qc")
    assert qc.flagged["sample"].tolist() == ["s1"]
    assert "6 arrays\n  Flagged: 1." in repr(qc)
    assert qc.raw_density["log2_intensity"].max() == 20
    assert qc.plot_pca().axes[0].get_title("left") == "group"
    for plot in (qc.plot_raw_intensity, qc.plot_rle_nuse, qc.plot_correlation):
        assert plot().axes
    with pytest.raises(InputError, match="no scan dates"):
        qc.plot_scan_dates()


def test_expression_alone_is_judged_by_the_rules_that_it_allows():
    values = np.random.default_rng(1).normal(size=(8, 500))
    values[3] *= 4
    rle = np.array([percentiles(row) for row in values - np.median(values, axis=0)])
    qc = assess.assess(Samples(list("abcdefgh"), [None] * 8, [None] * 8), values, {"rle": rle}, {})
    assert qc.rules["flag"].tolist() == ["mislabelled", "rle_spread", "rle_shift", "isolated"]
    assert qc.arrays.query("flagged")["sample"].tolist() == ["d"]


def test_one_scan_day_is_stated_and_not_drawn(six, tmp_path):
    dates = [f"2020-01-01T1{hour}:00:00" for hour in range(6)]
    page = run_section(run_tables(tmp_path / "qc", six, groups=list("aaabbb"), scan_dates=dates))
    assert "scan_dates" not in plots(page)
    assert "All scan dates are 2020-01-01" in paragraphs(page)


def test_two_arrays_get_what_two_can_show_and_the_reason(tmp_path):
    page = run_section(run_tables(tmp_path / "qc", simulated_arrays(tmp_path, 2)))
    assert plots(page) == ["raw_intensity", "rle_nuse", "residual_images"]
    assert "at least 3" in page["findings"][0]["text"]
    assert "too few for principal components" in paragraphs(page)
    assert "no scan dates" in paragraphs(page)


def test_one_array_has_only_its_intensities(tmp_path):
    page = run_section(run_tables(tmp_path / "qc", simulated_arrays(tmp_path, 1)))
    assert plots(page) == ["raw_intensity"]


def test_probesets_of_one_probe_have_no_nuse(tmp_path):
    tables = run_tables(tmp_path / "qc", simulated_arrays(tmp_path, 6, probes_per_set=1))
    table = tables.arrays
    assert table[["nuse_median", "degradation"]].isna().all(axis=None)
    assert table["rle_iqr"].notna().all()


@pytest.mark.slow
def test_a_large_study_shows_its_worst_arrays(tmp_path, monkeypatch):
    monkeypatch.setattr(assess, "MOST_CORRELATED", 60)
    arrays = simulated_arrays(tmp_path, 150, faults={77: "bubble"})
    dates = [str(np.datetime64("2020-01-01") + np.timedelta64(i % 40, "D")) for i in range(150)]
    groups = ["ABCD"[i * 4 // 150] for i in range(150)]
    tables = run_tables(tmp_path / "qc", arrays, groups=groups, scan_dates=dates)
    images, correlation = tables.residual_images, tables.correlation
    assert (images.shape[1], images.columns[2]) == (2 + 24, "s77")
    assert correlation.shape == (60, 61)
    assert "s77" in correlation.columns
    assert len(plots(run_section(tables))) == 6
