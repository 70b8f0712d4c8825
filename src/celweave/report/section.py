"""What a stage hands to the report. All strings are plain text, never markup."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from celweave.formats.results import write_json, write_table
from celweave.report.saving import save_figure

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

# The report shows this much of a table, from the top, and links to the whole.
MAX_ROWS, MAX_CELLS, MAX_LETTERS = 2000, 30_000, 300


@dataclass(frozen=True)
class Finding:
    """A sentence or two for the top of the report, in a biologist's words."""

    text: str
    warning: bool = False
    decision: str = ""  # what to do, in a few words; the text then gives the reason


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Plot:
    name: str  # of its files, without a suffix
    title: str
    caption: str  # how to read it
    figure: Figure
    table: str | pd.DataFrame  # a path under the results, or numbers to write beside the figure


@dataclass(frozen=True)
class Table:
    title: str
    caption: str
    frame: pd.DataFrame  # shown without its index
    path: str  # of the whole table, under the results
    rows: int = MAX_ROWS  # the most to show


@dataclass
class Section:
    title: str
    intro: str
    findings: list[Finding] = field(default_factory=list)
    items: list[Plot | Table | Heading | str] = field(default_factory=list)  # str: a paragraph
    methods: list[str] = field(default_factory=list)  # sentences for a paper
    citations: list[str] = field(default_factory=list)  # from report/citations.py


def filled_columns(table: pd.DataFrame) -> pd.DataFrame:
    """Without the columns that are blank throughout, as symbols are with no annotation."""
    return table.loc[:, table.ne("").any()]


def write_section(section: Section, page: Path, figures: Path, folder_name: str) -> None:
    """Save the figures in `figures`, which the results know as `folder_name`, and the page."""
    figures.mkdir(parents=True, exist_ok=True)
    write_json(page, serialize_section(section, figures, folder_name))


def serialize_section(section: Section, figures: Path, folder_name: str) -> dict[str, Any]:
    """The page's content. Its figures are saved in `figures`."""
    return {
        "title": section.title,
        "intro": section.intro,
        "findings": [asdict(f) | {"warning": bool(f.warning)} for f in section.findings],
        "items": [_item(item, figures, folder_name) for item in section.items],
        "methods": section.methods,
        "citations": section.citations,
    }


def _item(item: Plot | Table | Heading | str, figures: Path, folder_name: str) -> dict[str, Any]:
    if isinstance(item, Plot):
        return _plot(item, figures, folder_name)
    if isinstance(item, Table):
        return _table(item)
    if isinstance(item, Heading):
        return {"kind": "heading", "text": item.text}
    return {"kind": "paragraph", "text": item}


def _plot(plot: Plot, figures: Path, folder_name: str) -> dict[str, Any]:
    stem = f"{folder_name}/{plot.name}"
    if not isinstance(plot.table, str):
        write_table(figures / f"{plot.name}.tsv", plot.table)
    return {
        "kind": "plot",
        "title": plot.title,
        "caption": plot.caption,
        "picture": save_figure(plot.figure, figures, plot.name),
        "stem": stem,
        "path": plot.table if isinstance(plot.table, str) else f"{stem}.tsv",
    }


def _table(table: Table) -> dict[str, Any]:
    shown = table.frame.head(min(table.rows, MAX_CELLS // max(1, table.frame.shape[1])))
    rows = shown.astype(object).where(shown.notna(), None).to_numpy().tolist()
    return {
        "kind": "table",
        "title": table.title,
        "caption": table.caption,
        "columns": [str(name) for name in shown.columns],
        "rows": [[_cell(value) for value in row] for row in rows],
        "total": len(table.frame),
        "path": table.path,
    }


def _cell(value: object) -> object:
    if isinstance(value, float):
        return float(f"{value:.6g}") if abs(value) < float("inf") else str(value)
    if value is None or isinstance(value, int):
        return value
    text = str(value)
    return text if len(text) <= MAX_LETTERS else f"{text[:MAX_LETTERS]}…"
