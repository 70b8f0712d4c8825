"""Each folder of tests/fixtures/cases, read as a run reads it."""

import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from celweave.formats.layouts.read import read_layout
from celweave.formats.sample_sheet import read_design, read_sheet
from celweave.settings.run import Settings
from celweave.study.locate import StudyFiles, locate
from celweave.workflow.prepare_matrix import read_study
from tests.formats.tables.record import get_exclusions

CASES = Path(__file__).parents[2] / "fixtures/cases"
GENES = [f"feat{i:03}" for i in range(40)]
SAMPLES = [f"tube{i:02}" for i in range(1, 11)]


def study(source, sheet=None, annotation=None):
    path = CASES / source
    beside = [name and path.with_name(name) for name in (sheet, annotation)]
    return read_study(StudyFiles(sheet=beside[0], annotation=beside[1]), path, Settings())


@pytest.mark.parametrize(
    ("source", "first_value", "excluded"),
    [
        ("statistics-as-samples/limma.csv", 6.98, "logFC AveExpr t P.Value adj.P.Val B"),
        ("fields-per-sample/genes.fpkm_tracking", np.log2(106.2), "tube01_conf_lo tube10_status"),
        ("gene-names-wrong-column/genes.bed", 7.93, "#chr start end"),
        ("gene-names-wrong-column/genes.gct", 6.72, "Description id"),
        ("counter-rows-as-genes/htseq.tsv", None, "__no_feature __ambiguous"),
    ],
)
def test_the_genes_and_samples_are_found(source, first_value, excluded):
    read = study(source)
    assert (read.expression.genes, read.expression.samples) == (GENES, SAMPLES)
    assert first_value in (None, read.expression.values[0, 0])
    assert get_exclusions(read).keys() >= set(excluded.split())


def test_group_means_are_not_samples():
    read = study("statistics-as-samples/tac.txt")
    assert (read.expression.values.shape, read.expression.values[0, 0]) == ((40, 10), 10.18)
    statistics = ["Warm Avg (log2)", "Cold Avg (log2)", "Fold Change", "P-val", "FDR P-val"]
    assert get_exclusions(read) == dict.fromkeys(statistics, "part of the TAC format")


def test_res():
    expression = study("res-first-gene-as-header/study.res").expression
    assert (expression.genes, expression.samples) == ([f"{gene}_at" for gene in GENES], SAMPLES)
    np.testing.assert_allclose(2 ** expression.values[0, :2], [210, 227])


def test_small_linear_values_become_logs():
    values = study("small-linear-values/shares.csv").expression.values
    shares = pd.read_csv(CASES / "small-linear-values/shares.csv", index_col=0).to_numpy()
    large = shares > np.median(shares)
    np.testing.assert_allclose(values[large], np.log2(shares[large]), atol=0.3)


def test_zero_is_no_symbol():
    assert study("zero-as-symbol/matrix.csv").annotated.symbols[:2] == ["", "Qx1"]


def test_columns_with_a_programs_suffix_join_the_sheet():
    design = study("tool-suffix-in-names/tac.txt", "sheet.csv").design
    assert (design.samples, design.groups) == (SAMPLES, ["a", "b"] * 5)


def test_unused_rows_are_counted():
    read = study("sheet-with-extra-rows/matrix.csv", "traits.csv")
    assert (read.design.samples, read.design.numeric["height"][:2]) == (SAMPLES, [28.1, 30.6])
    assert sum(item.kind == "sheet row" for item in read.items) == 20


def test_a_sample_column_that_holds_groups_is_a_trait():
    design = study("sample-column-holds-group/matrix.csv", "sheet.csv").design
    assert (design.samples, design.categorical) == (
        SAMPLES,
        {"Sample": ["leaf"] * 5 + ["root"] * 5},
    )


def test_a_geo_trait_with_a_unit():
    read = study("geo-trait-with-unit/series_matrix.txt")
    assert read.design.numeric == {"height": list(range(31, 65, 3))}
    assert get_exclusions(read).keys() >= {"title", "organism"}


@pytest.mark.parametrize(
    ("folder", "annotation", "symbol"),
    [
        ("annotation-key-column", "annotation.csv", "Qx"),
        ("clariom-platform-table", "platform.txt", "QX"),
        ("zipped-annotation", "chip.annot.csv.zip", "QX"),
    ],
)
def test_annotation(folder, annotation, symbol):
    symbols = study(f"{folder}/matrix.csv", annotation=annotation).annotated.symbols
    assert symbols == [f"{symbol}{i}" for i in range(40)]


def test_a_tab_in_a_characteristic_stays_in_its_field():
    sheet = read_sheet(CASES / "tab-in-characteristic/series_matrix.txt")
    assert sheet["sample"].tolist() == ["GSM87191", "GSM87192"]
    assert [item.name for item in sheet.attrs["items"]] == ["Gender"]


def odd_sheet(name):
    return read_design(CASES / "odd-cells" / name, [f"liver{i}.CEL" for i in range(1, 7)], [])


def test_a_dirty_cell_is_named():
    design = odd_sheet("dirty-cell.tsv")
    assert design.numeric["weight"][:2] == [None, 1274.5]
    assert "about 1237.5" in get_exclusions(design)


def test_serial_dates_are_dates():
    design = odd_sheet("date-serial.tsv")
    assert design.categorical["date"] == odd_sheet("dirty-cell.tsv").categorical["date"]
    assert list(design.numeric) == ["weight"]


@pytest.mark.parametrize("name", ["layout-total.tsv", "layout-exponent.tsv"])
def test_odd_cells_in_a_layout(name):
    layout = read_layout(CASES / "odd-cells" / name)
    assert layout.probesets == ["1000_at", "1001_at", "1002_at"]
    assert layout.x.tolist() == list(range(1100, 1106))


def test_a_zipped_matrix_is_a_source(tmp_path):
    with zipfile.ZipFile(tmp_path / "matrix.zip", "w") as archive:
        archive.write(CASES / "zero-as-symbol/matrix.csv", "matrix.csv")
    files = locate(Settings(source=str(tmp_path / "matrix.zip")), tmp_path)
    assert read_study(files, files.matrix, Settings()).expression.genes == GENES
