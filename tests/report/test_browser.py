"""The written sections and the search, on a study whose every name is hostile."""

import re
import shutil
from contextlib import ExitStack
from xml.etree import ElementTree

import pytest

from celweave.formats.results import read_text
from tests.reader import reading

pytestmark = pytest.mark.slow


@pytest.fixture
def read(browser, make_report, hostile, tmp_path_factory):
    """Opens a copy that lies alone, as a mailed one does."""
    with ExitStack() as stack:

        def read(way="mouse", **changes):
            folder = make_report(source=hostile[0], notes=hostile[:2], **changes)
            alone = tmp_path_factory.mktemp("mailed") / "report.html"
            shutil.copy(folder / "report.html", alone)
            return stack.enter_context(reading(browser, alone, way))

        yield read


def test_hostile_names_stay_text_in_pages_and_saved_files(read, hostile):
    reader = read()
    assert reader.title == hostile[0]
    assert f"{hostile[1]} is scratched." in reader.find(".warnings").inner_text()
    reader.open("Quality control")
    assert reader.column(reader.find(".table"), "sample") == hostile
    reader.open("Samples")
    saved = reader.download(reader.table("samples"), "Download")
    assert read_text(saved) == {"sample": hostile, hostile[1]: hostile[:2] * 4}
    assert "\n'=SUM(A1)\t" in saved.read_text()
    reader.search(hostile[0])
    reader.reload()
    assert reader.title == hostile[5]
    drawing = ElementTree.parse(reader.download(reader.figure("expression"), "SVG"))
    tips = [tip.text.rpartition(": ")[0] for tip in drawing.iterfind(".//{*}title")]
    assert tips == hostile


def test_numbers_sort_by_value_with_gaps_last(read):
    reader, ascending = read(), ["2e-09", "0.5", "1.5", "9.0", "10.0", "100.0", "inf"]
    reader.open("Quality control")
    for expected in (ascending, ascending[::-1]):
        reader.use(reader.find(".table"), "score")
        assert reader.column(reader.find(".table"), "score") == [*expected, ""]


def test_a_filter_still_applies_after_back_and_reload(read, hostile):
    reader = read()
    reader.open("Quality control")
    reader.find(".table input").fill("HACKED <script")
    reader.open("Methods")
    for move in (reader.back, reader.reload):
        move()
        assert reader.find(".table input").input_value() == "HACKED <script"
        assert reader.column(reader.find(".table"), "sample") == hostile[:1]
        assert reader.find(".table output").inner_text() == "1 of 8 rows match."


def test_only_a_whole_name_opens_a_gene(read):
    reader = read()
    for query, title in {
        "tp53": "TP53",
        "pig3": "TP53I3 /// PIG3",
        "100_at": "Find a gene",
    }.items():
        reader.search(query)
        assert reader.title == title
    assert (
        "is named “100_at”. 2 names below contain it." in reader.find("[role=status]").inner_text()
    )
    assert reader.column(reader.table("genes"), "gene") == ["1100_at", "2100_at"]
    for address in ("#gene/100_at", "#module/1", "#edge/1100_at", "#trait/%E0"):
        reader.go(address)
        assert reader.title == "Not in this report"


def test_without_symbols_the_search_says_so(read):
    reader = read(symbols=[""] * 6)
    reader.search("GFAP")
    assert "This run has no gene symbols" in reader.find("[role=status]").inner_text()


def test_on_a_phone_a_figure_enlarges_and_gives_its_files(read, page):
    reader = read("phone")
    reader.open("Quality control")
    figure = reader.find("figure:has(img)")
    for button, suffix in {"PDF": "pdf", "Values": "tsv", "Picture": "png"}.items():
        original = page.parent / f"figures/bars.{suffix}"
        assert reader.download(figure, button).read_bytes() == original.read_bytes()
    reader.use(figure, "Enlarge")
    assert reader.tab.locator("dialog img").bounding_box()["width"] >= 900
    reader.use(reader.tab.locator("dialog"), "Close")
    assert not reader.tab.locator("dialog[open]").count()


def test_printing_the_findings_prints_every_section_with_whole_figures(read):
    reader = read()
    reader.tab.emulate_media(media="print")
    assert reader.tab.locator("#qc th").first.is_visible()
    rules = reader.tab.eval_on_selector_all(
        "#qc figure", "all => all.map(figure => getComputedStyle(figure).breakInside)"
    )
    assert rules == ["avoid", "avoid"]
    assert len(re.findall(rb"/Type /Page\b", reader.tab.pdf())) >= 3


def test_without_scripts_the_sections_still_read(browser, make_report, hostile):
    context = browser.new_context(java_script_enabled=False)
    tab = context.new_page()
    tab.goto((make_report() / "report.html").as_uri())
    assert tab.locator("#qc td:first-child:visible").all_text_contents() == hostile
    assert not tab.locator("button:visible").count()
    context.close()
