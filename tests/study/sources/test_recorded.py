"""The stand-in against what the services really sent, and studies served from those replies."""

import gzip
import json
import re
from dataclasses import asdict

import pytest
import yaml

from celweave.errors import InputError
from celweave.formats.annotation import read_annotation
from celweave.formats.results import read_result
from celweave.study.sources.arrayexpress import list_study
from celweave.study.sources.download import Downloader
from celweave.study.sources.layouts import package_names
from celweave.study.sources.study import fetch_study
from tests.commands import celweave
from tests.study.genes import made_packages as made
from tests.study.sources.conftest import publish_layout, rows_of
from tests.study.sources.stand_in import CONTRIB, bucket, listing, series_matrix

SERIES = "GSE185553"  # whose listing was recorded
FOLDER = f"/geo/series/{bucket(SERIES)}/matrix/"
MATRIX = "sample_tables/GSE3311_series_matrix.txt.gz"
CHIP_PACKAGE = "annotation/hgu95a.db_3.13.0.tar.gz"
MATRIX_SAMPLES = [f"GSM{74493 + i}" for i in range(6)]


def serve_recorded(server, data, arrays, platform="GPL341"):
    """The recorded listing and the real series matrix, whose six samples get these arrays."""
    server.files[FOLDER] = (data / f"services/{SERIES}_matrix_listing.html").read_bytes()
    text = gzip.decompress((data / MATRIX).read_bytes()).replace(b"GPL341", platform.encode())
    server.files[f"{FOLDER}{SERIES}_series_matrix.txt.gz"] = gzip.compress(text, 1)
    for gsm, array in zip(MATRIX_SAMPLES, arrays, strict=True):
        server.files[f"/geo/samples/{bucket(gsm)}/suppl/{gsm}.CEL.gz"] = array


def config_flags(tmp_path, downloads):
    config = {"downloads": asdict(downloads), "normalization": {"methods": ["quantile"]}}
    (tmp_path / "config.yaml").write_text(yaml.safe_dump(config | {"network": {"genes": 600}}))
    return ["--config", tmp_path / "config.yaml"]


@pytest.mark.parametrize("name", ["GSE185553_matrix", "GSE178352_suppl"])
def test_the_stand_ins_listing_is_geos(data, name):
    recorded = re.sub(r" +\n", "\n", (data / f"services/{name}_listing.html").read_text())
    series, folder = name.split("_")
    entries = re.findall(r">(GSE[^<]+)</a> +(\S+ \S+) +(\S+)", recorded)
    assert listing(f"/geo/series/{bucket(series)}/{folder}", entries) == recorded


def test_the_stand_ins_series_matrix_has_only_lines_that_geos_has(data):
    def keys(text):
        return list(dict.fromkeys(re.findall(r'^(!\w+|"ID_REF")', text, re.M)))

    made = keys(series_matrix("GPL96", {"GSM1": ["a: b"]}))
    real = keys(gzip.decompress((data / MATRIX).read_bytes()).decode())
    assert made == [key for key in real if key in made]


def test_the_recorded_listing_and_series_matrix(data, server, downloads, cel):
    serve_recorded(server, data, [cel(i) for i in range(6)])
    study = fetch_study(SERIES, downloads, [])
    assert [row["sample"] for row in rows_of(study.sheet)] == MATRIX_SAMPLES
    assert [path.read_bytes() for path in study.cel_files] == [cel(i) for i in range(6)]


@pytest.mark.parametrize(("accession", "arrays"), [("E-AFMX-1", 21), ("E-MEXP-31", 20)])
def test_real_sdrfs(data, server, downloads, tmp_path, accession, arrays):
    sdrf = f"{accession}.sdrf.txt"
    server.files[f"/fire/{accession}/{sdrf}"] = (data / "sample_tables" / sdrf).read_bytes()
    server.files[f"/biostudies/api/v1/studies/{accession}"] = json.dumps(
        {"accno": accession}
    ).encode()
    study = list_study(Downloader(downloads), accession, tmp_path)
    assert len(study.arrays) == arrays
    assert study.archives[0].endswith(f"{accession}.raw.1.zip")


