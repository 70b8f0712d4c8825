import shutil

import numpy as np
import pandas as pd
import pytest

from celweave.formats.input_record import INPUT_RECORD, InputItem, exclude_item, tabulate_items
from celweave.formats.results import write_json, write_table, write_text
from celweave.qc.assess import assess
from celweave.qc.tables import QualityTables, Samples
from celweave.records import from_builtins
from celweave.report.run import Run
from celweave.report.section import Finding, Heading, Plot, Section, Table, write_section
from celweave.report.style import new_figure, styled
from celweave.settings.network import PairSettings
from celweave.store.expression import write_expression
from celweave.workflow.steps.report import write_report

HOSTILE = [
    "<script>window.hacked = 1</script>",
    '"><img src=x onerror="window.hacked = 1">',
    "$x_{",
    "{{ 7 * 7 }}",
    "=SUM(A1)",
    "Åsa & </td>",
    "001",
    "NA",
]
RUN = {
    "source": "study",
    "from_cel": True,
    "simulated": False,
    "chip": "HG-Focus",
    "n_samples": 12,
    "n_excluded": 0,
    "n_genes": 8500,
    "n_probes": 93_500,
    "methods": ["quantile"],
    "primary": "quantile",
    "normalization": {"baseline": "median_array", "scaling_probesets": [], "within": None},
    "fewest_network_samples": 8,
    "notes": [],
}


@pytest.fixture(scope="session")
def hostile():
    return HOSTILE


@pytest.fixture(scope="session")
def run():
    return RUN


@pytest.fixture(scope="session")
@styled
def page(tmp_path_factory):
    """A section in which every piece of text is hostile."""
    folder = tmp_path_factory.mktemp("page")
    figure, axes = new_figure()
    axes.barh(HOSTILE, range(len(HOSTILE)))
    scores = [10.0, 9.0, None, 1.5, 100.0, 2e-9, 0.5, float("inf")]
    arrays = pd.DataFrame({"sample": HOSTILE, "score": scores})
    section = Section(
        "Quality control",
        HOSTILE[0],
        [Finding("All is well with the rest."), Finding(f"{HOSTILE[1]} is scratched.", True)],
        [
            Heading(HOSTILE[1]),
            HOSTILE[0],
            Plot("bars", HOSTILE[1], HOSTILE[0], figure, arrays),
            Table(HOSTILE[1], HOSTILE[0], arrays, "qc/absent.tsv"),
        ],
        ["Arrays were checked."],
        ["Zed A (2000). Checks."],
    )
    write_section(section, folder / "qc.json", folder / "figures", "qc/figures")
    return folder / "qc.json"


@pytest.fixture
def make_report(tmp_path, page):
    """Write a report on the hostile section and a few genes, with no network; return its folder."""
    shutil.copytree(page.with_name("figures"), tmp_path / "qc/figures")
    write_json(tmp_path / "provenance.json", {"software": {}, "config": {"source": HOSTILE[0]}})
    genes = ["1100_at", "2100_at", "201746_at", *HOSTILE[:3]]
    values = np.random.default_rng(1).normal(8, 1, (len(genes), len(HOSTILE)))
    write_expression(tmp_path / "values.h5", genes, HOSTILE, [values])
    items = [exclude_item("sample", HOSTILE[1], HOSTILE[0]), InputItem("sample", "a", "sample")]
    write_text(tmp_path / INPUT_RECORD, tabulate_items(items))
    unknown = [None] * len(HOSTILE)
    samples = Samples(HOSTILE, unknown, unknown, {HOSTILE[1]: HOSTILE[:2] * 4})
    assess(samples, values.T, {}, {}).save(tmp_path, *QualityTables.OF_SAMPLES)

    def make(symbols=("", "", "TP53", HOSTILE[5], "TP53I3 /// PIG3", "=A1"), **changes):
        write_table(tmp_path / "genes.tsv", pd.DataFrame({"gene": genes, "symbol": symbols}))
        names = ("provenance.json", "values.h5", "genes.tsv", "report.html", "methods.md")
        files, run = [tmp_path / name for name in names], from_builtins(Run, RUN | changes)
        write_report(tmp_path, [page], *files, run, {"qc": "samples"}, PairSettings())
        return tmp_path

    return make
