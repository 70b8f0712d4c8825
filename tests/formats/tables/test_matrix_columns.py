"""Telling samples and genes from the other columns of a simulated matrix."""

import numpy as np
import pandas as pd
import pytest

from celweave.errors import InputError
from celweave.formats.matrix import read_matrix
from tests.formats.tables.record import get_exclusions

RNG = np.random.default_rng(0)
SAMPLES = [f"m{i}" for i in range(10)]
TISSUES = ["liver", "brain", "heart", "lung", "skin", "gut", "bone", "blood", "fat", "eye"]
GENES = pd.Index([f"Q{chr(65 + i // 26)}{chr(65 + i % 26)}" for i in range(200)], name="gene")
LOGS = pd.DataFrame(RNG.normal(8, 2, (200, 1)) + RNG.normal(0, 0.6, (200, 10)), GENES, SAMPLES)
RATIOS = pd.DataFrame(RNG.normal(0, 0.3, (200, 10)), GENES, SAMPLES)
COUNTS = (2**LOGS).round()


@pytest.fixture
def read(saved):
    def read(frame, sheet=None, **settings):
        sheet = sheet and saved("\n".join(["sample", *sheet]), "sheet.txt")
        return read_matrix(saved(frame.round(3).to_csv()), sheet=sheet, **settings)

    return read


@pytest.mark.parametrize(
    ("frame", "extra"),
    [
        (LOGS, {"stat": RNG.normal(0, 3, 200), "lfcSE": RNG.uniform(0, 1, 200)}),
        (LOGS, {"WT": LOGS.iloc[:, :5].mean(axis=1), "KO": LOGS.iloc[:, 5:].mean(axis=1)}),
        (LOGS, {f"t_{i}": RNG.normal(0, 2, 200) for i in range(3)}),
        (RATIOS, {"accession": RNG.integers(1000, 9999, 200), "band": ["0"] * 190 + ["p1"] * 10}),
        (COUNTS, {"logCPM": LOGS.mean(axis=1) - 3}),
        (COUNTS, {"gc": RNG.uniform(0.3, 0.7, 200), "all reads": COUNTS.sum(axis=1)}),
    ],
)
def test_columns_are_told_by_their_content(read, frame, extra):
    matrix = read(frame.assign(**extra))
    assert matrix.samples == SAMPLES
    assert get_exclusions(matrix).keys() == extra.keys()


@pytest.mark.parametrize("frame", [LOGS, RATIOS, COUNTS])
@pytest.mark.parametrize(
    "names", [TISSUES, list("ABCDEFGHtx"), [f"m{i // 2}_{'ab'[i % 2]}" for i in range(10)]]
)
def test_samples_need_no_particular_names(read, frame, names):
    assert read(frame.set_axis(names, axis=1)).samples == names


def test_group_means_among_samples_that_are_not_numbered(read):
    frame = COUNTS.set_axis(TISSUES, axis=1)
    means = {"soft": frame.iloc[:, :4].mean(axis=1), "hard": frame.iloc[:, 4:].mean(axis=1)}
    assert read(frame.assign(**means, overall=frame.mean(axis=1))).samples == TISSUES
    assert read(frame.sub(frame.mean(axis=1), axis=0)).samples == TISSUES


def test_a_second_copy_of_each_sample_on_another_scale(read):
    frame = COUNTS.join((COUNTS / np.linspace(1, 2, 10)).add_prefix("norm."))
    with pytest.raises(InputError, match="several columns: norm, the bare name"):
        read(frame)
    assert read(frame, SAMPLES).samples == SAMPLES


def test_rows_of_traits_below_the_header(read):
    matrix = read(pd.concat([pd.DataFrame([range(30, 40)], ["age"], SAMPLES), LOGS]))
    assert (matrix.genes, matrix.traits["age"][:2]) == (list(GENES), ["30", "31"])


def test_a_failed_sample_is_left_to_quality_control(read):
    assert read(LOGS.assign(m3=RNG.uniform(0, 1, 200))).samples == SAMPLES


