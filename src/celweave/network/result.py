"""The network as a Python user gets it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from celweave.adjustment.result import Adjusted
from celweave.correlation.result import Correlation
from celweave.enrichment.result import Enrichment
from celweave.errors import InputError
from celweave.formats.design import Design
from celweave.formats.graphml import write_graphml
from celweave.formats.output_formats import is_cytoscape_json, is_graphml, is_xgmml
from celweave.formats.wording import counted
from celweave.network.cytoscape import write_view
from celweave.network.graph import graph_tables, hub_table
from celweave.network.neighbours import find_genes, neighbour_table
from celweave.network.report import edge_figures, module_figures, trait_figures
from celweave.network.tables import NetworkTables
from celweave.report.display import Displayed, Figure, Overview, styled
from celweave.report.section import filled_columns
from celweave.settings.network import NetworkSettings
from celweave.settings.run import Settings
from celweave.store.input_record import InputRecordTable
from celweave.store.ownership import check_replaceable
from celweave.store.result import Record, Result
from celweave.traits.result import Traits

if TYPE_CHECKING:
    from anndata import AnnData


@dataclass(frozen=True)
class _Provenance:
    config: Settings


@dataclass(frozen=True)
class _Saved:
    """What a run keeps in its provenance and its plan, and a saved network in neither."""

    settings: NetworkSettings
    design: Design | None
    notes: list[str]


class Network(NetworkTables, Enrichment, InputRecordTable, Displayed):
    """A co-expression network, from `celweave.coexpression` or `celweave.load(...).network`.

    The tables are DataFrames with the columns of their files (see docs/network.md). Those of a
    results folder are read when first used. Each `plot_` method returns a matplotlib figure.

    Attributes:
        nodes: The network's genes, with their module and submodule (0 for none), and kME in each.
        edges: Each gene's strongest significant pairs, the strongest first.
        modules, submodules: The size, top hub, stability and kind of each.
        eigengenes: Each module's typical profile: a row for each sample, and `ME1`, `ME2`, ...
        submodule_eigengenes: The same for the submodules, as `SE1`, `SE2`, ...
        module_traits, submodule_traits: Their tests against the sheet's traits, the clearest first.
        kme: Each gene's correlation with every eigengene.
        genes: All genes of the input, with the reason why each is in the network or not.
        null: The numbers behind `plot_null`.
        soft_threshold, dendrogram: With `method="tree"`, those behind the figures of that name.
        stability, stability_pairs, random_pairs: For CEL files, the normalizations compared.
        correlation: All pairs; `.matrix()` reads the matrix, and `.matrix(genes)` only their rows.
        traits: Every gene against every trait, and the design in words.
        adjusted: With a batch or covariates, the values without them, and their PCA.
        enrichment, score, set_scores: With gene sets, those that each module is rich in,
            and how well neighbours predict them (see docs/gene-sets.md).
        conditions: With `compare_by`, the levels compared, as a `celweave.Combined`.
        design: What the sample sheet says of each sample, where that is known.
        input_record: The role of each column, sample and level, or why it was excluded.
        notes: What was noticed, or changed, while the input was read.
    """

    _provenance = Record("provenance.json", _Provenance)
    saved = Record("network/saved.json", _Saved)
    _optional_directories = ("conditions",)

    def __init__(self, folder: str | Path | None = None) -> None:
        super().__init__(None if folder is None else Path(folder).expanduser().absolute())
        self.design: Design | None = None
        self.notes: list[str] = []
        self.conditions: Any = None
        self.traits, self.adjusted = Traits(self.folder), Adjusted(self.folder)
        self.correlation = Correlation(self.folder)
        if self.has("saved"):
            self.design, self.notes = self.saved.design, self.saved.notes

    @cached_property
    def settings(self) -> NetworkSettings:
        """The settings with which the network was built."""
        if self.has("saved"):
            return self.saved.settings
        settings = self._provenance.config.network
        # Version 0.1 had only the tree, and did not name it.
        return replace(settings, method="tree") if self.has("soft_threshold") else settings

    @property
    def expression(self) -> pd.DataFrame:
        """The values that were correlated, nodes x samples. A run keeps them under `work/`."""
        genes, samples = pd.Index(self.chosen.genes, name="gene"), self.chosen.samples
        return pd.DataFrame(self.chosen.values, genes, pd.Index(samples, name="sample"))

    @property
    def hubs(self) -> pd.DataFrame:
        """The 10 genes of each module that follow its eigengene most closely, the closest first."""
        return hub_table(self.nodes).reset_index(drop=True)

    def neighbours(self, gene: str) -> pd.DataFrame:
        """The genes that share a row of `edges` with this one, the strongest first.

        Args:
            gene: An identifier or a symbol, in any case. A symbol may stand for several probesets.

        Returns:
            A row for each edge: the neighbour's `gene`, `symbol` and `module`, the edge's
            numbers, and in `neighbour_of` the identifier of the gene that was asked for.

        Raises:
            InputError: If no gene of the network has that name.
        """
        return neighbour_table(self.nodes, self.edges, find_genes(self.genes, str(gene)))

    def with_inner(self, folder: Path) -> list[tuple[Result, Path]]:
        if self.has("nodes"):
            self.saved = _Saved(self.settings, self.design, self.notes)
        inner = [(part, folder) for part in (self, self.traits, self.adjusted, self.correlation)]
        return inner + (self.conditions.as_conditions(folder) if self.conditions else [])

    def to_anndata(self) -> AnnData:
        """The network as samples x genes, for scanpy and its kin. It needs the `anndata` extra.

        `X` is the expression, or None if the run's `work/` was deleted. `var` holds the nodes and
        `obs` the samples' traits. The other parts are `obsm["eigengenes"]`, `varm["kme"]`,
        `varp["edges"]` (each edge's correlation, in a sparse symmetric matrix), `uns["modules"]`
        and `uns["module_traits"]`. In the columns of `obs`, "/" becomes "_", since HDF5 takes it
        for a path separator.
        """
        from celweave.network.annotated import annotated

        return annotated(self, self.design, self.settings.correlation)

    def write_graphml(self, path: str | Path) -> None:
        """Write the nodes and edges as GraphML, as in a run's `network.graphml`.

        Raises:
            InputError: If `path` is a file of another format, of a run or of a saved result.
        """
        file = Path(path).expanduser()
        check_replaceable(file, "GraphML", is_graphml)
        write_graphml(file, *graph_tables(self))

    def write_cytoscape(self, path: str | Path, module: int | None = None) -> None:
        """Write a view that Cytoscape opens at once, laid out.

        Args:
            path: A name that ends in `.xgmml` gives XGMML, and any other Cytoscape.js JSON.
            module: The number of one module, to write only its genes and the edges among them.

        Raises:
            InputError: If `path` is a file of another format, of a run or of a saved result.
        """
        if module is not None and module not in set(self.modules["module"]):
            raise InputError("The network", f"has no module {module}", "`modules` lists them.")
        file = Path(path).expanduser()
        if file.suffix.lower() == ".xgmml":
            check_replaceable(file, "XGMML", is_xgmml)
        else:
            check_replaceable(file, "Cytoscape.js JSON", is_cytoscape_json)
        write_view(file, self, module)

    @styled
    def plot_null(self) -> Figure:
        """How many pairs reach each correlation, against how many would by chance."""
        self._require(self.null.query("pairs > 0"), "tested pairs", "Too many values are missing.")
        return edge_figures.null_figure(self)

    @styled
    def plot_soft_threshold(self) -> Figure:
        """The scale-free fit and the mean connectivity at each power."""
        self._require_tree()
        return module_figures.soft_threshold_figure(self)

    @styled
    def plot_dendrogram(self) -> Figure:
        """The tree of genes, above their modules' colours."""
        self._require_tree()
        self._require(self.dendrogram, "tree", "Build it with network.modules set to true.")
        return module_figures.dendrogram_figure(self)

    @styled
    def plot_eigengenes(self) -> Figure:
        """A heat map of each module's eigengene across the samples, below their traits."""
        self._require_modules()
        traits: module_figures.Traits = (
            {**self.design.categorical, **self.design.numeric} if self.design else {}
        )
        return module_figures.eigengene_figure(self, traits)

    @styled
    def plot_module_stability(self) -> Figure:
        """How well each module and submodule holds in samples that did not define it."""
        self._require_modules()
        return module_figures.module_stability_figure(self)

    @styled
    def plot_hubs(self) -> Figure:
        """The hubs of each module in a ring, joined where they correlate."""
        self._require_modules()
        matrix = self.correlation.stored.values if self.correlation.has("stored") else None
        return module_figures.hub_figure(self, matrix)

    @styled
    def plot_module_traits(self) -> Figure:
        """A heat map of modules against traits, with a star for each significant association."""
        self._require_modules()
        signed = trait_figures.signed_tests(self.module_traits)
        self._require(signed, "traits", "Give a sample sheet whose columns vary.")
        return trait_figures.trait_figure(self, self.settings.fdr)

    @styled
    def plot_stability(self) -> Figure:
        """For CEL files: how far the network changes from one normalization to another."""
        return edge_figures.stability_figure(self)

    def _require_tree(self) -> None:
        if self.settings.method != "tree":
            cause = "has no soft threshold or tree to draw"
            raise InputError("The network", cause, "Build it with network.method set to tree.")

    def _require_modules(self) -> None:
        self._require(self.modules, "modules", "See the settings for modules in docs/network.md.")

    def _require(self, table: pd.DataFrame, what: str, remedy: str) -> None:
        if table.empty:
            raise InputError("The network", f"has no {what} to draw", remedy)

    def _overview(self) -> Overview:
        if not (self.has("nodes") and self.has("modules")):
            return Overview("Co-expression network", ["It has not been built."])
        genes, members = len(self.nodes), self.modules["genes"].sum()
        lines = [
            f"{counted(int(self.nodes['degree'].sum()) // 2, 'significant pair')}, of which "
            f"`edges` lists {len(self.edges):,}.",
            f"{counted(len(self.modules), 'module')}, with {members:,} of the genes.",
        ]
        title = f"Co-expression network of {genes:,} genes in {len(self.eigengenes):,} samples"
        return Overview(title, [*lines, *self.notes], filled_columns(self.modules))
