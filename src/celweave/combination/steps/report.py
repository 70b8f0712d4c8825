"""The report and the Methods paragraph of a combination."""

from pathlib import Path

from celweave.formats.results import read_json
from celweave.report.cover import Cover
from celweave.report.document import render_report
from celweave.report.methods_text import compose_methods


def write_report(
    folder: Path, page: Path, provenance: Path, html: Path, methods: Path, cover: Cover
) -> None:
    content = read_json(page)
    paragraph = compose_methods([content], cover.simulated)
    methods.write_text(paragraph.markdown(), encoding="utf-8")
    pages, recorded = {page.stem: content}, read_json(provenance)
    html.write_text(
        render_report(cover, pages, {page.stem: "modules"}, paragraph, recorded, folder), "utf-8"
    )
