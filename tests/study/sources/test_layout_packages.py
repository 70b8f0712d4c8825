from pathlib import Path

import pytest

from celweave.errors import InputError
from celweave.formats.layouts.read import read_layout
from celweave.study.sources.layouts import fetch_layout, package_names

ENVIRONMENT = Path(__file__).parents[2] / "fixtures/chips/with_size.rda"


@pytest.mark.parametrize(
    ("chip", "package"),
    [
        ("HG-U133_Plus_2", "hgu133plus2cdf"),
        ("HG_U95A", "hgu95acdf"),
        ("HG_U95Av2", "hgu95av2cdf"),
        ("Mouse430_2", "mouse4302cdf"),
        ("3101_a03", "hu6800cdf"),
        ("EColiGenome", "ecolicdf"),
        ("Test3", "test3cdf"),
        ("HuGene-1_0-st-v1", "pd.hugene.1.0.st.v1"),
        ("HuGene-2_0-st", "pd.hugene.2.0.st"),
        ("HuEx-1_0-st-v1", "pd.huex.1.0.st.v2"),
        ("HTA-2_0", "pd.hta.2.0"),
        ("Clariom_S_Human", "pd.clariom.s.human"),
    ],
)
def test_package_names(chip, package):
    assert package_names(chip)[0] == package


@pytest.mark.parametrize(
    ("chip", "package"),
    [
        ("RaGene-1_1-st", "pd.ragene.1.1.st.v1"),
        ("MoEx-1_0-st", "pd.moex.1.0.st.v1"),
        ("HuEx-1_0-st", "pd.huex.1.0.st.v2"),
        ("MoGene-2_0-st-v1", "pd.mogene.2.0.st"),
    ],
)
def test_a_header_and_its_package_may_differ_in_the_version(server, downloads, chip, package):
    server.add_package(package, "3.14.1", {"DESCRIPTION": b""})
    assert fetch_layout(chip, downloads).name == f"{package}_3.14.1.tar.gz"


@pytest.mark.parametrize("fault", [None, "captcha", "cut", "flipped"])
def test_a_layout_is_fetched_once(server, downloads, fault):
    server.add_package("pd.sim.1", "3.12.0", {"DESCRIPTION": b""})
    server.add_package("sim1cdf", "2.18.0", {"data/sim1cdf.rda": ENVIRONMENT.read_bytes()})
    server.faults[server.path("sim1cdf_2.18.0.tar.gz")].append(fault)
    server.faults[server.path("PACKAGES")].append("captcha")
    path = fetch_layout("Sim_1", downloads)
    assert read_layout(path).probesets == read_layout(ENVIRONMENT).probesets
    server.stop()
    assert fetch_layout("Sim_1", downloads) == path


def test_a_package_that_is_not_the_indexed_one_is_refused(server, downloads):
    server.add_package("sim1cdf", "1.0", {"data/a.rda": b"1"})
    server.add_package("othercdf", "1.0", {"data/a.rda": b"2"})
    server.files[server.path("sim1cdf_1.0.tar.gz")] = server.files[
        server.path("othercdf_1.0.tar.gz")
    ]
    with pytest.raises(InputError, match="MD5"):
        fetch_layout("Sim_1", downloads)


def test_without_a_layout_the_message_says_which_file_is_needed(server, downloads):
    server.add_package("othercdf", "1.0", {"DESCRIPTION": b""})
    with pytest.raises(InputError, match=r"no package sim1cdf or pd\.sim\.1.*--layout.*Sim_1\.CDF"):
        fetch_layout("Sim_1", downloads)
    server.stop()
    with pytest.raises(InputError, match=r"cannot be reached.*pd\.hta\.2\.0.*PGF, CLF and MPS"):
        fetch_layout("HTA-2_0", downloads)
