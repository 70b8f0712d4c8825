"""The report and the Methods paragraph, from the pages that the stages wrote."""

from pathlib import Path

from celweave.explorer.page import explore
from celweave.explorer.stages import Stages
from celweave.expression.report.methods import expression_methods
from celweave.formats.results import read_json, read_result
from celweave.report.document import render_report
from celweave.report.input_section import build_input_section
from celweave.report.methods_text import compose_methods
from celweave.report.run import Run
from celweave.report.section import serialize_section
from celweave.report.topics import TOPICS, Topic
from celweave.settings.network import PairSettings
from celweave.store.input_record import InputRecordTable


def write_report(
    folder: Path,
    pages: list[Path],
    provenance: Path,
    expression: Path,
    gene_info: Path,
    html: Path,
    methods: Path,
    run: Run,
    topics: dict[str, Topic],
    pairs: PairSettings,
) -> None:
    """Each page is named after its stage. `expression` holds the values that the network saw."""
    pages = sorted(pages, key=lambda page: TOPICS.index(topics[page.stem]))
    input_section = build_input_section(InputRecordTable(folder).input_record)
    by_stage = {"input": serialize_section(input_section, html.parent, "")}
    by_stage |= {page.stem: read_json(page) for page in pages}
    topics = {**topics, "input": "samples"}
    paragraph = compose_methods([expression_methods(run), *by_stage.values()], run.simulated)
    genes = read_result(gene_info, text=["gene", "symbol"])
    explorer = explore(Stages.of(folder), expression, genes, pairs, run)
    recorded = read_json(provenance)
    text = render_report(run.cover(), by_stage, topics, paragraph, recorded, folder, explorer)
    methods.write_text(paragraph.markdown(), encoding="utf-8")
    html.write_text(text, encoding="utf-8")
