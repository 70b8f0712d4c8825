"""No guess drops or merges data: simulated studies, through `celweave.gene_traits` and the CLI."""

import shlex
import zipfile

import numpy as np
import pandas as pd
import pytest

import celweave
from tests.formats.tables.studies import (
    GENES,
    HIT_COUNT,
    TWO_GROUPS,
    analyse_column,
    count_hits,
    get_names,
    make_sheet,
    name_replicates,
    run_check,
    simulate_logs,
)


def test_a_misspelt_group_is_refused_with_the_nearest_names():
    matrix = simulate_logs(TWO_GROUPS, name_replicates("wildtype", "knockout"))
    sheet = pd.DataFrame({"sample": name_replicates("wildtype", "ko"), "group": TWO_GROUPS})
    with pytest.raises(celweave.InputError, match=r"'ko_1'.*Did you mean 'knockout_1'"):
        celweave.gene_traits(matrix, sheet)


@pytest.mark.parametrize("group", ["HER2_expressing", "high_intensity", "FC", "mean_flow", "reads"])
def test_a_word_in_a_samples_name_does_not_exclude_it(tmp_path, capsys, group):
    matrix = simulate_logs(TWO_GROUPS, name_replicates("parental", group))
    assert "12 samples" in run_check(tmp_path, capsys, matrix)


def test_a_column_named_as_an_average_needs_evidence(tmp_path, capsys):
    matrix = simulate_logs(TWO_GROUPS)
    output = run_check(tmp_path, capsys, matrix.assign(median=matrix.median(axis=1)))
    assert "(a mean or other statistic of the samples): median." in output
    counts = (2**matrix).round()
    statistics = {"SD": counts.std(axis=1), "amplitude": np.ptp(counts.to_numpy(), axis=1)}
    assert "12 samples" in run_check(tmp_path, capsys, counts.assign(**statistics))
    with pytest.raises(SystemExit, match=r"'total'.*matrix\.keep"):
        run_check(tmp_path, capsys, matrix.rename(columns={"s11": "total"}))


@pytest.mark.parametrize("name", ["Age", "Mean"])
def test_a_row_is_not_excluded_by_its_name_alone(tmp_path, capsys, name):
    symbols = [f"Q{chr(97 + i // 26)}{chr(97 + i % 26)}" for i in range(len(GENES))]
    symbols[0 if name == "Age" else -1] = name
    matrix = simulate_logs(TWO_GROUPS).set_axis(pd.Index(symbols, name="gene"))
    with pytest.raises(SystemExit, match=r"rows are unlike the genes.*matrix\.ignore"):
        run_check(tmp_path, capsys, matrix)
    for key, gene_count in ("keep", 200), ("ignore", 199):
        flags = ["--set", f"matrix.{key}={name}"]
        assert f"{gene_count} genes" in run_check(tmp_path, capsys, matrix, *flags)


@pytest.mark.parametrize("label", ["TGFβ", "IFNγ", "5 µM", "37°C", "Zoë"])
def test_valid_utf8_is_read_as_utf8(label):
    assert label in get_names(analyse_column(["control"] * 6 + [label] * 6), "level")


@pytest.mark.parametrize(
    "levels",
    [
        ["vehicle", "1 uM", "2 uM", "5 uM", "10 uM", "20 uM"],
        ["untreated", "1", "2", "4", "8", "24"],
        ["WT", "het", "null"],
        ["Ob/ob", "ob/ob"],
        ["WT", "Dom", "dom"],
        ["-", "low", "high"],
        ["K", "Na"],
        ["-", "10", "100"],
        ["Ob/+", "ob/+", "Db/+", "db/+"],
    ],
)
def test_every_group_is_a_level(levels):
    result = analyse_column(np.repeat(levels, 3), np.repeat([0] + [2] * (len(levels) - 1), 3))
    assert sorted(get_names(result, "level")) == sorted(levels)
    assert count_hits(result) == HIT_COUNT


def test_a_marker_that_numeric_columns_use_is_missing_and_reported():
    matrix = simulate_logs(TWO_GROUPS)
    sheet = make_sheet(matrix, stage=["I", "II"] * 5 + ["null"] * 2, age=["null", *range(30, 41)])
    result = celweave.gene_traits(matrix, sheet)
    assert get_names(result, "level") == ["I", "II"]
    assert "'null' in stage" in result.notes[0]


def test_stray_case_is_merged_and_an_even_split_is_refused():
    labels = ["control"] * 6 + ["treated"] * 6
    result = analyse_column(["Control", "Control", *labels[2:]])
    assert (get_names(result, "level"), get_names(result, "merged")) == (labels[5:7], ["Control"])
    split = ["Control"] * 3 + labels[3:]
    with pytest.raises(celweave.InputError, match=r"'Control' and 'control'.*design\.letter_case"):
        analyse_column(split)
    for letter_case, level_count in ("merged", 2), ("distinct", 3):
        result = analyse_column(split, letter_case=letter_case)
        assert len(get_names(result, "level")) == level_count


