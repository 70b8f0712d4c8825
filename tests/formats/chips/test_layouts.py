import gzip
import re
import shutil
import sqlite3
import struct
import tarfile
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from celweave.errors import InputError
from celweave.formats import lines
from celweave.formats.layouts import cdf_text
from celweave.formats.layouts.files import layout_files
from celweave.formats.layouts.read import read_layout
from tests.formats.chips.chip_samples import (
    COLS,
    LAYOUT_FILES,
    ROWS,
    awkward_layout,
    cells_by_probeset,
    patched,
)

FIXTURES = Path(__file__).parents[2] / "fixtures" / "chips"
EXPECTED = cells_by_probeset(awkward_layout())
IN_ENVIRONMENTS = {
    f"set{i}_at": [20 * (i - 1) + 2 * probe for probe in range(i % 9 + 1)] for i in range(1, 31)
}


def refusal(path, blamed=None):
    with pytest.raises(InputError) as caught:
        read_layout(path)
    assert caught.value.subject.startswith(str(blamed or path)) and caught.value.remedy
    return caught.value.cause


def edit(path, old, new, count=-1):
    assert old in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(old, new, count))


def run_sql(path, script):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(script)


def package(path, members):
    with tarfile.open(path, "w:gz") as archive:
        for name, source in members.items():
            archive.add(source, name)
    return path


@pytest.mark.parametrize("format", LAYOUT_FILES)
@pytest.mark.parametrize("piece", [lines.PIECE_BYTES, 400])
def test_every_format_gives_the_same_layout(layouts, monkeypatch, format, piece):
    monkeypatch.setattr(lines, "PIECE_BYTES", piece)
    monkeypatch.setattr(cdf_text, "PIECE_BYTES", piece)
    layout = read_layout(layouts[format])
    assert cells_by_probeset(layout) == EXPECTED
    assert layout.probesets == sorted(EXPECTED)
    assert {1, 84} < set(np.diff(layout.offsets))
    assert EXPECTED["many_at"][0] in EXPECTED["set38_at"]
    assert np.array(layout.probesets)[layout.controls].tolist() == ["AFFX-BioB-5_at"]
    assert layout.cols == (None if format == "table" else COLS)
    assert layout.rows == (None if format in ("table", "pd") else ROWS)


@pytest.mark.parametrize("format", ["table", "cdf_text", "cdf_xda", "pgf"])
def test_format_and_gzip_are_told_from_the_bytes(layouts, format):
    renamed = layouts[format].with_name("renamed")
    renamed.write_bytes(gzip.compress(layouts[format].read_bytes()))
    assert cells_by_probeset(read_layout(renamed)) == EXPECTED


@pytest.mark.parametrize("format", ["cdf_text", "cdf_xda", "pgf", "pd"])
@pytest.mark.parametrize("share", [0.03, 0.5, 0.99])
def test_a_layout_cut_short(layouts, format, share):
    whole = layouts[format].read_bytes()
    layouts[format].write_bytes(whole[: int(share * len(whole))])
    assert "cut short" in refusal(layouts[format])


def test_a_text_cdf_cut_between_units(layouts):
    path = layouts["cdf_text"]
    path.write_bytes(path.read_bytes().partition(b"[Unit42]")[0])
    assert "cut short, at unit 41 of 42" in refusal(path)


def test_files_that_are_no_layout(tmp_path, cel_bytes):
    for name, content, cause in [
        ("page.cdf", b"<html>Sign in</html>", "web page"),
        ("empty.tsv", b"", "empty"),
        ("noise.rda", b"\1\2\3", "not a layout"),
        ("array.CEL", cel_bytes["binary"], "not a layout"),
        ("sheet.tsv", b"file\tgroup\na.CEL\tx\n", "no column 'probeset'"),
    ]:
        (tmp_path / name).write_bytes(content)
        assert cause in refusal(tmp_path / name)
    assert "cannot be read" in refusal(tmp_path / "absent.cdf")
    (tmp_path / "folder").mkdir()
    assert "no layout" in refusal(tmp_path / "folder")


