"""The network's files. Rules take their names from here, so nothing heavy is imported."""

from dataclasses import dataclass, field
from typing import Any, Literal

from celweave.enrichment.tables import EnrichmentTables
from celweave.store.result import Matrix, Part, Record, Table
from celweave.store.values import Values

PowerSource = Literal["set", "fit", "default"]
_SET_TEXT = [
    "top_hub",
    "top_hub_symbol",
    "top_set",
    "quality_measure",
    "subgroup_samples",
    "subgroup_levels",
]


@dataclass(frozen=True)
class EdgeSummary:
    """Counts of pairs of genes. Lists have an item for each node."""

    tested: int
    significant: int
    cutoff: float | None  # the least absolute correlation of an edge
    cutoff_samples: int  # the commonest number of shared samples, for which `cutoff` holds
    degree: list[int]


@dataclass(frozen=True)
class SampleMeasures:
    """Measures of each sample's distribution, which a technical module follows."""

    by_name: dict[str, list[float]]


@dataclass(frozen=True)
class Submodules:
    """The first two lists have an item for each node, and the others for each submodule."""

    submodule: list[int] = field(default_factory=list)
    kme: list[float] = field(default_factory=list)
    explained: list[float] = field(default_factory=list)
    stability: list[float] = field(default_factory=list)


@dataclass(frozen=True)
class Subgroup:
    module: int
    samples: list[int]


@dataclass(frozen=True)
class ModuleSummary:
    """The first three lists have an item for each node, and the next two for each module."""

    module: list[int]
    kme: list[float]
    connectivity: list[float]
    explained: list[float]
    stability: list[float] = field(default_factory=list)
    submodules: Submodules = field(default_factory=Submodules)
    subgroups: list[Subgroup] = field(default_factory=list)

    # The tree's alone.
    power: float = float("nan")
    power_source: PowerSource = "default"
    slope: float = float("nan")  # of the scale-free fit at that power
    unmerged: list[int] = field(default_factory=list)  # each node's module as the tree was cut


class NetworkTables(EnrichmentTables):
    """docs/network.md describes the columns."""

    genes = Table("network/genes.tsv", text=["gene", "symbol"])
    nodes = Table("network/nodes.tsv", text=["gene", "symbol"])
    edges = Table("network/edges.tsv", text=["source", "target", "source_symbol", "target_symbol"])
    null = Table("network/null.tsv")
    soft_threshold = Table("network/soft_threshold.tsv")
    dendrogram = Table("network/dendrogram.tsv", digits=12)
    modules = Table("network/modules.tsv", text=_SET_TEXT)
    submodules = Table("network/submodules.tsv", text=_SET_TEXT)
    eigengenes = Matrix("network/eigengenes.tsv", text=["sample"])
    submodule_eigengenes = Matrix("network/submodule_eigengenes.tsv", text=["sample"])
    kme = Matrix("network/kme.tsv", text=["gene"])
    module_traits = Table("network/module_traits.tsv", text=["trait", "level"])
    submodule_traits = Table("network/submodule_traits.tsv", text=["trait", "level"])

    # Only runs from CEL files have normalizations to compare.
    stability = Table("evaluation/network_stability.tsv")
    stability_pairs = Table("evaluation/network_stability_pairs.tsv")
    random_pairs = Table("evaluation/network_random_pairs.tsv")

    # Users may delete work/.
    chosen = Values("work/network/genes.h5")  # the expression of the nodes
    sample_measures = Record("work/network/samples.json", SampleMeasures)
    edge_summary = Record("work/network/edges.json", EdgeSummary)
    module_summary = Record("work/network/modules.json", ModuleSummary)

    # The parts that each step writes.
    GENES = (genes, chosen, sample_measures)
    EDGES = (edges, null, edge_summary)
    MODULES = (eigengenes, submodule_eigengenes, kme, module_summary)
    TREE = (soft_threshold, dendrogram)
    TRAITS = (module_traits, submodule_traits)
    NODES = (nodes, modules, submodules)
    STABILITY = (stability, stability_pairs, random_pairs)

    @classmethod
    def module_parts(cls, method: str) -> tuple[Part[Any], ...]:
        return (*cls.MODULES, *cls.TREE) if method == "tree" else cls.MODULES
