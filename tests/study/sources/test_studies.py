import gzip
import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from celweave.errors import InputError
from celweave.formats.accession import is_accession
from celweave.formats.annotation import read_annotation
from celweave.formats.sample_sheet import read_design
from celweave.study.sources.arrays import _HEADER_BYTES, _chip_of
from celweave.study.sources.geo import geo_path
from celweave.study.sources.study import fetch_study
from tests.study.sources.conftest import rows_of
from tests.study.sources.stand_in import zip_of

TREATMENTS = ["none", "none", "drug", "drug"]


@pytest.fixture
def samples(cel):
    def make(first, chip="Simulated-A"):
        return {
            f"GSM{first + i}": (cel(first + i, chip), [f"treatment: {treatment}"])
            for i, treatment in enumerate(TREATMENTS)
        }

    return make


@pytest.fixture
def series(server, samples):
    arrays = samples(1001)
    server.add_series("GSE8397", {"GPL96": arrays})
    server.add_platform("GPL96", {"1_at": "A1BG"})
    return [content for content, _ in arrays.values()]


def design_of(study):
    return read_design(study.sheet, [path.name for path in study.cel_files], [])


def contents(study):
    return [path.read_bytes() for path in study.cel_files]


def test_accessions():
    assert all(map(is_accession, ["GSE1", "gse12345", "E-MTAB-3050", "E-GEOD-1"]))
    assert not any(map(is_accession, ["GSE1/", "./GSE1", "GSE1_RAW.tar", "GSM1", "GSE1\n", "GSE١"]))
    assert geo_path("series", "GSE939") == "series/GSEnnn/GSE939"
    assert geo_path("samples", "GSM1115968", "suppl") == "samples/GSM1115nnn/GSM1115968/suppl"


def test_a_series_gives_arrays_a_sheet_and_symbols(series, server, downloads):
    study = fetch_study("gse8397", downloads, [])
    assert contents(study) == series
    design = design_of(study)
    assert design.samples == ["GSM1001", "GSM1002", "GSM1003", "GSM1004"]
    assert design.groups == design.categorical["treatment"] == TREATMENTS
    assert read_annotation(study.annotation, ["1_at"]).symbols == ["A1BG"]
    assert study.urls[str(study.cel_files[0])].endswith("GSM1001/suppl/GSM1001_array%2001.CEL.gz")
    assert not server.whole_downloads("RAW.tar")


