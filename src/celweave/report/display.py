"""How a stage's result shows itself to a Python user: its figures, and its notebook display."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape

import pandas as pd
from matplotlib.figure import Figure

from celweave.report.style import styled
from celweave.store.result import Result, Table

__all__ = ["Displayed", "Figure", "Overview", "styled"]

PREVIEW_ROWS, PREVIEW_COLUMNS = 10, 12


@dataclass(frozen=True)
class Overview:
    """What a result says of itself. All strings are plain text, never markup."""

    title: str
    lines: Sequence[str] = ()
    preview: pd.DataFrame | None = None  # a notebook shows its first rows, without the index


class Displayed(Result, ABC):
    """A result that prints as its overview, followed by its tables and its `plot_` methods."""

    @abstractmethod
    def _overview(self) -> Overview:
        """Must be quick, and work on whatever parts the result has."""

    def _contents(self) -> list[str]:
        members = {name: getattr(type(self), name) for name in dir(type(self))}
        tables = [n for n, member in members.items() if isinstance(member, Table) and self.has(n)]
        figures = [f"{name}()" for name in members if name.startswith("plot_")]
        kinds = {"Tables": tables, "Figures": figures}
        return [f"{kind}: {', '.join(names)}" for kind, names in kinds.items() if names]

    def __repr__(self) -> str:
        overview = self._overview()
        return "\n  ".join([overview.title, *overview.lines, *self._contents()])

    def _repr_html_(self) -> str:
        overview = self._overview()
        parts = [f"<p><strong>{escape(overview.title)}</strong></p>"]
        parts += [f"<p>{escape(line)}</p>" for line in overview.lines]
        if overview.preview is not None and len(overview.preview):
            top = overview.preview.head(PREVIEW_ROWS)
            parts.append(top.to_html(index=False, max_cols=PREVIEW_COLUMNS, na_rep="", border=0))
        parts += [f"<p><small>{escape(line)}</small></p>" for line in self._contents()]
        # These classes keep a notebook from typesetting a sample called $x$.
        return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'
