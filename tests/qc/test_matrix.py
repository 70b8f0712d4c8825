"""Quality control of simulated matrices."""

import numpy as np
import pandas as pd
import pytest

from celweave.expression.result import StudyExpression
from celweave.qc.matrix import assess_matrix
from celweave.qc.result import QualityControl
from celweave.qc.tables import Samples
from celweave.simulate.counts import simulate_counts
from celweave.simulate.network import simulate_expression
from tests import commands
from tests.expression.matrix.test_scale import prepared
from tests.qc.driver import run_section

N = 24
SEX = ["F", "M"] * (N // 2)


def assessed(values, groups=None, pieces=1, **traits):
    done = prepared(values)
    logs, names = done.expression.values, done.expression.samples
    unknown = [None] * len(names)
    samples = Samples(names, groups or unknown, unknown, traits)
    blocks, controls = np.array_split(logs, pieces), np.zeros(len(logs), bool)
    return assess_matrix(samples, blocks, logs.__getitem__, controls, done.measures)


def flags(qc):
    return qc.arrays.query("flagged").set_index("sample")["flags"].to_dict()


@pytest.fixture
def logs():
    values, _ = simulate_expression(600, N, n_modules=20)
    values[:4, 1::2] += 6  # as Y genes are
    return values


@pytest.mark.parametrize("seed", range(5))
def test_clean_matrices_raise_no_flag(seed):
    assert not flags(assessed(simulate_expression(600, N, seed, 20)[0], sex=SEX))


def test_each_fault_gets_the_flag_that_names_it(logs):
    rng = np.random.default_rng(0)
    logs[:, 2] = logs[:, 0] + rng.normal(0, 0.05, 600)
    logs[:, 5] += rng.normal(0, 2, 600)
    logs[300:, 7] = np.nan
    assert flags(assessed(logs, sex=[*SEX[:9], "F", *SEX[10:]])) == {
        "s0": "duplicate",
        "s2": "duplicate",
        "s5": "rle_spread, isolated, outlying",
        "s7": "missing",
        "s9": "contradicted",
    }


def test_a_few_samples_that_are_odd_alike_are_flagged_unless_they_are_a_group(logs):
    logs[-60:, :3] += 8
    assert flags(assessed(logs)) == dict.fromkeys(["s0", "s1", "s2"], "outlying")
    assert not flags(assessed(logs, ["a"] * 3 + ["b"] * (N - 3)))


def test_a_sample_in_the_wrong_group(logs):
    logs[:200, N // 2 :] += 3
    found = flags(assessed(logs, ["a"] * (N // 2 + 1) + ["b"] * (N // 2 - 1)))
    assert found == {"s12": "mislabelled"}


def test_measures_equal_their_plain_versions_whatever_the_blocks(logs):
    logs[::7, 3] = np.nan
    arrays = assessed(logs, pieces=5).arrays
    rle = logs - np.nanmedian(logs, axis=1, keepdims=True)
    np.testing.assert_allclose(arrays["rle_median"], np.nanmedian(rle, axis=0), atol=1e-12)
    np.testing.assert_allclose(
        arrays["given_iqr"], np.ptp(np.nanpercentile(logs, [25, 75], axis=0), axis=0)
    )
    np.testing.assert_allclose(arrays["missing_percent"], 100 * np.isnan(logs).mean(axis=0))
    pd.testing.assert_frame_equal(arrays, assessed(logs).arrays)


def counts():
    depths = np.append(np.geomspace(0.7, 1.5, N - 1), 0.03)
    return simulate_counts(np.random.default_rng(0).lognormal(5, 1.5, 300), depths, 0.1)


def test_a_shallow_library_and_the_section(tmp_path):
    qc = assessed(counts().astype(float), sex=SEX)
    assert flags(qc)["s23"].startswith("shallow")
    qc.save(tmp_path, *qc.OF_SAMPLES)
    page = run_section(QualityControl(tmp_path))
    plots = [item["stem"].split("/")[-1] for item in page["items"] if item["kind"] == "plot"]
    assert plots == ["distributions", "rle", "correlation", "pca"]
    words = [page["findings"], page["methods"], *(item["caption"] for item in page["items"])]
    assert not any(word in str(words) for word in ("array", "probe"))


@pytest.mark.parametrize("shape", [(5, 1), (5, 2), (1, 4), (3, 3)])
def test_tiny_matrices(shape):
    arrays = assessed(np.random.default_rng(0).normal(8, 1, shape)).arrays
    assert arrays["rle_median"].notna().sum() == shape[1]


@pytest.mark.slow
def test_counts_from_check_to_quality_control(tmp_path):
    frame = pd.DataFrame(counts(), [f"g{i}" for i in range(300)], [f"s{i}" for i in range(N)])
    frame.to_csv(tmp_path / "counts.csv")
    pd.DataFrame({"sex": SEX}, frame.columns)[1:].to_csv(tmp_path / "sheet.csv")
    given = ["counts.csv", "--samples", "sheet.csv", "--set", "subset=true"]
    said = commands.celweave("check", *given, cwd=tmp_path)
    for line in (
        "Samples: s1, s2",
        "Genes:   g0, g1",
        "Traits:  sex (2 levels)",
        "Scale:   read counts",
    ):
        assert line in said
    for stage in "expression", "qc":
        commands.celweave("run", *given, "--until", stage, cwd=tmp_path)
    table = pd.read_csv(tmp_path / "results/expression/matrix.tsv", sep="\t", index_col="gene")
    expected = prepared(frame.iloc[:, 1:].to_numpy(float)).expression.values
    np.testing.assert_allclose(table, expected, atol=1e-6)
    np.testing.assert_allclose(StudyExpression(tmp_path / "results").matrix(), expected)
    qc = QualityControl(tmp_path / "results")
    assert qc.arrays["library_size"].tolist() == frame.sum()[1:].tolist()
    assert qc.plot_raw_intensity().axes[0].get_ylabel() == "Value as given (log2)"
