"""A run's expression values as a Python user gets them."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from celweave.errors import InputError
from celweave.expression.report.figures import gene_figure
from celweave.expression.tables import ExpressionTables
from celweave.formats.results import read_result
from celweave.formats.wording import counted
from celweave.report.display import Displayed, Figure, Overview, styled
from celweave.settings.methods import METHODS
from celweave.settings.run import Settings
from celweave.store.expression import read_expression, read_labels
from celweave.store.gene_names import rows_named
from celweave.store.result import KeptPlan, Record


@dataclass(frozen=True)
class _Provenance:
    config: Settings


@dataclass(frozen=True)
class _Plan:
    prepared: dict[str, str]  # files, by role


class StudyExpression(ExpressionTables, Displayed):
    """The log2 expression of a run, as `celweave.load(...).expression` gives it.

    Nothing is read until it is asked for. A run from CEL files has a matrix for each of its
    normalizations; one from an expression matrix has only that, as it was analysed.

    Attributes:
        genes: For CEL files with an annotation, the primary method's values with one row for
            each symbol: those of its probeset with the highest mean.
    """

    _provenance = Record("provenance.json", _Provenance)
    _kept = KeptPlan(_Plan)

    def __init__(self, folder: str | Path) -> None:
        self._root = Path(folder).expanduser().absolute()
        super().__init__(self._root)

    @property
    def methods(self) -> list[str]:
        """The normalizations whose matrices are there; none if the source was a matrix."""
        self.check_unchanged()
        return [name for name in METHODS if (self._root / self.stored(name)).exists()]

    @property
    def primary(self) -> str | None:
        """The normalization behind quality control and the network; None for a matrix."""
        return self._provenance.config.normalization.primary if self.methods else None

    @property
    def samples(self) -> list[str]:
        """The names of the included samples, in the order of the columns."""
        return read_labels(self._file(None))[1]

    @cached_property
    def annotation(self) -> pd.DataFrame:
        """Each row's identifier as `gene`, its `symbol`, and whether it is a `control`."""
        return read_result(self._prepared("genes"), text=["gene", "symbol"])

    def matrix(
        self, method: str | None = None, genes: str | Iterable[str] | None = None
    ) -> pd.DataFrame:
        """Read the unrounded log2 values, with a row for each probeset or gene.

        Args:
            method: One of `methods`; by default the primary one.
            genes: Identifiers or symbols, in any case. Only their rows are held in memory. A
                symbol may stand for several probesets. By default, all rows.

        Raises:
            InputError: If the run has no such method or gene.
        """
        rows = None
        if genes is not None:
            names = [genes] if isinstance(genes, str) else genes
            found = [row for name in names for row in rows_named(self.annotation, str(name)).index]
            rows = np.array(list(dict.fromkeys(found)))
        read = read_expression(self._file(method), rows)
        index = pd.Index(read.genes, name="probeset" if self.methods else "gene")
        return pd.DataFrame(read.values, index, read.samples, copy=False)

    @styled
    def plot_gene(self, gene: str, method: str | None = None) -> Figure:
        """A gene's value in each sample, with a line for each of its probesets.

        Args:
            gene: An identifier or a symbol, in any case.
            method: One of `methods`; by default the primary one.
        """
        return gene_figure(self.matrix(method, gene), gene)

    def _file(self, method: str | None) -> Path:
        method = method or self.primary
        if method is None:
            return self._prepared("expression")
        if method not in self.methods:
            remedy = f"It has: {', '.join(self.methods) or 'no normalization'}."
            raise InputError(self._root, f"has no {self.stored(method)}", remedy)
        return self._root / self.stored(method)

    def _prepared(self, role: str) -> Path:
        self.check_unchanged()
        if role not in self._kept.prepared:
            raise InputError(self._root, f"has no {role} yet", "Run it to the end.")
        return self._root / ".celweave/prepared" / self._kept.prepared[role]

    def _overview(self) -> Overview:
        try:
            genes, samples = read_labels(self._file(None))
        except InputError:
            return Overview("Expression", ["It has not been computed."])
        rows = counted(len(genes), "probeset" if self.methods else "gene")
        lines = ["matrix() reads the log2 values."]
        if self.methods:
            lines.append(f"Methods: {', '.join(self.methods)}. The primary one is {self.primary}.")
        return Overview(f"Expression of {rows} in {counted(len(samples), 'sample')}", lines)