@pytest.mark.parametrize("marker", ["<4.5", "≤ 4.5", "ND"])
def test_a_censored_measurement_is_tested(marker):
    values = np.linspace(1, 13, 40).round(1)
    result = analyse_column([marker if value < 4.5 else value for value in values], values / 4)
    assert get_names(result, "numeric trait") == ["trait"]
    assert count_hits(result) == HIT_COUNT
    assert marker in " ".join(result.notes)


@pytest.mark.parametrize("decimal_count", [3, 2])
def test_copied_samples_are_refused_unless_excluded(decimal_count):
    matrix = simulate_logs(TWO_GROUPS)
    matrix["s7"] = matrix["s2"].round(decimal_count)
    sheet = make_sheet(matrix, group=TWO_GROUPS)
    with pytest.raises(celweave.InputError, match=r"identical values.*s2 = s7"):
        celweave.gene_traits(matrix, sheet)
    result = celweave.gene_traits(matrix, sheet.assign(exclude=matrix.columns == "s7"))
    assert get_names(result, "excluded") == ["s7"]


def test_high_logs_are_not_logged_again():
    matrix = simulate_logs(TWO_GROUPS) + 22
    result = celweave.gene_traits(
        matrix, make_sheet(matrix, group=TWO_GROUPS), matrix={"normalization": "none"}
    )
    assert result.genes["effect"].head(HIT_COUNT).mean() == pytest.approx(2, abs=0.1)


@pytest.mark.parametrize("code", [-999, -99, -999.9, 9999])
def test_a_code_among_logs_is_missing(code):
    matrix = simulate_logs(TWO_GROUPS)
    is_masked = np.random.default_rng(1).random(matrix.shape) < 0.02
    sheet = make_sheet(matrix, group=TWO_GROUPS)
    expected, actual = (
        celweave.gene_traits(matrix.mask(is_masked, x), sheet) for x in (np.nan, code)
    )
    assert actual.genes.equals(expected.genes)
    assert str(code) in " ".join(actual.notes)


def test_measures_of_one_sample_are_refused(tmp_path, capsys):
    reads, length = 2 ** simulate_logs([0])["s0"], np.arange(500, 4500, 20)
    quant = {"Length": length, "EffectiveLength": length - 180.5, "TPM": reads / length}
    with pytest.raises(SystemExit, match="TPM and NumReads seem to be measures of one sample"):
        run_check(tmp_path, capsys, pd.DataFrame(quant | {"NumReads": reads}))


def test_a_long_table_is_refused(tmp_path, capsys):
    long = simulate_logs(TWO_GROUPS).melt(ignore_index=False, var_name="id", value_name="a")
    with pytest.raises(SystemExit, match="long table"):
        run_check(tmp_path, capsys, long.assign(b=2 ** long["a"]))


def test_proteins_and_single_cells_are_refused(tmp_path, capsys):
    rng, logs = np.random.default_rng(0), simulate_logs(TWO_GROUPS)
    intensities = (2 ** (logs + 10)).round().mask(rng.random(logs.shape) < 0.1, 0)
    cells = pd.DataFrame(rng.poisson(rng.lognormal(-2.5, 1.5, (2000, 1)), (2000, 60)))
    for matrix, content in [
        (intensities, "proteins"),
        (logs.add_prefix("LFQ intensity "), "proteins"),
        (logs.set_axis([f"P{10000 + 317 * i}" for i in range(200)]), "proteins"),
        (cells.add_prefix("c").add_prefix("gene", axis=0), "single cells"),
    ]:
        with pytest.raises(SystemExit, match=f"hold {content}.*takes bulk gene expression"):
            run_check(tmp_path, capsys, matrix)
    assert "12 samples" in run_check(tmp_path, capsys, intensities, "--set", "matrix.assay=bulk")


def test_a_zipped_annotation_table_is_read_by_the_command(tmp_path, capsys):
    table = "#%netaffx\nProbe Set ID,Gene Symbol\n" + "".join(f"{g},X{g}\n" for g in GENES)
    with zipfile.ZipFile(tmp_path / "chip.annot.csv.zip", "w") as archive:
        archive.writestr("chip.annot.csv", table)
        archive.writestr("3prime-IVT.AFFX_README.NetAffx-CSV-Files.txt", "Read me")
    flags = ["--annotation", tmp_path / "chip.annot.csv.zip"]
    assert "with symbols" in run_check(tmp_path, capsys, simulate_logs(TWO_GROUPS), *flags)


def test_a_sheet_with_samples_in_columns_is_transposed(tmp_path):
    matrix = simulate_logs(TWO_GROUPS)
    sheet = make_sheet(matrix, p53=["wt"] * 6 + ["null"] * 6)
    sheet.set_index("sample").T.to_csv(tmp_path / "sheet.csv")
    actual = celweave.gene_traits(matrix, tmp_path / "sheet.csv")
    assert actual.genes.equals(celweave.gene_traits(matrix, sheet).genes)


