import numpy as np
import pandas as pd
import pytest

import celweave
from celweave.errors import InputError
from celweave.expression.matrix import counts
from celweave.expression.matrix.prepare import prepare_values
from celweave.settings.matrix import MatrixSettings
from celweave.simulate.counts import simulate_counts
from celweave.store.expression import Expression
from tests.expression.matrix.test_scale import prepared
from tests.oracle import run_r

MEANS = np.random.default_rng(0).lognormal(3, 2, 1500)
DEPTHS = np.geomspace(0.5, 2, 40)
COUNTS = simulate_counts(MEANS, DEPTHS, 0.1).astype(float)


def test_each_step_equals_its_plain_version(monkeypatch):
    monkeypatch.setattr(counts, "_BLOCK_VALUES", 5000)
    result = prepared(COUNTS)
    totals = COUNTS.sum(axis=0)
    kept = (COUNTS / totals >= 10 / np.median(totals)).mean(axis=1) >= 0.25
    logs = np.log(COUNTS[COUNTS.all(axis=1)])
    factors = np.exp(np.median(logs - logs.mean(axis=1, keepdims=True), axis=0))
    np.testing.assert_array_equal(result.kept, kept)
    np.testing.assert_allclose(result.measures["size_factor"], factors)
    np.testing.assert_allclose(result.measures["library_size"], totals)
    threaded = Expression(["g"] * len(COUNTS), [""] * 40, COUNTS.copy())
    again = prepare_values(threaded, MatrixSettings(), "m", threads=3)
    np.testing.assert_array_equal(again.expression.values, result.expression.values)
    # The formula that the Methods state gives the values.
    formula = result.record.formula.replace("2 log2", "2 * log2")
    stated = eval(formula, {"x": COUNTS[kept] / factors, "log2": np.log2, "sqrt": np.sqrt})
    np.testing.assert_allclose(result.expression.values, stated)


def test_the_trend_is_recovered_and_the_spread_no_longer_depends_on_the_mean():
    result = prepared(COUNTS)
    trend = counts.fit_trend(COUNTS[result.kept], DEPTHS)
    assert trend.dispersion == pytest.approx(0.1, rel=0.1)
    spread, means = result.expression.values.std(axis=1), MEANS[result.kept]
    assert spread[means < 20].mean() == pytest.approx(spread[means > 500].mean(), rel=0.1)


@pytest.mark.parametrize("scale", ["counts", "tpm"])
def test_a_few_abundant_genes_do_not_move_the_rest(scale):
    values = COUNTS.copy()
    values[np.argsort(MEANS)[-10:], ::2] *= 10
    if scale == "tpm":
        values *= 1e6 / values.sum(axis=0)
    result = prepared(values)
    assert result.record.scale == scale
    logs = result.expression.values
    assert abs(np.median(logs[:, ::2].mean(axis=1) - logs[:, 1::2].mean(axis=1))) < 0.05


def test_sparse_or_missing_counts_still_get_size_factors():
    for gap in 0, np.nan:
        values = COUNTS.copy()
        values[np.arange(1500), np.arange(1500) % 40] = gap
        result = prepared(values)
        assert result.record.size_factors == "all"
        np.testing.assert_allclose(result.measures["size_factor"], DEPTHS, rtol=0.1)
        assert np.isnan(result.expression.values).sum() == np.isnan(values[result.kept]).sum()


def test_refusals():
    with pytest.raises(InputError, match="have no reads: s0"):
        prepared(COUNTS * (DEPTHS > 0.5))
    with pytest.raises(InputError, match=r"No gene reaches 1e\+09 in 10 samples"):
        prepared(COUNTS, min_count=1e9)


def test_unrelated_genes_at_depths_that_differ_fourfold_give_no_edges():
    frame = pd.DataFrame(COUNTS[:400], [f"gene{i}" for i in range(400)])
    network = celweave.coexpression(
        frame, symbols=[f"S{i}" for i in range(400)], correlation="pearson"
    )
    assert network.edges.empty
    assert (network.nodes["symbol"].str[1:] == network.nodes["gene"].str[4:]).all()
    uncorrected = {"normalization": "none"}
    assert len(celweave.coexpression(frame, matrix=uncorrected, correlation="pearson").edges) > 1000


@pytest.fixture
def lcl(data):
    return pd.read_csv(data / "matrices/lcl_counts.tsv.gz", sep="\t", index_col=0)


@pytest.mark.slow
def test_real_counts_against_edger_and_deseq2(data, lcl, tmp_path):
    run_r(
        f"""
        x <- as.matrix(read.delim("{data}/matrices/lcl_counts.tsv.gz", row.names = 1))
        keep <- edgeR::filterByExpr(x, large.n = 0, min.prop = 0.25, min.total.count = 0)
        s <- DESeq2::estimateSizeFactorsForMatrix(x)
        sparse <- x[keep & rowSums(x == 0) > 0, ]
        p <- DESeq2::estimateSizeFactorsForMatrix(sparse, type = "poscounts")
        d <- DESeq2::DESeqDataSetFromMatrix(x[keep, ], data.frame(i = seq_along(s)), ~1)
        DESeq2::sizeFactors(d) <- s
        write.csv(cbind(s, p = p / exp(mean(log(p)))), "factors.csv")
        write.csv(SummarizedExperiment::assay(DESeq2::vst(d)), "vst.csv")
        """,
        tmp_path,
    )
    factors, vst = (
        pd.read_csv(tmp_path / f"{name}.csv", index_col=0) for name in ("factors", "vst")
    )
    values = lcl.to_numpy(float)
    result = prepared(values)
    # edgeR rounds to counts per million, which can lose a gene that is exactly on the limit.
    median_sample = lcl.columns[np.argsort(values.sum(axis=0))[len(lcl.columns) // 2]]
    differing = lcl.index[result.kept].symmetric_difference(vst.index)
    assert len(differing) <= 1
    assert (lcl.loc[differing, median_sample] == 10).all()
    np.testing.assert_allclose(result.measures["size_factor"], factors["s"], rtol=1e-12)
    sparse = values[lcl.index.isin(vst.index) & ~values.all(axis=1)]
    found, _ = counts.size_factors(sparse, np.ones(len(sparse), bool))
    np.testing.assert_allclose(found, factors["p"], rtol=1e-12)
    ours, theirs = result.expression.values[lcl.index[result.kept].isin(vst.index)], vst.to_numpy()
    agreement = [np.corrcoef(a, b)[0, 1] for a, b in zip(ours, theirs, strict=True)]
    assert min(agreement) > 0.9998
    assert np.median(abs(ours - theirs)) < 0.06


@pytest.mark.slow
def test_no_module_of_real_counts_follows_library_size(data, lcl):
    sheet = pd.read_csv(data / "matrices/lcl_samples.tsv", sep="\t", index_col=0)
    eigengenes = celweave.coexpression(lcl, sheet, genes=2000).eigengenes.set_index("sample")
    both = eigengenes.assign(depth=np.log(lcl.sum()))
    within_studies = both - both.groupby(sheet["study"]).transform("mean")
    assert eigengenes.shape[1] > 3
    assert within_studies.corr()["depth"].drop("depth").abs().max() < 0.5
