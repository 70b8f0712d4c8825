"""Whole studies, from Python and through the workflow."""

import numpy as np
import pandas as pd
import pytest

import celweave
from celweave.adjustment.result import Adjusted
from celweave.design.columns import codes
from celweave.design.roles import factor
from celweave.network.result import Network
from celweave.simulate.network import simulate_expression
from celweave.traits.result import Traits
from tests import commands
from tests.design.studies import gene_tests
from tests.traits.test_modules import alarms, related

QUICK = {"correlation": "pearson", "min_module_size": 10}


@pytest.fixture
def study():
    """Twelve donors before and after a drug, which raises the first module, in two batches."""
    rng, (values, planted) = np.random.default_rng(1), simulate_expression(150, 24, n_modules=2)
    sheet = pd.DataFrame(
        {
            "Donor ID": np.repeat(range(101, 113), 2),
            "group": ["control", "=drug $x$"] * 12,
            "batch": np.repeat([1, 2], 12),
            "age": rng.integers(20, 70, 12).repeat(2),
            "sex": [*"ffmm"] * 6,
        },
        [f"s{i}" for i in range(24)],
    )
    values += np.outer(planted == 1, sheet["group"] != "control") * 2 * values.std(axis=1)[:, None]
    values += rng.normal(0, 2, (150, 2)).repeat(12, axis=1)
    values[3, 5] = np.nan
    return pd.DataFrame(values, columns=sheet.index).add_prefix("g", axis=0), sheet


def test_a_network_in_memory_respects_the_design(study):
    network = celweave.coexpression(*study, covariates="age", reference="control", **QUICK)
    assert '"Donor ID" is the block: 12 subjects' in repr(network)
    compared = network.module_traits.groupby("trait")["compared"].first().to_dict()
    assert compared == {"group": "within subjects", "sex": "between subjects"}
    assert network.module_traits.iloc[0][["trait", "level"]].tolist() == ["group", "=drug $x$"]
    assert network.module_traits["effect"].iloc[0] > 1
    batch = network.adjusted.explained.iloc[0]
    assert batch["before"] > 0.5 > 0.02 > batch["after"]
    adjusted = network.adjusted.values.set_index("gene").loc[network.nodes["gene"]]
    np.testing.assert_array_equal(network.expression, adjusted)
    assert network.traits.comparisons.set_index("trait").at["group", "higher"] > 20
    assert len(network.adjusted.plot_pca().axes) >= 6
    assert network.traits.plot_volcano("sex").axes[0].get_xlabel() == "m less f"
    with pytest.raises(celweave.InputError, match="Did you mean 'group'"):
        network.traits.plot_volcano("grop")


def test_genes_are_tested_in_a_study_too_small_for_a_network(study):
    expression, sheet = study[0].iloc[:, :4], study[1][["group"]].iloc[:4]
    traits = celweave.gene_traits(expression, sheet, reference="control")
    difference = expression[["s1", "s3"]].mean(axis=1) - expression[["s0", "s2"]].mean(axis=1)
    np.testing.assert_allclose(traits.genes["effect"], difference[traits.genes["gene"]])
    assert traits.genes["p"].is_monotonic_increasing


@pytest.mark.slow
def test_the_workflow_gives_the_same_and_repeats_only_what_a_change_touches(study, tmp_path):
    expression, sheet = study
    expression.to_csv(tmp_path / "matrix.csv")
    sheet.to_csv(tmp_path / "sheet.csv")
    (tmp_path / "c.yaml").write_text(f"network: {QUICK}\ndesign: {{covariates: [age]}}")
    flags = ["matrix.csv", "--samples", "sheet.csv", "--config", "c.yaml"]
    words = 'adjusted for "batch" and "age", with "group" protected'
    assert words in commands.celweave("check", *flags, cwd=tmp_path)
    commands.celweave("run", *flags, cwd=tmp_path)
    out = tmp_path / "results"
    methods = (out / "methods.md").read_text()
    assert all(name in methods for name in ("ComBat", "Smyth GK", 'within "Donor ID"'))
    assert "is the block: 12 subjects" in (out / "report.html").read_text()

    network = celweave.coexpression(expression, sheet, covariates="age", **QUICK)
    for ours, saved in [
        (network.traits.genes, Traits(out).genes),
        (network.adjusted.values, Adjusted(out).values),
        (network.module_traits, Network(out).module_traits),
    ]:
        pd.testing.assert_frame_equal(ours, saved, check_dtype=False, rtol=1e-5, atol=1e-6)

    sheet.assign(sex=[*"ffffmmmm"] * 3).to_csv(tmp_path / "sheet.csv")
    jobs = commands.jobs_of(commands.celweave("run", *flags, "--until", "network", cwd=tmp_path))
    assert {"gene_traits", "network_traits"} <= set(jobs)
    assert not {"adjust", "correlate", "network_edges", "network_modules"} & set(jobs)
    commands.celweave(
        "run",
        *flags,
        "--set",
        "design.batch=none",
        "--set",
        "design.covariates=[]",
        "--until",
        "traits",
        cwd=tmp_path,
    )
    assert not (out / "expression/adjusted.tsv").exists()


@pytest.mark.slow
def test_in_influenza_random_labels_are_noise_and_time_and_symptoms_are_not(data):
    names = ("flu_expression.tsv.gz", "flu_samples.tsv")
    files = [data / "matrices" / name for name in names]
    network = celweave.coexpression(*files, correlation="pearson", genes=2000)
    found = network.module_traits.query("q < 0.05")
    assert {"Hours", "Condition"} <= set(found["trait"])
    # Age and sex may matter too, but little. Only the random labels below are known to be noise.
    assert found["trait"].isin(["Age", "Gender"]).mean() < 0.1
    genes = network.traits.comparisons.set_index("trait")["significant"]
    assert min(genes["Hours"], genes["Condition"]) > 1000

    block, rng = network.traits.design.nuisance.block, np.random.default_rng(1)
    halves = [rng.permutation(17)[codes(block)] % 2 for _ in range(200)]
    labels = [factor(str(i), [*map(str, half)]) for i, half in enumerate(halves)]
    eigengenes = network.eigengenes.drop(columns="sample").to_numpy().T
    assert alarms(related(eigengenes, *labels, block=block)) == pytest.approx(0.05, abs=0.02)
    table = gene_tests(network.expression.to_numpy()[::10], *labels, block=block)
    assert alarms(table) == pytest.approx(0.05, abs=0.02)


@pytest.mark.slow
def test_with_its_batch_removed_hgfocus_follows_sensitivity(data):
    files = data / "hgfocus/affy_rma.tsv.gz", data / "hgfocus/pdata.txt"
    network = celweave.coexpression(*files, batch="IVT")
    eigengenes = network.eigengenes.drop(columns="sample")
    assert eigengenes.corrwith(pd.Series([0] * 6 + [1] * 6)).abs().max() < 0.3
    follows = network.module_traits.query("q < 0.01 and abs(pearson) > 0.9")
    assert {1, 2} <= set(follows["module"])