def test_cdf_cells_are_told_by_their_bases_and_ordered_by_atom(tmp_path):
    cells = ["2\t0\tC\tG\t1", "2\t1\tG\tG\t1", "0\t1\ta\ta\t0", "0\t0\tt\ta\t0"]
    lines = ["[CDF]", "[Chip]", "Rows=2", "Cols=3", "NumberOfUnits=1", "[QC1]", "Cell1=1\t1"]
    lines += ["[Unit7]", "Name=NONE", "UnitType=3", "[Unit7_Block1]", "Name=a[1]=_at", "NumCells=4"]
    lines += ["CellHeader=X\tY\tPBASE\tTBASE\tATOM", *(f"Cell1={cell}" for cell in cells)]
    (tmp_path / "a.cdf").write_text("\n".join(lines))
    assert cells_by_probeset(read_layout(tmp_path / "a.cdf"), 3) == {"a[1]=_at": [0, 2]}


def test_a_probe_off_the_stated_grid(layouts):
    edit(layouts["cdf_text"], b"Cols=37", b"Cols=30")
    assert "off the chip" in refusal(layouts["cdf_text"])


def test_huge_claims_in_a_cdf(layouts):
    edit(layouts["cdf_text"], b"Rows=23", b"Rows=99999999")
    assert "limits" in refusal(layouts["cdf_text"])
    path, whole = layouts["cdf_xda"], layouts["cdf_xda"].read_bytes()
    path.write_bytes(patched(whole, 12, "<i", 2**31 - 1))
    assert "limit" in refusal(path)
    offsets = 24 + 64 * 42
    (largest,) = struct.unpack_from("<i", whole, offsets + 4)
    path.write_bytes(patched(whole, offsets, "<42i", *[largest] * 42))
    assert "overlap" in refusal(path)
    path.write_bytes(patched(whole, 4, "<i", 2))
    assert "version 2" in refusal(path)


@pytest.mark.parametrize("format", LAYOUT_FILES)
def test_the_layout_of_a_genotyping_chip(layouts, format):
    path = layouts[format]
    if format == "cdf_text":
        edit(path, b"UnitType=3", b"UnitType=2")
    elif format == "cdf_xda":
        edit(path, struct.pack("<HBi", 1, 1, 11), struct.pack("<HBi", 2, 1, 11))
    elif format == "table":
        edit(path, b"\nset", b"\nSNP_A-")
    elif format == "pgf":
        edit(path, b"atom_id", b"atom_id\tallele_code")
    else:
        run_sql(path, "ALTER TABLE featureSet ADD dbsnp_rs_id TEXT")
    assert "not an expression array" in refusal(path)


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.rstrip().encode(),
        lambda text: (text + "\n\n").encode(),
        lambda text: text.replace("\t", ";").encode("utf-16"),
        lambda text: text.replace("set1_at", '"set1_at"').encode(),
        lambda text: text.replace("probeset\tx\ty", "Probe Set Name\tProbe X\tProbe Y").encode(),
        lambda text: (text + "Total\t6615\t45.5\n").encode(),
        lambda text: re.sub(r"(?<=\t)\d+", lambda x: f"{int(x[0]):.3E}", text).encode(),
    ],
    ids=["crlf", "no line end", "empty rows", "UTF-16", "quotes", "vendor", "total", "exponents"],
)
def test_a_table_as_people_save_it(layouts, resave):
    layouts["table"].write_bytes(resave(layouts["table"].read_text()))
    assert cells_by_probeset(read_layout(layouts["table"])) == EXPECTED


@given(
    st.lists(
        st.tuples(
            st.sampled_from(["001", "1", "NA", "a_at", "a_a", "AFFX-Hum/M97935_3_at", "1e5"]),
            st.integers(0, 3000),
            st.integers(0, 3000),
        ),
        min_size=1,
    )
)
def test_a_table_keeps_names_as_text_and_rows_in_order(tmp_path_factory, rows):
    expected = {}
    for name, x, y in rows:
        expected.setdefault(name, []).append(x + 4000 * y)
    path = tmp_path_factory.getbasetemp() / "rows.txt"
    for separator in "\t,":
        lines = [separator.join(map(str, row)) for row in [("probeset", "x", "y"), *rows]]
        path.write_text("\n".join(lines) + "\n")
        assert cells_by_probeset(read_layout(path), 4000) == expected


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("a\t1.5\t2", "not a whole number"),
        ("a\tNA\t2", "not a whole number"),
        ("a\t-1\t2", "off the chip"),
        ("a\t1\t99999999", "off the chip"),
        ("\t1\t2", "no probeset name"),
    ],
)
def test_a_bad_row_in_a_table(layouts, row, cause):
    layouts["table"].write_text(layouts["table"].read_text() + row + "\n")
    assert cause in refusal(layouts["table"])


