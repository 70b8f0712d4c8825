"""One command, from an accession to a network; then again with the server stopped."""

import json
import shutil

import pytest

from celweave.formats.results import read_result
from tests.commands import celweave, tables_of
from tests.study.sources.conftest import rows_of

pytestmark = pytest.mark.slow


def run(tmp_path, *words, **options):
    flags = ["--config", tmp_path / "config.yaml", "--out", tmp_path / "out", "--until", "network"]
    return celweave("run", *words, *flags, **options)


def check_network(out, server):
    assert len(read_result(out / "network/edges.tsv")) > 0
    assert all(row["symbol"].startswith("GENE") for row in rows_of(out / "network/nodes.tsv"))
    assert "weight" in (out / "network/module_traits.tsv").read_text()
    assert f"{server.root}/geo/samples/" in json.dumps(
        json.loads((out / "provenance.json").read_text())
    )


def test_one_platform(published, server, tmp_path):
    server.add_series("GSE1234", {"GPL96": published[1]})
    run(tmp_path, "GSE1234")
    check_network(tmp_path / "out", server)
    online = tables_of(tmp_path / "out")
    server.stop()
    shutil.rmtree(tmp_path / "out")
    assert "trying again" not in run(tmp_path, "GSE1234")
    assert tables_of(tmp_path / "out") == online


def test_two_platforms(published, server, cel, tmp_path):
    chip, arrays = published
    others = {f"GSM{2000 + i}": (cel(i, "Simulated-B"), ["weight: 1"]) for i in range(3)}
    server.add_series("GSE1234", {"GPL97": others, "GPL96": arrays})
    assert f"{chip} (30), Simulated-B (3)" in run(tmp_path, "GSE1234", ok=False)
    run(tmp_path, "GSE1234", "--chip", chip)
    check_network(tmp_path / "out", server)
    assert len(server.whole_downloads(".CEL.gz")) == 30
    online = tables_of(tmp_path / "out")
    server.stop()
    shutil.rmtree(tmp_path / "out")
    assert "trying again" not in run(tmp_path, "GSE1234", "--chip", chip)
    assert tables_of(tmp_path / "out") == online


def test_after_fetch_a_run_needs_no_network(published, server, tmp_path):
    arrays = {f"{gsm}.CEL.gz": (cel, "A-AFFY-33", "none") for gsm, (cel, _) in published[1].items()}
    server.add_study("E-MTAB-7", arrays)
    flags = ["E-MTAB-7", "--config", tmp_path / "config.yaml", "--out", tmp_path / "out"]
    celweave("fetch", *flags)
    server.stop()
    (sheet,) = (tmp_path / "out").glob("*samples.tsv")
    sheet.write_text(sheet.read_text().replace("GSM1000.CEL.gz\t\t", "GSM1000.CEL.gz\t\tyes"))
    celweave("run", *flags, "--until", "expression", "--chip", published[0])
    columns = list(read_result(tmp_path / "out/expression/quantile.tsv").columns)
    assert columns == ["probeset", "symbol", *(f"GSM{1001 + i}" for i in range(29))]
