"""The report: the sections' pages in one HTML file that needs nothing else."""

import hashlib
import re
from base64 import b64encode
from pathlib import Path
from typing import Any

import jinja2
import yaml

from celweave import __version__
from celweave.report.attachments import attach
from celweave.report.cells import formatted
from celweave.report.cover import Cover
from celweave.report.exploration import Exploration, Link, address
from celweave.report.methods_text import Methods
from celweave.report.section import Finding
from celweave.report.topics import CHAPTERS, Topic

_TEMPLATES = Path(__file__).with_name("templates")
_SCRIPTS = ("dom.js", "router.js", "tables.js", "files.js")


def render_report(
    cover: Cover,
    pages: dict[str, dict[str, Any]],
    topics: dict[str, Topic],
    methods: Methods,
    provenance: dict[str, Any],
    folder: Path | None = None,
    explorer: Exploration | None = None,
) -> str:
    """`pages` are what `write_section` wrote, by name, and `topics` says where each belongs.

    The small files that they name are copied in from the results `folder`.
    """
    order = [topic for chapter in CHAPTERS.values() for topic in chapter]
    names = sorted(pages, key=lambda name: order.index(topics[name]))
    findings = [
        (Finding(**finding), Link(pages[name]["title"], address(name)))
        for name in names
        for finding in pages[name]["findings"]
    ]
    decisions = [(finding, page) for finding, page in findings if finding.decision]
    ending = explorer.script if explorer else "startRouter();"
    script = "\n".join(['"use strict";', *map(_read, _SCRIPTS), ending])
    return _template().render(
        cover=cover,
        chapters=CHAPTERS,
        sections=[{"id": name, "topic": topics[name], **pages[name]} for name in names],
        decisions=[*(explorer.decisions if explorer else []), *decisions],
        warnings=[
            (found, page) for found, page in findings if found.warning and not found.decision
        ],
        explorer=explorer,
        attached=attach(folder, pages.values()) if folder else {},
        methods=methods,
        software=provenance["software"],
        settings=yaml.safe_dump(provenance["config"], allow_unicode=True, sort_keys=False),
        version=__version__,
        style=_read("report.css"),
        script=script,
        script_hash=b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["formatted"] = formatted
    environment.filters["slug"] = lambda text: "-".join(re.findall(r"\w+", text.lower()))
    return environment.get_template("report.html")


def _read(name: str) -> str:
    return (_TEMPLATES / name).read_text(encoding="utf-8")
