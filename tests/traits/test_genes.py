"""Moderated statistics against limma's, and their rate of false alarms."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import celweave
from celweave.design.roles import factor
from tests.design.studies import from_r, gene_tests, real_study, variables
from tests.oracle import run_r

SHEET, R = from_r()


def as_in_limma(table):
    """Genes x (effects, t and p of each level; then F and its p)."""
    levels, overall = table[table["t"].notna()], table[table["f"].notna()]
    genes = table["gene"].nunique()
    parts = [levels[name].to_numpy().reshape(-1, genes).T for name in ("effect", "t", "p")]
    last = overall[["f", "p"]] if len(overall) else np.column_stack([parts[1] ** 2, parts[2]])
    return np.hstack([*parts, last])


@pytest.mark.parametrize(
    ("case", "trait", "nuisance"),
    [
        ("tissue", "tissue", {}),
        ("gappy_dose", "dose", {}),
        ("gappy_batch", "species", {"batch": SHEET["batch"], "covariates": [SHEET["dose"]]}),
        ("within", "tissue", {"block": SHEET["subject"], "batch": SHEET["batch"]}),
        ("between", "species", {"block": SHEET["subject"]}),
    ],
)
def test_the_numbers_are_limmas(case, trait, nuisance):
    table = gene_tests(R["gappy" if "gappy" in case else "values"], SHEET[trait], **nuisance)
    np.testing.assert_allclose(as_in_limma(table), R[case], rtol=1e-6, atol=1e-9)
    for _, comparison in table.groupby("level"):
        np.testing.assert_allclose(comparison["q"], stats.false_discovery_control(comparison["p"]))


def test_genes_of_one_variance_share_it_wholly():
    table = gene_tests(stats.zscore(R["values"], axis=1, ddof=1), SHEET["dose"])
    np.testing.assert_allclose(as_in_limma(table)[:, :3], R["like_variances"][:, :3], rtol=1e-6)


def test_the_effect_is_the_later_level_less_the_earlier_or_the_reference():
    values = np.array([[1, 1.2, 3, 3.2], [5, 5.4, 4, 4.4], [7, 7, 7, 7], [1, 2, np.nan, np.nan]])
    labels = ["wt", "wt", "ko", "ko"]
    table = gene_tests(values, factor("strain", labels))
    assert table[["level", "versus"]].drop_duplicates().values.tolist() == [["wt", "ko"]]
    np.testing.assert_allclose(table["effect"], [-2, 1, 0, np.nan], atol=1e-12)
    assert table["q"].isna().tolist() == [False, False, False, True]
    table = gene_tests(values, factor("strain", labels, "wt"))
    np.testing.assert_allclose(table["effect"], [2, -1, 0, np.nan], atol=1e-12)


def test_levels_are_compared_within_subjects_only_where_they_meet_there():
    """Patients give a lesion and their spared skin; healthy people give one sample."""
    people = factor("person", [*"aabbccdd", *"efgh"])
    skin = factor("skin", ["lesion", "spared"] * 4 + ["healthy"] * 4, "spared")
    table = gene_tests(np.random.default_rng(1).normal(size=(30, 12)), skin, block=people)
    assert set(zip(table["level"], table["compared"], strict=True)) == {
        ("", "within subjects"),
        ("", "between subjects"),
        ("healthy", "between subjects"),
        ("lesion", "within subjects"),
    }


def test_unbalanced_batches_raise_no_false_alarms():
    rng = np.random.default_rng(1)
    sheet = pd.DataFrame(
        {"batch": [*"x" * 12, *"y" * 12], "group": [*"a" * 10, *"bbaa", *"b" * 10]}
    )
    values = rng.normal(size=(4000, 24)) + rng.normal(size=(4000, 2)).repeat(12, axis=1)
    batch, group = variables(sheet).values()
    assert (gene_tests(values, group)["p"] < 0.05).mean() > 0.3
    assert (gene_tests(values, group, batch=batch)["p"] < 0.05).mean() == pytest.approx(0.05, 0.2)


@pytest.mark.slow
@pytest.mark.parametrize(("study", "sheet"), [("bladder", "samples"), ("liver", "traits")])
def test_real_studies_agree_with_limma(data, tmp_path, study, sheet):
    values, traits = real_study(data, study, sheet)
    run_r(
        f"""
        x <- as.matrix(read.delim("{data}/matrices/{study}_expression.tsv.gz", row.names = 1))
        sheet <- read.delim("{data}/matrices/{study}_{sheet}.tsv", row.names = 1)
        for (i in seq_along(sheet)) {{
          trait <- sheet[[i]]
          if (is.character(trait)) trait <- factor(trait, sort(unique(trait), method = "radix"))
          known <- rownames(sheet)[!is.na(trait)]
          fit <- limma::eBayes(limma::lmFit(x[, known], model.matrix(~trait))[, -1])
          found <- cbind(fit$coefficients, fit$t, fit$p.value, fit$F, fit$F.p.value)
          writeBin(as.vector(t(found)), paste0(i, ".bin"))
        }}
        """,
        tmp_path,
    )
    for i, trait in enumerate(traits.values(), 1):
        limma = np.fromfile(tmp_path / f"{i}.bin").reshape(len(values), -1)
        found = as_in_limma(gene_tests(values, trait))
        np.testing.assert_allclose(found, limma, rtol=1e-6, atol=1e-10, err_msg=trait.name)


@pytest.mark.parametrize("control", ["AFFX-BioB-5_at", "ERCC-00002"])
def test_a_control_is_not_tested_as_a_gene(control):
    values = pd.DataFrame(np.random.default_rng(1).normal(8, 0.3, (50, 12))).add_prefix("s")
    values.iloc[0, 6:] += 5
    values.iloc[1, 6:] += 2
    values = values.add_prefix("g", axis=0).rename(index={"g0": control})
    sheet = pd.Series(["a"] * 6 + ["b"] * 6, values.columns, name="diet")
    traits = celweave.gene_traits(values, sheet, matrix={"normalization": "none"})
    assert traits.comparisons[["top_gene", "tested"]].values.tolist() == [["g1", 49]]
    assert traits.genes.set_index("gene").loc[control, ["effect", "p", "q"]].isna().all()


def test_python_says_which_cells_were_not_understood():
    values = pd.DataFrame(np.random.default_rng(1).normal(8, 1, (40, 10))).add_prefix("s")
    sheet = pd.DataFrame({"weight": ["about 20", *range(21, 30)]}, values.columns)
    assert "read as missing): 'about 20'" in repr(celweave.gene_traits(values, sheet))


def test_a_study_of_controls_alone_is_tested():
    values = pd.DataFrame(np.random.default_rng(1).normal(8, 1, (40, 10))).add_prefix("s")
    sheet = pd.DataFrame({"weight": range(20, 30)}, values.columns)
    traits = celweave.gene_traits(values.add_prefix("AFFX-", axis=0), sheet)
    assert traits.genes["p"].count() == 40