def test_an_unclear_column_is_named_and_the_settings_or_a_sheet_decide(read):
    frame = LOGS.assign(score=RNG.normal(8, 2, 200))
    with pytest.raises(InputError, match=r"unlike the samples: 'score'.*matrix\.ignore"):
        read(frame)
    assert read(frame, ignore=["score"]).samples == read(frame, SAMPLES).samples == SAMPLES
    assert read(frame, keep=["score"]).samples == read(frame, [*frame]).samples == [*frame]
    with pytest.raises(InputError, match=r"named 'scor'\. Did you mean 'score'"):
        read(frame, ignore=["scor"])


def test_a_sheet_excludes_no_column_that_looks_like_a_sample(read):
    # These stay, so that joining the sheet reports them.
    pooled = LOGS.assign(pool=LOGS.m1 + RNG.normal(0, 0.5, 200))
    assert read(pooled, SAMPLES).samples == [*SAMPLES, "pool"]
    assert read(LOGS, SAMPLES[1:]).samples == SAMPLES
    assert read(LOGS.set_axis(TISSUES, axis=1), ["livr", *TISSUES[1:]]).samples == TISSUES


def with_fields(spelling, **fields):
    return pd.DataFrame({spelling.format(s, k): v[s] for s in SAMPLES for k, v in fields.items()})


@pytest.mark.parametrize("spelling", ["{0}.{1}", "{1}_{0}"])
def test_one_of_each_samples_fields_is_expression(read, spelling):
    frame = with_fields(spelling, TPM=COUNTS / 7, count=COUNTS, coverage=COUNTS / 3)
    matrix = read(frame)
    assert matrix.samples == SAMPLES
    np.testing.assert_array_equal(matrix.values, COUNTS)
    tpm = [spelling.format(sample, "TPM") for sample in SAMPLES]
    assert read(frame, tpm).samples == tpm


def test_fields_without_a_telling_name_are_asked_about(read):
    with pytest.raises(InputError, match="several columns: est, upper"):
        read(with_fields("{0} {1}", est=LOGS, upper=LOGS + RNG.uniform(0.1, 1, LOGS.shape)))


def test_gct_rows_that_describe_samples_are_not_genes(saved):
    text = "#1.3\n2\t3\t1\t2\nid\tName\ta\tb\tc\nage\tna\t31\t45\t52\nsex\tna\tF\tM\tF\n"
    matrix = read_matrix(saved(text + "g1\tA\t1.5\t2\t3\ng2\tB\t4\t5\t6\n"), "rows")
    assert (matrix.genes, matrix.values[0].tolist()) == (["g1", "g2"], [1.5, 2, 3])


TRAITS = {
    "diet": ["fat", "lean"] * 5,
    "Age": RNG.integers(5, 12, 10),
    "glucose": RNG.normal(90, 5, 10).round(1),
}


def test_with_samples_in_rows_traits_do_not_become_genes(read):
    frame = LOGS.T.rename_axis("sample").assign(**TRAITS)
    matrix = read(frame)
    assert (matrix.genes, list(matrix.traits)) == (list(GENES), list(TRAITS))
    assert list(map(float, matrix.traits["glucose"])) == TRAITS["glucose"].tolist()
    with pytest.raises(InputError, match="unlike the genes: 'ratio'"):
        read(frame.assign(ratio=RNG.normal(8, 1, 10)))


@pytest.mark.parametrize(
    "text",
    [
        "file,group|a.CEL,x|b.CEL,y",
        "file,group,dose|a.CEL,x,1|b.CEL,y,2",
        "sample,weight,glucose|a,31.5,90|b,29,104|c,30,99",
        "mouse,age,ab_fat,total_fat|F2_1,3,1.5,4|F2_2,4,2.5,5|F2_3,5,2,6",
    ],
)
def test_a_sample_sheet_given_as_the_source(saved, text):
    with pytest.raises(InputError, match=r"looks like a sample sheet.*--samples"):
        read_matrix(saved(text.replace("|", "\n")))
