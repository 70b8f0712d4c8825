import numpy as np
import pytest

from celweave.errors import InputError
from celweave.expression.matrix.prepare import prepare_values
from celweave.expression.matrix.scale import recognize, take_logs
from celweave.expression.report.methods import expression_methods
from celweave.settings.matrix import MatrixSettings
from celweave.settings.run import Settings
from celweave.store.expression import Expression
from celweave.study.locate import locate
from celweave.workflow.prepare import prepare
from celweave.workflow.report_plan import run_facts

RNG = np.random.default_rng(1)
LOGS, RATIOS = RNG.normal(7, 2, (2000, 10)), RNG.normal(0, 0.5, (2000, 10))
COUNTS = RNG.poisson(RNG.lognormal(2, 2.5, (2000, 1)) * np.linspace(1, 3, 10)).astype(float)
SPARSE = RNG.poisson(RNG.lognormal(-2, 2.2, (2000, 10))).astype(float)
SHARED_READS = np.where(RNG.random((2000, 1)) < 0.6, RNG.uniform(0.5, 1, COUNTS.shape), 1)
RATES = COUNTS / RNG.uniform(0.5, 5, (2000, 1))
TPM = 1e6 * RATES / RATES.sum(axis=0)
KINDS = {
    "log2": (LOGS, "log"),
    "log10": (LOGS / 3.32, "log"),
    "log ratios": (RATIOS, "log"),
    "logs of counts": (np.log1p(SPARSE), "log"),
    "logs of TPM": (np.log2(TPM + 1), "log"),
    "logs of small TPM": (np.log2(TPM / 100 + 1), "log"),
    "logs with wild values": (np.where(RNG.random(LOGS.shape) < 0.005, 9999, LOGS), "log"),
    "intensities": (2**LOGS, "linear"),
    "with negative values": ((2**LOGS - 100).round(), "linear"),
    "ratios": (2**RATIOS, "linear"),
    "shares": (TPM / 1e6, "linear"),
    "percentages": (TPM / 1e4, "linear"),
    "counts": (COUNTS, "counts"),
    "sparse counts": (SPARSE, "counts"),
    "estimated counts": ((COUNTS * SHARED_READS).round(2), "counts"),
    "scaled counts": (TPM * 20, "counts"),
    "TPM": (TPM.round(2), "tpm"),
    "FPKM": ((TPM * RNG.uniform(0.4, 0.8, 10)).round(1), "tpm"),
}


def prepared(values, **settings):
    genes, samples = (
        [f"{x}{i}" for i in range(n)] for x, n in zip("gs", values.shape, strict=True)
    )
    return prepare_values(
        Expression(genes, samples, values.copy()), MatrixSettings(**settings), "m"
    )


@pytest.mark.parametrize("kind", KINDS)
def test_recognition(kind):
    values, scale = KINDS[kind]
    assert recognize(values) == scale


def test_an_arrays_whole_numbers_are_not_counts():
    assert recognize(COUNTS, from_arrays=True) == "linear"


def test_the_setting_overrides_what_was_recognized():
    np.testing.assert_allclose(prepared(2**LOGS).expression.values, LOGS)
    np.testing.assert_array_equal(prepared(2**RATIOS, scale="log").expression.values, 2**RATIOS)
    as_linear = prepared(COUNTS, scale="linear", normalization="none")
    np.testing.assert_array_equal(as_linear.expression.values, np.log2(COUNTS + 1))
    with pytest.raises(InputError, match="negative values, so they are not counts"):
        prepared(RATIOS, scale="counts")


def test_zeros_and_negative_values_keep_their_order():
    counts = np.array([[0.0, 1, 1023]])
    assert take_logs(counts) == "log2(x + 1)"
    assert counts.tolist() == [[0, 1, 10]]
    x = np.array([[-300, -100, -10, 0, 50, np.nan, 65536]])
    logs = x.copy()
    assert "148²" in take_logs(logs)
    np.testing.assert_allclose(logs, np.log2((x + np.hypot(x, 148)) / 2))


def test_samples_on_different_scales_are_refused():
    with pytest.raises(InputError, match=r"others do not \(s0\)"):
        prepared(np.column_stack([2 ** LOGS[:, 0], LOGS[:, 1:]]))


@pytest.mark.parametrize(
    ("values", "said", "papers"),
    [
        (LOGS, "on a log scale. No normalization", 0),
        (2**LOGS, "on a linear scale. Each value x became log2(x). No normalization", 0),
        (COUNTS, "with read counts. The", 1),
    ],
)
def test_the_methods_say_what_the_values_were_and_became(tmp_path, values, said, papers):
    rows = [
        ["gene", *"abcdefghij"],
        *([f"g{i}", *row] for i, row in enumerate(values[:99].tolist())),
    ]
    (tmp_path / "m.csv").write_text("\n".join(",".join(map(str, row)) for row in rows))
    config = Settings(source=str(tmp_path / "m.csv"))
    methods = expression_methods(run_facts(prepare(locate(config, tmp_path), config, tmp_path, 1)))
    assert said in " ".join(methods["methods"])
    assert "99 genes and 10 samples" in methods["methods"][0]
    assert len(methods["citations"]) == papers
