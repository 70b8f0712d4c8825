"""The workflow, `celweave rma` and `celweave.rma` give the same numbers, and they are affy's."""

import gzip
import shutil

import numpy as np
import pandas as pd
import pytest

import celweave as library
from celweave.cli.main import main
from celweave.formats.results import read_result
from celweave.settings.methods import METHODS
from celweave.simulate.cel_files import write_cel
from celweave.simulate.study import simulate_study
from tests.commands import celweave, study_flags
from tests.oracle import run_r


def table(path):
    return read_result(path, ["probeset"]).set_index("probeset")


@pytest.mark.parametrize("name", ["hgfocus", "latin_square"])
def test_real_arrays_give_affys_numbers(data, name):
    ours = library.rma(data / name / "cel", layout=data / name / "layout.tsv.gz")
    affy = pd.read_csv(data / name / "affy_rma.tsv.gz", sep="\t", index_col=0)
    assert ours.shape == affy.shape
    error = (ours - affy).abs().to_numpy()
    assert (error < 1e-4).mean() >= 0.999
    assert error.max() < 0.05


def test_all_three_interfaces_agree_whatever_the_names(study, tmp_path):
    folder = study.cel_folder.rename(tmp_path / "it's {my} $HOME é")
    (folder / "sim01.CEL.gz").rename(folder / '=1+1 {x} "q" `id`.CEL.gz')
    out = tmp_path / "out {1} $x's"
    (tmp_path / "c.yaml").write_text("normalization: {methods: quantile}")
    flags = [folder, "--layout", study.layout]
    celweave("run", *flags, "--config", tmp_path / "c.yaml", "--out", out, "--until", "expression")
    celweave("rma", *flags, "-o", tmp_path / "direct.tsv")
    assert (tmp_path / "direct.tsv").read_bytes() == (out / "expression/quantile.tsv").read_bytes()
    frame = library.rma(folder, layout=study.layout)
    assert frame.columns[0] == '=1+1 {x} "q" `id`'
    pd.testing.assert_frame_equal(table(tmp_path / "direct.tsv"), frame.round(6))


@pytest.mark.slow
def test_every_method_within_batches_agrees_with_the_workflow(study, tmp_path):
    study.samples.write_text("file,day\n" + "".join(f"sim0{i},d{i % 2}\n" for i in range(1, 7)))
    (tmp_path / "c.yaml").write_text("normalization: {within: day}\nblocks: {values: 9000}")
    flags = ["--config", tmp_path / "c.yaml", "--out", tmp_path / "out", "--until", "expression"]
    celweave("run", *study_flags(study), *flags)
    for method in METHODS:
        options = {"layout": study.layout, "method": method, "samples": study.samples}
        frame = library.rma(study.cel_folder, **options, within="day")
        written = table(tmp_path / f"out/expression/{method}.tsv")
        pd.testing.assert_frame_equal(written, frame.round(6), check_exact=True)
        assert frame.equals(library.rma(study.cel_folder, **options)) == (method == "none")


@pytest.mark.slow
def test_arrays_whose_values_are_all_distinct(tmp_path):
    study = simulate_study(tmp_path, "plain", n_arrays=3, n_probesets=7000)
    path = study.cel_folder / "sim02.CEL.gz"
    cel = library.read_cel(path)
    jittered = cel.intensities * np.random.default_rng(0).uniform(0.99, 1.01, cel.intensities.size)
    write_cel(path, jittered.reshape(cel.header.rows, -1), chip=cel.header.chip)
    (tmp_path / "c.yaml").write_text("normalization: {methods: quantile}\nblocks: {values: 160000}")
    flags = ["--config", tmp_path / "c.yaml", "--out", tmp_path / "out", "--until", "expression"]
    celweave("run", *study_flags(study), *flags)
    frame = library.rma(study.cel_folder, layout=study.layout)
    pd.testing.assert_frame_equal(table(tmp_path / "out/expression/quantile.tsv"), frame.round(6))


def test_test3_gives_one_expression_from_every_pairing_of_formats(data):
    folder = data / "formats/test3"
    first, *others = (
        library.rma(folder / cels, layout=folder / cdf / "Test3.CDF")
        for cels in ("cel_text", "cel_calvin")
        for cdf in ("cdf_text", "cdf_xda")
    )
    assert first.shape == (345, 2)
    for other in others:
        pd.testing.assert_frame_equal(other, first, rtol=0, atol=1e-6)


@pytest.mark.slow
def test_a_chip_that_is_not_square_gives_affys_numbers(tmp_path):
    study = simulate_study(tmp_path, "plain", n_arrays=3, n_probesets=300, grid=(50, 170))
    run_r(
        """
        layout <- read.delim("layout.tsv")
        cells <- split(layout$x + 170 * layout$y + 1, layout$probeset)
        chip <- list2env(lapply(cells, function(pm) cbind(pm = pm, mm = NA)))
        files <- list.files("cel", full.names = TRUE)
        result <- affy::just.rma(filenames = files, cdfname = "chip")
        write.table(Biobase::exprs(result), "affy.tsv", sep = "\\t")
        """,
        tmp_path,
    )
    affy = pd.read_csv(tmp_path / "affy.tsv", sep="\t")
    ours = library.rma(study.cel_folder, layout=study.layout)
    np.testing.assert_allclose(ours.loc[affy.index], affy, rtol=0, atol=1e-4)


def test_a_list_of_files_keeps_its_order(study):
    files = sorted(study.cel_folder.iterdir(), reverse=True)
    assert list(library.rma(files, study.layout)) == [f"sim0{i}" for i in range(6, 0, -1)]


def test_bad_input_ends_with_a_message_and_no_output(study, tmp_path):
    (study.cel_folder / "sim02.CEL.gz").write_bytes(b"<html>")
    for command in (["rma", "-o", tmp_path / "x.tsv"], ["check"], ["run", "--out", tmp_path / "o"]):
        assert "sim02.CEL.gz" in celweave(*command, *study_flags(study), ok=False)
    assert not list(tmp_path.rglob("x.tsv")) + list(tmp_path.rglob("quantile*"))


def test_rma_follows_the_config_and_writes_where_it_is_told(study, tmp_path):
    (tmp_path / "c.yaml").write_text("normalization: {methods: [scaling]}")
    archive = shutil.make_archive(tmp_path / "cel", "zip", study.cel_folder)
    command = ["rma", archive, "--layout", str(study.layout), "--config", str(tmp_path / "c.yaml")]
    main([*command, "-o", str(tmp_path / "x.tsv.gz")])
    expected = library.rma(archive, study.layout, "scaling").round(6)
    pd.testing.assert_frame_equal(table(tmp_path / "x.tsv.gz"), expected)
    assert celweave(*command, "-o", "-").encode() == gzip.decompress(
        (tmp_path / "x.tsv.gz").read_bytes()
    )
    for output, message in [(archive, "is an input"), (tmp_path / "x.csv", "tab-separated")]:
        with pytest.raises(SystemExit, match=message):
            main([*command, "-o", str(output)])
