"""Vendors' and Bioconductor's own files."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from celweave.errors import InputError
from celweave.formats.archives import find_cel_files
from celweave.formats.cel.model import CelHeader
from celweave.formats.cel.read import read_cel
from celweave.formats.layouts.fit import check_layout_fits
from celweave.formats.layouts.model import build_layout
from celweave.formats.layouts.pgf import parse_pgf
from celweave.formats.layouts.read import read_layout
from celweave.formats.layouts.variance import compute_explained_variance
from tests.formats.chips.chip_samples import cells_by_probeset

FRAGMENTS = "formats/pgf_clf_fragments"
HU6800 = "formats/hu6800/Hu6800.CDF.gz"
U95A = "latin_square/cel/1521a99hpp_av06.CEL.gz"


def test_every_cel_file_is_read_but_the_two_rare_forms(data, tmp_path):
    paths, refused = find_cel_files(data / "formats", tmp_path), {}
    for path in paths:
        try:
            assert read_cel(path).header.chip
        except InputError as error:
            refused[path.name] = error.cause
    assert len(paths) == 18 and set(refused) == {"test.bcel.CEL", "test.ccel.CEL"}
    assert "BCEL" in refused["test.bcel.CEL"] and "CCEL" in refused["test.ccel.CEL"]


def test_a_header_without_a_scanner_line(data):
    header = read_cel(data / "formats/GSM5374839_S1.CEL.gz").header
    assert header == CelHeader(
        "command_console", 548, 548, "Clariom_S_Human", "2020-04-20T12:42:04"
    )


def test_one_scan_as_version_3_and_4(data):
    text, binary = (read_cel(data / f"formats/apt_cel/test.v{n}.CEL") for n in (3, 4))
    assert replace(text.header, format="binary") == binary.header
    np.testing.assert_array_equal(text.intensities, binary.intensities)


@pytest.mark.parametrize("name", ["Test3-1-121502.CEL", "Test3-2-121502.CEL"])
def test_test3_is_the_same_from_every_pairing_of_formats(data, name):
    folder, results = data / "formats/test3", []
    for cdf, kind in product(["cdf_text", "cdf_xda"], ["cel_text", "cel_calvin"]):
        layout, cel = read_layout(folder / cdf / "Test3.CDF"), read_cel(folder / kind / name)
        check_layout_fits(layout, cdf, cel, name)
        pm = cel.intensities[layout.cells(126)]
        results.append((cells_by_probeset(layout, 126), pm.tolist(), cel.header.scan_date))
    assert len(results[0][0]) == 345 and results == [results[0]] * 4


def test_an_environment_and_a_table_of_one_layout(data):
    environment = read_layout(data / "hgfocus/hgfocusentrezcdf.rda")
    table = read_layout(data / "hgfocus/layout.tsv.gz")
    assert cells_by_probeset(environment, 448) == cells_by_probeset(table, 448)


@pytest.mark.parametrize(
    ("layout", "cel"),
    [
        ("hgfocus/layout.tsv.gz", "hgfocus/cel/sample01.CEL.gz"),
        ("hgfocus/hgfocusentrezcdf.rda", "formats/HG-Focus-1-121502.CEL.gz"),
        ("latin_square/layout.tsv.gz", U95A),
        (HU6800, "formats/hu6800/T1_r1.CEL.gz"),  # which calls itself 3101_a03
        ("formats/test3/cdf_xda", "formats/test3/xps_experiment/TestB1.CEL"),
        ("formats/test3/cdf_xda", "formats/test3/cel_text/Test3-1-121502.CEL"),
        ("clariom_s/layout.tsv.gz", "formats/GSM5374839_S1.CEL.gz"),
    ],
)
def test_right_layouts_fit_and_shifted_ones_are_refused(data, layout, cel):
    layout, cel = read_layout(data / layout), read_cel(data / cel)
    check_layout_fits(layout, "layout", cel, "cel")
    cells = layout.cells(cel.header.cols)
    assert compute_explained_variance(cel.intensities, cells, layout.offsets).fraction > 0.3
    for dx, dy, expected in (1, 0, "x - 1"), (0, 1, "y - 1"), (1, 1, "x - 1 and y - 1"):
        shifted = replace(layout, x=layout.x + dx, y=layout.y + dy)
        with pytest.raises(InputError, match=rf"off by one cell.* at {expected}\."):
            check_layout_fits(shifted, "layout", cel, "cel")


@pytest.mark.parametrize(
    ("layout", "cel"),
    [
        ("hgfocus/layout.tsv.gz", U95A),
        ("hgfocus/hgfocusentrezcdf.rda", "formats/GSM5374839_S1.CEL.gz"),
        ("formats/test3/cdf_xda", "hgfocus/cel/sample01.CEL.gz"),
        (HU6800, U95A),
    ],
)
def test_wrong_layouts_are_refused_even_if_they_state_no_grid(data, layout, cel):
    layout = replace(read_layout(data / layout), rows=None, cols=None)
    with pytest.raises(InputError, match="another chip"):
        check_layout_fits(layout, "layout", read_cel(data / cel), "cel")


def select_probes(layout, mask):
    owners = np.repeat(np.arange(len(layout.probesets)), np.diff(layout.offsets))
    return build_layout("", layout.probesets, owners[mask], layout.x[mask], layout.y[mask])


@pytest.mark.parametrize("probe_count", [4, 6, 8, 10, 14])
def test_first_probes_of_each_run_fit(data, probe_count):
    layout, cel = read_layout(data / HU6800), read_cel(data / "formats/hu6800/T1_r1.CEL.gz")
    ranks = np.arange(layout.x.size) - np.repeat(layout.offsets[:-1], np.diff(layout.offsets))
    subset = select_probes(layout, ranks < probe_count)
    check_layout_fits(subset, "layout", cel, "cel")
    with pytest.raises(InputError, match="off by one cell"):
        check_layout_fits(replace(subset, y=subset.y + 1), "layout", cel, "cel")


@pytest.mark.parametrize("probe_fraction", [1.0, 0.6])
def test_runs_do_not_fit_an_array_with_rolled_rows(data, probe_fraction):
    layout, cel = read_layout(data / HU6800), read_cel(data / "formats/hu6800/T1_r1.CEL.gz")
    subset = select_probes(layout, np.random.default_rng(0).random(layout.x.size) < probe_fraction)
    check_layout_fits(subset, "layout", cel, "cel")
    for row_count in range(2, 42, 4):
        rolled = replace(cel, intensities=np.roll(cel.intensities, row_count * cel.header.cols))
        with pytest.raises(InputError, match=r"another chip|off by one cell"):
            check_layout_fits(subset, "layout", rolled, "cel")


def test_the_small_exon_chip(data):
    layout = read_layout(data / FRAGMENTS / "huex_mini")
    assert (len(layout.probesets), layout.x.size, layout.controls.sum()) == (93, 371, 8)
    assert cells_by_probeset(layout, 32)["2590411"] == [145, 94, 349, 140]
    for name in "cerebellum", "heart", "muscle":
        cel = read_cel(data / FRAGMENTS / f"huex_mini/huex_{name}.CEL")
        check_layout_fits(layout, "layout", cel, name)


def test_a_pgf_takes_only_the_clf_of_its_own_chip(data):
    exon = read_layout(data / FRAGMENTS / "HuEx-1_0-st-v1.sequential.clf")
    assert (exon.rows, exon.cols, cells_by_probeset(exon, 2560)["2590411"][0]) == (
        2560,
        2560,
        5402768,
    )
    gene = data / FRAGMENTS / "HuGene-1_0-st-v1.r4,10_probesets.pgf"
    pgf = parse_pgf(gene.read_bytes())
    assert (len(pgf.set_names), pgf.set_names[0], pgf.probe_ids[0]) == (10, "7892501", 116371)
    with pytest.raises(InputError, match="no CLF file for the same chip"):
        read_layout(gene)