@pytest.mark.parametrize("name", ["with_size.rda", "alone.rds", "from_function.rda"])
def test_r_environments(name):
    layout = read_layout(FIXTURES / name)
    assert cells_by_probeset(layout) == IN_ENVIRONMENTS
    assert (layout.rows, layout.cols) == ((ROWS, COLS) if "size" in name else (None, None))
    assert layout.positional == ("size" not in name)


def test_r_data_that_are_no_layout(tmp_path):
    assert "0 cdf environments" in refusal(FIXTURES / "size_alone.rda")
    path = tmp_path / "bad.rda"
    whole = gzip.decompress((FIXTURES / "with_size.rda").read_bytes())
    opening = whole[:19]
    for content, cause in [
        (whole[: len(whole) // 2], "cut short"),
        (b"RDA2\nA\n2\n", "ASCII"),
        (opening + struct.pack(">2i", 19, 1) * 5000, "nested"),
        (opening + struct.pack(">2i", 14, 2**31 - 1), "cut short"),
    ]:
        path.write_bytes(content)
        assert cause in refusal(path)


def test_a_cdf_package_packed_or_not(tmp_path):
    members = {
        "simulatedcdf/DESCRIPTION": FIXTURES / "make_environments.R",
        "simulatedcdf/data/simulatedcdf.rda": FIXTURES / "from_function.rda",
        "simulatedcdf/data/simulateddim.rda": FIXTURES / "size_alone.rda",
    }
    for name, source in members.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        shutil.copy(source, tmp_path / name)
    for path in package(tmp_path / "sim_2.18.0.tar.gz", members), tmp_path / "simulatedcdf":
        layout = read_layout(path)
        assert cells_by_probeset(layout) == IN_ENVIRONMENTS
        assert (layout.name, layout.rows, layout.cols) == ("simulatedcdf", ROWS, COLS)


def test_a_pd_package(layouts, tmp_path):
    members = {
        "pd.chip/data/pmSequence.rda": FIXTURES / "size_alone.rda",
        "pd.chip/inst/extdata/netaffxTranscript.rda": FIXTURES / "size_alone.rda",
        "pd.chip/inst/extdata/pd.chip.sqlite": layouts["pd"],
    }
    path = package(tmp_path / "pd.chip_3.14.1.tar.gz", members)
    assert cells_by_probeset(read_layout(path)) == EXPECTED
    assert layout_files(path) == [path]
    layouts["pd"].write_bytes(layouts["pd"].read_bytes()[:5000])
    assert "damaged" in refusal(package(path, members), f"{path} (pd.chip/inst/extdata/")


@pytest.mark.parametrize(
    ("probes", "sets"), [("pmfeature", "featureSet"), ("mps1pm", "featureSet1")]
)
def test_pd_databases_of_three_prime_and_custom_layouts(layouts, probes, sets):
    run_sql(
        layouts["pd"],
        f"""CREATE TABLE probes AS SELECT fid, meta_fsetid AS fsetid, x, y
                FROM pmfeature JOIN core_mps USING (fsetid) ORDER BY atom;
            CREATE TABLE sets AS SELECT DISTINCT meta_fsetid AS fsetid,
                transcript_cluster_id AS man_fsetid FROM core_mps;
            DROP TABLE core_mps; DROP TABLE featureSet; DROP TABLE pmfeature;
            ALTER TABLE probes RENAME TO {probes}; ALTER TABLE sets RENAME TO {sets};""",
    )
    assert cells_by_probeset(read_layout(layouts["pd"])) == EXPECTED


def test_a_view_in_a_database_is_never_run(layouts):
    run_sql(
        layouts["pd"],
        """DROP TABLE pmfeature; CREATE VIEW pmfeature AS WITH RECURSIVE endless(fid, fsetid)
           AS (SELECT 1, 1 UNION ALL SELECT fid, fsetid FROM endless) SELECT * FROM endless""",
    )
    assert "no table pmfeature" in refusal(layouts["pd"])


def test_gene_level_sets_repeat_shared_probes_and_leave_out_the_rest(layouts):
    """As on Gene ST chips, genes are numbered. Exon 1 is a control, and the others are not."""
    genes = {7000: [1, 2], 7001: [4, 5], 7002: [5, 1]}
    lines = [f"{gene}\t{gene}\t{a} {b} " for gene, (a, b) in genes.items()]
    header = "#%chip_type=Simulated\nprobeset_id\ttranscript_cluster_id\tprobeset_list\n"
    layouts["pgf"].with_suffix(".mps").write_text(header + "\n".join(lines) + "\n")
    rows = ", ".join(f"({g}, {g}, {exon})" for g, exons in genes.items() for exon in exons)
    run_sql(layouts["pd"], f"DELETE FROM core_mps; INSERT INTO core_mps VALUES {rows}")
    control, many = EXPECTED["AFFX-BioB-5_at"], EXPECTED["many_at"]
    for layout in map(read_layout, [layouts["pgf"], layouts["pd"]]):
        expected = {"7000": control[:8], "7001": many[:8], "7002": many[4:8] + control[:4]}
        assert cells_by_probeset(layout) == expected
        assert layout.controls.tolist() == [True, False, False]


@pytest.mark.parametrize("given", ["chip.pgf", "chip.clf", "chip.mps", "folder", "zip"])
def test_library_files_are_given_by_any_one_of_them(layouts, given):
    folder = layouts["pgf"].parent
    for format in set(LAYOUT_FILES) - {"pgf"}:
        layouts[format].unlink()
    path = folder if given == "folder" else folder / given
    if given == "zip":
        path = Path(shutil.make_archive(folder.parent / "library", "zip", folder))
    else:
        assert layout_files(path) == [folder / f"chip.{kind}" for kind in ("pgf", "clf", "mps")]
    assert cells_by_probeset(read_layout(path)) == EXPECTED


def test_which_companions_a_pgf_takes(layouts):
    pgf = layouts["pgf"]
    mps, clf = pgf.with_suffix(".mps"), pgf.with_suffix(".clf")
    full = Path(shutil.copy(mps, pgf.with_name("chip.hg18.full.mps")))
    core = mps.rename(pgf.with_name("chip.hg18.core.mps"))
    assert layout_files(pgf)[2] == core and layout_files(full)[2] == full
    core.rename(pgf.with_name("chip.hg18.extended.mps"))
    assert "several MPS files" in refusal(pgf)
    edit(clf, b"Simulated", b"Another")
    assert "no CLF file for the same chip" in refusal(full)


def test_without_an_mps_the_probesets_are_those_of_the_pgf(layouts):
    layouts["pgf"].with_suffix(".mps").unlink()
    edit(layouts["pgf"], b"pm:st", b"mm:st", 1)
    assert cells_by_probeset(read_layout(layouts["pgf"]))["1"] == EXPECTED["AFFX-BioB-5_at"][1:4]


def test_a_clf_that_is_not_sequential(layouts):
    clf = layouts["pgf"].with_suffix(".clf")
    last = ROWS * COLS - 1
    lines = [
        f"{cell + 1}\t{(last - cell) % COLS}\t{(last - cell) // COLS}" for cell in range(last + 1)
    ]
    header = [f"#%rows={ROWS}", f"#%cols={COLS}", "#%header0=probe_id\tx\ty"]
    clf.write_text("\r\n".join([*header, *lines[::-1], ""]))
    mirrored = {name: [last - cell for cell in cells] for name, cells in EXPECTED.items()}
    assert cells_by_probeset(read_layout(clf)) == mirrored
    clf.write_text("\n".join([*header, *lines[:400], ""]))
    assert "lacks the probe" in refusal(clf)


def test_an_mps_for_another_revision(layouts):
    mps = layouts["pgf"].with_suffix(".mps")
    edit(mps, b"\t1 2 3\t", b"\t1 2 99999\t")
    assert "lacks its probeset 99999" in refusal(layouts["pgf"], mps)