def test_several_columns_can_name_each_sample(tmp_path, capsys):
    wide = simulate_logs(TWO_GROUPS).T.set_axis(pd.Index(list("abcdef") * 2, name="donor"))
    wide.insert(0, "treatment", ["mock"] * 6 + ["drug"] * 6)
    output = run_check(tmp_path, capsys, wide)
    assert "Samples: a_mock, b_mock" in output
    assert '"donor" is the block' in output


def simulate_unrelated_groups(first, second):
    names = name_replicates(first, second)
    halves = simulate_logs([0] * 6, names[:6]), simulate_logs([0] * 6, names[6:], seed=1) - 3
    return (2 ** pd.concat(halves, axis=1)).round()


@pytest.mark.parametrize("group", ["cell", "high_expressing"])
def test_groups_with_unrelated_profiles_are_all_samples(tmp_path, capsys, group):
    matrix = simulate_unrelated_groups(group, "exosome")
    assert "12 samples" in run_check(tmp_path, capsys, matrix)
    sheet = pd.DataFrame({"sample": name_replicates(group, "exosom")})
    with pytest.raises(celweave.InputError, match="Did you mean 'exosome_1'"):
        celweave.gene_traits(matrix, sheet)


@pytest.mark.parametrize(
    "statistics",
    [
        ["Coef.{}", "t.{}", "P.value.{}"],
        ["{}_log2FoldChange", "{}_lfcSE", "{}_stat", "{}_pvalue", "{}_padj"],
    ],
)
def test_the_statistics_of_several_contrasts_are_excluded(tmp_path, capsys, statistics):
    matrix, rng = (
        simulate_logs([0] * 6, ["LL", "LR", "stat_1", "B", "F", "t"]),
        np.random.default_rng(1),
    )
    columns = {s.format(c): rng.random(len(matrix)) for c in ("AvsB", "AvsC") for s in statistics}
    assert "Samples: LL, LR, stat_1, B, F, t\n" in run_check(
        tmp_path, capsys, matrix.assign(**columns)
    )


def test_the_position_of_a_row_decides_nothing(tmp_path, capsys):
    matrix = simulate_logs([0] * 4, ["gut", "lung", "skin", "liver"])
    total = matrix.sum().to_frame("Total").T
    assert "200 genes" in run_check(tmp_path, capsys, pd.concat([total, matrix]))
    matrix = matrix.astype(object)
    matrix.iloc[:7, 3] = "ND"
    with pytest.raises(SystemExit, match="'ND' in row 2, column 'liver'"):
        run_check(tmp_path, capsys, matrix)


def test_a_floor_of_logs_and_genes_named_like_counters_are_retained(tmp_path, capsys):
    matrix = simulate_logs(TWO_GROUPS).rename({"gene3": "N_cadherin"})
    output = run_check(tmp_path, capsys, matrix.mask(matrix < 5, -10))
    assert "200 genes" in output
    assert "missing" not in output


def test_controls_among_unreplicated_doses_are_compared():
    doses = ["vehicle"] * 3 + [f"{dose} uM" for dose in range(1, 10)]
    result = analyse_column(doses, np.repeat([0, 2], [3, 9]))
    assert get_names(result, "level") == ["a number", "vehicle"]
    assert count_hits(result) == HIT_COUNT


def test_spellings_of_one_dose_are_one_level_and_a_typing_error_is_noted():
    doses = ["1 uM", "1uM", "1 µM", "CD4−", "CD4 -", "CD4-", *["control"] * 5, "contorl"]
    result = analyse_column(doses)
    assert len(get_names(result, "level")) == 4
    assert "'contorl' occurs once" in " ".join(result.notes)


def test_spellings_of_one_unit_are_one_number():
    ages = [f"{30 + i} {unit}" for i, unit in enumerate(["y", "years", "yrs"] * 4)]
    result = analyse_column(ages)
    assert (get_names(result, "numeric trait"), get_names(result, "excluded")) == (["trait"], [])


def test_the_flag_in_a_refusal_can_be_pasted(tmp_path, capsys):
    matrix = simulate_logs(TWO_GROUPS)
    matrix["it's, a: copy"] = matrix["s1"]
    with pytest.raises(SystemExit) as raised:
        run_check(tmp_path, capsys, matrix)
    flags = shlex.split(str(raised.value)[str(raised.value).index("--set") : -1])
    assert "12 samples" in run_check(tmp_path, capsys, matrix, *flags)


def test_a_scaled_copy_is_refused():
    counts = (2 ** simulate_logs(TWO_GROUPS)).round()
    with pytest.raises(celweave.InputError, match="s2 = s7"):
        celweave.gene_traits(counts.assign(s7=2 * counts["s2"]), None)