def test_once_cached_it_needs_no_server_nor_heavy_imports(series, server, downloads, tmp_path):
    first = fetch_study("GSE8397", downloads, [])
    server.stop()
    assert fetch_study("E-GEOD-8397", downloads, []) == first
    assert fetch_study("GSE8397", downloads, ["simulated_a"]).cel_files == first.cel_files
    moved = replace(downloads, cache=str(shutil.move(downloads.cache, tmp_path / "moved")))
    code = (
        "import sys; from celweave.study.sources.study import fetch_study\n"
        "from celweave.settings.downloads import DownloadsSettings\n"
        f"assert len(fetch_study('GSE8397', {moved!r}, []).cel_files) == 4\n"
        "assert not {'numpy', 'pandas', 'requests'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_file_lost_from_the_cache_is_fetched_alone(series, server, downloads):
    fetch_study("GSE8397", downloads, []).cel_files[1].unlink()
    server.requests.clear()
    assert contents(fetch_study("GSE8397", downloads, [])) == series
    assert len(server.requests) == 1


@pytest.mark.parametrize("fault", ["captcha", "first part", "cut", 403, 404, 429, 503])
def test_every_file_survives_a_fault(series, server, downloads, fault):
    for path in server.files:
        server.faults[path].append(fault)
    study = fetch_study("GSE8397", downloads, [])
    assert contents(study) == series
    assert study.annotation.name == "GPL96.annot.gz"
    assert not study.notes


def test_two_runs_at_once(series, downloads):
    with ThreadPoolExecutor(2) as pool:
        one, other = pool.map(lambda _: fetch_study("GSE8397", downloads, []), range(2))
    assert one == other
    assert contents(one) == series


def test_two_platforms_are_listed_then_one_is_fetched(server, samples, downloads):
    b = samples(2001, "Simulated-B")
    b["GSM2004"] = samples(2001)["GSM2004"]  # filed under the wrong platform
    server.add_series("GSE5", {"GPL96": samples(1001), "GPL97": b})
    server.add_platform("GPL96", {"1_at": "A"})
    server.add_platform("GPL97", {"1_at": "B"}, curated=False)
    with pytest.raises(InputError, match=r"Simulated-A \(5\), Simulated-B \(3\).*--chip"):
        fetch_study("GSE5", downloads, [])
    with pytest.raises(InputError, match="Did you mean 'Simulated-B'"):
        fetch_study("GSE5", downloads, ["Simulated-BB"])
    assert not server.whole_downloads(".CEL.gz")
    study = fetch_study("GSE5", downloads, ["Simulated-B"])
    assert design_of(study).samples == ["GSM2001", "GSM2002", "GSM2003"]
    assert len(server.whole_downloads(".CEL.gz")) == 3
    assert read_annotation(study.annotation, ["1_at"]).symbols == ["B"]
    assert len(fetch_study("GSE5", downloads, ["Simulated-A", "Simulated-B"]).cel_files) == 8


def test_the_start_of_a_real_file_names_its_chip(data, tmp_path):
    for name, chip in [
        ("hgfocus/cel/sample01.CEL.gz", "HG-Focus"),
        ("latin_square/cel/1521a99hpp_av06.CEL.gz", "HG_U95A"),
        ("formats/GSM5374839_S1.CEL.gz", "Clariom_S_Human"),
    ]:
        (tmp_path / "start").write_bytes((data / name).read_bytes()[:_HEADER_BYTES])
        assert _chip_of(tmp_path / "start") == chip


@pytest.mark.parametrize("fault", [None, "flipped", "first part", "captcha"])
def test_arrays_that_are_only_in_the_raw_archive(server, samples, downloads, fault):
    arrays = samples(1001)
    server.add_series("GSE5", {"GPL96": arrays | {"GSM9": (None, [])}}, singly=False)
    server.faults[server.path("RAW.tar")].append(fault)
    study = fetch_study("GSE5", downloads, [])
    assert contents(study) == [content for content, _ in arrays.values()]
    assert "no CEL file for 1 sample: GSM9" in study.notes[0]
    assert study.annotation is None
    assert study.organism == "Homo sapiens"
    server.stop()
    assert fetch_study("GSE5", downloads, []) == study


def test_the_raw_archive_stands_in_for_a_missing_file(series, server, downloads):
    del server.files[server.path("03.CEL.gz")]
    assert contents(fetch_study("GSE8397", downloads, [])) == series


def test_a_file_that_is_nowhere_is_named(series, server, downloads):
    del server.files[server.path("03.CEL.gz")], server.files[server.path("RAW.tar")]
    with pytest.raises(InputError, match="GSM1003_array"):
        fetch_study("GSE8397", downloads, [])


@pytest.mark.parametrize("singly", [True, False])
def test_an_array_that_was_submitted_damaged_is_left_out(server, samples, downloads, singly):
    arrays = samples(1001)
    arrays["GSM1002"] = (gzip.compress(gzip.decompress(arrays["GSM1002"][0])[:9000]), [])
    server.add_series("GSE5", {"GPL96": arrays}, singly)
    study = fetch_study("GSE5", downloads, [])
    assert design_of(study).samples == ["GSM1001", "GSM1003", "GSM1004"]
    assert "GSM1002_array 02.CEL.gz is damaged" in study.notes[0]
    assert not list(study.sheet.parent.rglob("GSM1002*"))


def test_a_lasting_captcha_is_not_taken_for_a_damaged_array(series, server, downloads):
    server.faults[server.path("02.CEL.gz")] += ["captcha"] * 4
    with pytest.raises(InputError, match="web page"):
        fetch_study("GSE8397", downloads, [])
    assert contents(fetch_study("GSE8397", downloads, [])) == series


def test_series_that_cannot_be_used(server, downloads):
    for accession in "GSE404", "E-MTAB-404":
        with pytest.raises(InputError, match=f"{accession}.*Check the accession"):
            fetch_study(accession, downloads, [])
    server.add_series("GSE5", {"GPL96": {"GSM1": (None, ["a: b"])}})
    with pytest.raises(InputError, match=r"no CEL files.*GSE5_series_matrix"):
        fetch_study("GSE5", downloads, [])


@pytest.mark.parametrize("status", [403, 404])
def test_a_mirror_without_listings(series, server, downloads, status):
    server.faults[server.path("/matrix/")] += [status] * 4
    assert contents(fetch_study("GSE8397", downloads, [])) == series


def test_a_listing_cut_between_two_platforms_is_not_believed(server, samples, downloads):
    server.add_series("GSE5", {"GPL96": samples(1001), "GPL97": samples(2001)})
    path = server.path("/matrix/")
    server.files[path] = server.files[path].partition(b'<a href="GSE5-GPL97')[0]
    with pytest.raises(InputError, match="no whole listing"):
        fetch_study("GSE5", downloads, [])


def test_a_tab_inside_a_title(series, server, downloads):
    path = server.path("series_matrix.txt.gz")
    text = gzip.decompress(server.files[path]).replace(b"array 1", b"array\t1")
    server.files[path] = gzip.compress(text)
    assert rows_of(fetch_study("GSE8397", downloads, []).sheet)[1]["title"] == "simulated array 1"


def test_a_cache_that_cannot_be_written(series, downloads, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match=r"downloads\.cache"):
        fetch_study("GSE8397", replace(downloads, cache=str(tmp_path / "file")), [])


@pytest.mark.parametrize("fault", [None, "captcha", "first part"])
@pytest.mark.parametrize("zipped", [False, True])
def test_an_arrayexpress_study(server, cel, downloads, zipped, fault):
    arrays = {
        f"a #{i}.CEL": (cel(i, suffix=".CEL"), "A-AFFY-33", t) for i, t in enumerate(TREATMENTS)
    }
    other = {"b.CEL": (cel(9, "Simulated-B", ".CEL"), "A-AFFY-34", "drug")}
    server.add_study("E-MTAB-7", arrays | other, zipped)
    server.add_platform("GPL96", {"1_at": "A1BG"})
    for path in server.files:
        server.faults[path].append(fault)
    with pytest.raises(InputError, match=r"Simulated-A \(4\), Simulated-B \(1\)"):
        fetch_study("E-MTAB-7", downloads, [])
    study = fetch_study("E-MTAB-7", downloads, ["Simulated-A"])
    assert contents(study) == [content for content, _, _ in arrays.values()]
    assert design_of(study).samples == ["a #0", "a #1", "a #2", "a #3"]
    assert design_of(study).groups == TREATMENTS
    assert study.annotation.name == "GPL96.annot.gz"


@pytest.fixture
def loose(server, cel):
    """An ArrayExpress study of loose files, by their names."""
    files = {f"a{i}.CEL": cel(i, suffix=".CEL") for i in range(3)}
    server.add_study("E-MTAB-7", {name: (files[name], "A-AFFY-33", "none") for name in files})
    return files


def list_file(server, name, size):
    path = server.path("studies/E-MTAB-7")
    study = json.loads(server.files[path])
    (files,) = study["section"]["subsections"][1]["subsections"][0]["files"]
    files[:] = [*(file for file in files if file["path"] != name), {"path": name, "size": size}]
    server.files[path] = json.dumps(study).encode()


def test_an_empty_reply_is_a_missing_file(loose, server, downloads):
    del server.files[server.path("a1.CEL")]
    with pytest.raises(InputError, match=r"1 CEL files that it does not have: \['a1.CEL'\]"):
        fetch_study("E-MTAB-7", downloads, [])
    server.files["/fire/E-MTAB-7/E-MTAB-7.raw.1.zip"] = zip_of(loose)
    assert contents(fetch_study("E-MTAB-7", downloads, [])) == list(loose.values())


def test_an_array_that_was_submitted_empty_is_left_out(loose, server, downloads):
    server.files[server.path("a1.CEL")] = b""
    list_file(server, "a1.CEL", 0)
    study = fetch_study("E-MTAB-7", downloads, ["Simulated-A"])
    assert design_of(study).samples == ["a0", "a2"]
    assert "a1.CEL is damaged" in study.notes[0]


def test_an_sdrf_for_sequencing_is_passed_over(loose, server, downloads):
    sdrf = b"Source Name\tAssay Name\tComment[ENA_RUN]\ns1\ta1\tERR1\n"
    server.files["/fire/E-MTAB-7/E-MTAB-7.seq.sdrf.txt"] = sdrf
    list_file(server, "E-MTAB-7.seq.sdrf.txt", len(sdrf))
    assert contents(fetch_study("E-MTAB-7", downloads, [])) == list(loose.values())


def test_an_sdrf_may_be_shorter_than_listed_but_not_cut(loose, server, downloads):
    path = server.path("sdrf.txt")
    list_file(server, "E-MTAB-7.sdrf.txt", len(server.files[path]) + 10)
    server.faults[path] += ["first part"] * 4
    with pytest.raises(InputError, match="not a whole SDRF"):
        fetch_study("E-MTAB-7", downloads, [])
    assert contents(fetch_study("E-MTAB-7", downloads, [])) == list(loose.values())
