"""R's readers, on real files and on those that celweave writes."""

import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import pytest

import celweave
from celweave.formats.archives import find_cel_files
from celweave.formats.cel.read import read_cel
from celweave.formats.compressed import read_bytes
from celweave.formats.layouts.model import build_layout
from celweave.formats.layouts.read import read_layout
from celweave.simulate.cel_files import write_cel
from celweave.simulate.layout_files import write_layout
from tests.formats.chips.chip_samples import (
    CEL_FORMATS,
    COLS,
    awkward_layout,
    cells_by_probeset,
    grid,
)
from tests.oracle import run_r

pytestmark = pytest.mark.slow


def r_strings(paths):
    return "c(" + ", ".join(f'"{path}"' for path in paths) + ")"


def assert_affyio_agrees(paths, folder):
    code = f"""files <- {r_strings(paths)}
        for (i in seq_along(files)) {{
          cel <- affyio::read.celfile(files[i], intensity.means.only=TRUE)
          writeBin(as.numeric(cel$INTENSITY$MEAN), paste0(i, ".bin"), size=4)
          cat(cel$HEADER$cdfName, "\\n")
        }}"""
    chips = run_r(code, folder).split()
    for number, (path, chip) in enumerate(zip(paths, chips, strict=True), 1):
        cel = read_cel(path)
        assert cel.header.chip == chip
        np.testing.assert_array_equal(cel.intensities, np.fromfile(folder / f"{number}.bin", "f4"))


def test_affyio_reads_what_is_written(tmp_path):
    paths = [tmp_path / f"{format}.CEL{end}" for format in CEL_FORMATS for end in ("", ".gz")]
    for path in paths:
        write_cel(path, grid(), path.name.partition(".")[0])
    assert_affyio_agrees(paths, tmp_path)


def test_real_cel_files(data, tmp_path):
    paths = [p for p in find_cel_files(data / "formats", tmp_path) if "cel.CEL" not in p.name]
    paths += [data / "hgfocus/cel/sample01.CEL.gz", next(data.glob("latin_square/cel/*"))]
    assert_affyio_agrees(paths, tmp_path)


def pm_cells_in_r(expression, folder):
    code = f"""e <- {expression}
        for (name in ls(e)) cat(name, format(e[[name]][, "pm"] - 1, scientific=FALSE), "\\n")"""
    rows = map(str.split, run_r(code, folder).splitlines())
    return {name: list(map(int, cells)) for name, *cells in rows}


@pytest.mark.parametrize("name", ["hu6800/Hu6800.CDF.gz", "test3/cdf_xda/Test3.CDF"])
def test_real_cdf_files(data, tmp_path, name):
    path = data / "formats" / name
    (tmp_path / "chip.CDF").write_bytes(read_bytes(path, 2**30))
    expected = pm_cells_in_r("makecdfenv::make.cdf.env('chip.CDF', verbose=FALSE)", tmp_path)
    layout = read_layout(path)
    assert cells_by_probeset(layout, layout.cols) == expected


def test_a_real_environment(data, tmp_path):
    path = data / "formats/cdfenv.example.rda"
    assert cells_by_probeset(read_layout(path)) == pm_cells_in_r(f"get(load('{path}'))", tmp_path)


def test_makecdfenv_reads_a_written_cdf(layouts, tmp_path):
    call = f"makecdfenv::make.cdf.env('xda.CDF', '{layouts['cdf_xda'].parent}', verbose=FALSE)"
    assert pm_cells_in_r(call, tmp_path) == cells_by_probeset(awkward_layout(), COLS)


def test_gene_level_rma_equals_oligo(tmp_path):
    """R joins the database's tables itself. Genes share cells, and some probes are in no gene."""
    rng, (rows, cols), n_genes = np.random.default_rng(3), (90, 120), 500
    owners = np.repeat(np.arange(n_genes), rng.integers(1, 30, n_genes))
    cells = rng.permutation(rows * cols)[: owners.size]
    cells[-300:] = cells[:300]
    names = [str(7_900_000 + gene) for gene in range(n_genes)]
    layout = build_layout("Simulated", names, owners, cells, None, rows, cols)
    pgf, database = tmp_path / "chip.pgf", tmp_path / "pd.chip.sqlite"
    write_layout(pgf, layout, "pgf")
    write_layout(database, layout, "pd")
    mps = pgf.with_suffix(".mps")
    mps.write_text(
        "".join(line for line in mps.read_text().splitlines(True) if not line.startswith("790001"))
    )
    with closing(sqlite3.connect(database)) as connection, connection:
        connection.execute("DELETE FROM core_mps WHERE meta_fsetid / 10 = 790001")

    signal = np.zeros(rows * cols)
    signal[cells] = rng.lognormal(5, 1.5, n_genes)[owners] * rng.lognormal(0, 0.5, owners.size)
    (tmp_path / "cel").mkdir()
    for index in range(5):
        values = rng.normal(80, 8, signal.size) + signal * rng.lognormal(
            index / 9, 0.2, signal.size
        )
        write_cel(
            tmp_path / f"cel/{index}.CEL", values.round().reshape(rows, cols), "command_console"
        )

    run_r(
        """db <- DBI::dbConnect(RSQLite::SQLite(), "pd.chip.sqlite")
        probes <- DBI::dbGetQuery(db, "SELECT meta_fsetid AS gene, fid FROM core_mps
            JOIN pmfeature USING (fsetid) ORDER BY gene")
        raw <- sapply(Sys.glob("cel/*"), \\(f) affyio::read.celfile(f)$INTENSITY$MEAN)
        result <- oligo::basicRMA(raw[probes$fid, ], as.character(probes$gene), verbose=FALSE)
        write.csv(result, "oligo.csv")""",
        tmp_path,
    )
    expected = pd.read_csv(tmp_path / "oligo.csv", index_col=0).rename(index=str)
    from_pgf, from_database = (celweave.rma(tmp_path / "cel", path) for path in (pgf, database))
    pd.testing.assert_frame_equal(from_pgf, from_database, check_exact=True)
    assert list(from_pgf.index) == list(expected.index) and len(expected) == n_genes - 10
    np.testing.assert_allclose(from_pgf, expected, rtol=0, atol=1e-5)