def test_each_gene_and_exon_package_is_found_with_or_without_its_version(data):
    packages = (data / "services/pd_packages.txt").read_text().split()
    for package in filter(re.compile(r"\.st(\.v\d)?$").search, packages):
        name, major, minor, *rest = package.split(".")[1:]
        chip = f"{name}-{major}_{minor}-st"
        assert package in package_names(chip)
        assert package in package_names("-".join([chip, *rest[1:]]))


def test_a_brainarray_table_is_not_put_on_the_stock_layout(data, tmp_path):
    stock = read_result(data / "annotation/hgu95av2.tsv.gz")["probeset"].tolist()
    table = data / "services/GPL22945_five_rows.soft"
    assert not any(read_annotation(table, stock).symbols)
    assert read_annotation(table, ["1000_at", "10000_at"]).symbols == ["CDH2", "AKT3"]

    own = tmp_path / "brainarray.tsv"
    own.write_text("".join(f"{line}\n" for line in table.read_text().splitlines()[2:-1]))
    with pytest.raises(InputError, match=r"Only 1 of the 12,625 probesets"):
        read_annotation(own, stock)


@pytest.mark.slow
def test_from_the_recorded_listing_and_real_arrays_to_a_report(data, server, downloads, tmp_path):
    files = sorted((data / "hgfocus/cel").iterdir())
    samples = {
        f"GSM{1000 + i}": (path.read_bytes(), [f"protocol: {'Affy' if i < 6 else 'NuGen'}"])
        for i, path in enumerate(files)
    }
    server.add_series(SERIES, {"GPL201": samples})
    server.files[FOLDER] = (data / f"services/{SERIES}_matrix_listing.html").read_bytes()
    environment = (data / "hgfocus/hgfocusentrezcdf.rda").read_bytes()
    server.add_package("hgfocuscdf", "2.18.0", {"data/hgfocuscdf.rda": environment})
    out = tmp_path / "out"
    celweave("run", SERIES, *config_flags(tmp_path, downloads), "--out", out)
    ours = read_result(out / "expression/quantile.tsv").set_index("probeset")[list(samples)]
    affy = read_result(data / "hgfocus/affy_rma.tsv.gz")
    assert ours.loc[affy.iloc[:, 0]].to_numpy() == pytest.approx(affy.iloc[:, 1:], abs=1e-3)
    assert len(read_result(out / "network/modules.tsv")) > 0
    assert "GSM1011" in (out / "report.html").read_text()


@pytest.mark.slow
def test_a_series_filed_under_brainarray(data, server, downloads, tmp_path):
    files = sorted((data / "latin_square/cel").iterdir())
    serve_recorded(server, data, [path.read_bytes() for path in files], "GPL22945")
    query = "/web/geo/query/acc.cgi?targ=self&acc=GPL22945&form=text&view=data"
    server.files[query] = (data / "services/GPL22945_five_rows.soft").read_bytes()
    publish_layout(server, data / "latin_square/layout.tsv.gz", files[0], tmp_path, "cdf_xda")

    def table():
        celweave("rma", SERIES, *config_flags(tmp_path, downloads), "-o", tmp_path / "rma.tsv")
        return (tmp_path / "rma.tsv").read_text()

    assert re.search(r"^1000_at\t\d", table(), re.M)
    server.files[f"{CONTRIB}/hgu95a.db_3.13.0.tar.gz"] = (data / CHIP_PACKAGE).read_bytes()
    server.files[f"{CONTRIB}/PACKAGES"] += b"Package: hgu95a.db\nVersion: 3.13.0\n\n"
    server.add_package(*made.organism({"5595": "MAPK3", "1000": "CDH2"}))
    assert "\n1000_at\tMAPK3\t" in table()
