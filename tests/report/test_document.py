import re

import pytest

from celweave.report import citations
from celweave.report.cells import format_column
from celweave.store.preparation import Preparation


def texts(folder):
    return [(folder / name).read_text(encoding="utf-8") for name in ("report.html", "methods.md")]


def test_decisions_come_first_then_warnings_findings_and_sections(make_report):
    html, _ = texts(make_report(notes=["Replicates were inferred."]))
    marks = [
        "Keep all 8 arrays",
        "is scratched.",
        "All is well",
        "Replicates were inferred.",
        '<section id="qc">',
    ]
    places = [html.index(mark) for mark in marks]
    assert places == sorted(places)


def test_nothing_is_loaded_from_elsewhere_and_names_are_not_markup(make_report, hostile):
    html, methods = texts(make_report(source=hostile[0], chip=hostile[1], notes=hostile))
    assert all(source.startswith("data:") for source in re.findall(r'src="([^"]*)', html))
    assert all(
        "www.w3.org" in line or "xmlns" in line for line in html.split("\n") if "://" in line
    )
    assert not any(name in html or name in methods for name in hostile[:2])
    assert hostile[3] in html


def test_small_files_travel_inside_and_no_link_leaves_the_page(make_report):
    html, _ = texts(make_report())
    assert all(
        f'<script type="text/plain" data-path="qc/figures/bars.{suffix}"' in html
        for suffix in ("tsv", "pdf")
    )
    assert "<code>qc/absent.tsv</code> in the results folder" in html
    assert all(link.startswith(("#", "data:")) for link in re.findall(r' href="([^"]*)', html))


def test_the_same_input_gives_the_same_bytes(make_report):
    assert texts(make_report()) == texts(make_report())


@pytest.mark.parametrize("simulated", [False, True])
def test_simulated_data_is_labelled(make_report, simulated):
    html, methods = texts(make_report(simulated=simulated))
    assert ("Simulated data." in html) == ("were simulated" in methods) == simulated


def test_a_matrix_explains_the_missing_parts_and_claims_no_rma(make_report):
    html, methods = texts(
        make_report(from_cel=False, chip=None, preparation=vars(Preparation("log", 8500, 8500)))
    )
    assert "can be compared only from CEL files" in html
    assert "expression matrix of 8,500 genes and 12 samples" in methods
    assert "RMA" not in methods
    assert "Bolstad" not in methods


@pytest.mark.parametrize(("method", "credited"), [("quantile", 2), ("none", 0), ("vsn", 0)])
def test_bolstad_is_credited_only_with_the_methods_of_his_paper(make_report, method, credited):
    _, methods = texts(make_report(methods=[method], primary=method))
    assert methods.count("Bolstad") == credited  # in the sentence and in the references


def test_too_few_samples_are_explained(make_report):
    html, _ = texts(make_report(n_samples=6))
    assert "at least 8 samples, and this study has 6" in html
    assert 'href="#modules"' not in html


def test_methods_follow_the_settings(make_report):
    normalization = {"baseline": "a_1", "scaling_probesets": ["x", "y"], "within": "tissue"}
    changes = {"methods": ["none", "scaling"], "primary": "scaling", "n_excluded": 1}
    _, methods = texts(make_report(normalization=normalization, **changes))
    for phrase in (
        "12 Affymetrix HG-Focus arrays were read, after excluding 1 other array.",
        "normalized by trimmed-mean scaling",
        "also computed with no normalization.",
        "separately for each value of tissue",
        r"was array a\_1.",
        "2 chosen probesets",
        "Arrays were checked.",
        f"- {citations.IRIZARRY_2003}\n",
        "- Zed A (2000). Checks.\n",
    ):
        assert phrase in methods
    assert "quantile" not in methods
    assert "rank-invariant" not in methods


@pytest.mark.parametrize(
    ("values", "shown"),
    [
        ([0.123456, -0.0, 0.5, None], ["0.1235", "0.0000", "0.5000", ""]),
        ([-0.869, -4e-17], ["-0.8690", "0.0000"]),
        ([0.25, 1.0], ["0.25", "1.00"]),
        ([54675.0, 2.0], ["54675", "2"]),
        ([0.9, 0.000123, 3.14e-12], ["0.9000", "0.00012", "3.1e-12"]),
        ([1e-300, 2.5e-9], ["1e-300", "2.5e-09"]),
        ([1234567, True, "001"], ["1234567", "yes", "001"]),
    ],
)
def test_numbers_line_up_and_small_ones_keep_their_digits(values, shown):
    assert format_column(values) == shown


def test_a_notice_stands_before_every_warning(make_report):
    html, _ = texts(make_report(notice="They were normalized by quantiles."))
    assert html.index("normalized by quantiles.") < html.index("What to do")
