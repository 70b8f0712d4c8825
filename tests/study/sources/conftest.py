import csv
from dataclasses import asdict
from functools import cache

import numpy as np
import pytest
import yaml

from celweave.formats.cel.read import read_cel_header
from celweave.formats.layouts.read import read_layout
from celweave.settings.downloads import DownloadsSettings
from celweave.simulate.cel_files import write_cel
from celweave.simulate.layout_files import write_layout
from celweave.simulate.study import simulate_study
from celweave.study.sources.download import Downloader
from celweave.study.sources.layouts import package_names
from tests.study.sources.stand_in import StandIn


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    stand_in = StandIn()
    yield stand_in
    stand_in.stop()


@pytest.fixture
def downloads(server, tmp_path):
    return DownloadsSettings(**server.settings(tmp_path / "cache"))


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    """The seconds that the downloader would have waited."""
    asked = []
    monkeypatch.setattr(Downloader, "_pause", lambda self, seconds: asked.append(seconds))
    return asked


@pytest.fixture(scope="session")
def cel(tmp_path_factory):
    """Makes the bytes of a simulated array, longer than the part that is read for its chip."""
    folder = tmp_path_factory.mktemp("cel")

    @cache
    def make(seed, chip="Simulated-A", suffix=".CEL.gz"):
        path = folder / f"{seed}{chip}{suffix}"
        write_cel(path, np.random.default_rng(seed).lognormal(5, 1, (100, 120)), chip=chip)
        return path.read_bytes()

    return make


def rows_of(path):
    return list(csv.DictReader(path.read_text().splitlines(), delimiter="\t"))


def publish_layout(server, table, cel, folder, form="pd"):
    """Serve a layout table as the package of this array's chip. Return its probesets."""
    header, layout = read_cel_header(cel), read_layout(table)
    layout = type(layout)(**vars(layout) | {"rows": header.rows, "cols": header.cols})
    package = next(name for name in package_names(header.chip) if name.startswith("pd."))
    path = folder / f"{package}.{'sqlite' if form == 'pd' else 'cdf'}"
    write_layout(path, layout, form)
    server.add_package(package, "3.14.1", {f"inst/extdata/{path.name}": path.read_bytes()})
    return read_layout(path).probesets


@pytest.fixture
def published(server, downloads, tmp_path):
    """A simulated study's arrays; its layout and annotation are on the server."""
    study = simulate_study(tmp_path / "study", n_arrays=30, n_probesets=300, faults={})
    rows = rows_of(study.samples)
    header = read_cel_header(study.cel_folder / rows[0]["file"])
    probesets = publish_layout(server, study.layout, study.cel_folder / rows[0]["file"], tmp_path)
    server.add_platform("GPL96", {name: f"GENE{i // 2}" for i, name in enumerate(probesets)})
    config = {"downloads": asdict(downloads), "normalization": {"methods": ["quantile"]}}
    (tmp_path / "config.yaml").write_text(yaml.safe_dump(config))
    return header.chip, {
        f"GSM{1000 + i}": (
            (study.cel_folder / row["file"]).read_bytes(),
            [f"weight: {row['weight']}"],
        )
        for i, row in enumerate(rows)
    }
