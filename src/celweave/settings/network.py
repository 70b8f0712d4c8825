"""How the network is built. Each step gets only its own class, so that others do not re-run it."""

from dataclasses import dataclass, fields
from typing import Annotated, Any, Literal

from celweave.settings.fields import Check, Section, number, setting, whole, without_empty_keys

TREE_SETTINGS = ("signed", "power", "deep_split", "merge_height")


@dataclass(frozen=True)
class GeneSettings(Section):
    genes: Literal["all"] | Annotated[int, whole(ge=2)] = setting(
        20000, "How many of the most variable genes enter the network: at least 2, or `all`."
    )
    collapse: bool = setting(
        True, "Whether to keep only the brightest probeset of each gene symbol."
    )
    expressed_only: bool = setting(
        True, "Whether to leave out probesets that never rise above the chip's background."
    )


@dataclass(frozen=True)
class PairSettings(Section):
    correlation: Literal["biweight", "pearson", "spearman"] = setting(
        "biweight", "How co-expression is measured. The biweight resists outliers."
    )
    breakdown: Annotated[float, number(le=0.5, gt=0)] = setting(
        0.2,
        "The share of outlying samples that the biweight withstands, up to 0.5. A higher one "
        "gives noisier correlations.",
    )
    fdr: Annotated[float, number(gt=0, lt=1)] = setting(
        0.05,
        "The false discovery rate of edges. It also marks which modules follow a trait, or change "
        "between studies.",
    )


@dataclass(frozen=True)
class EdgeSettings(PairSettings):
    edges_per_gene: Annotated[int, whole(ge=1)] = setting(
        10,
        "How many of each gene's strongest significant edges are kept in `edges.tsv` and the "
        "files for Cytoscape.",
    )


@dataclass(frozen=True)
class ModuleSettings(Section):
    modules: bool = setting(True, "Whether to find modules.")
    method: Literal["graph", "tree"] = setting(
        "graph",
        "How modules are found. `graph` is celweave's method, which also finds submodules. `tree` "
        "is WGCNA's, and is also selected if you give `signed`, `power`, `deep_split` or "
        "`merge_height`.",
    )
    min_module_size: Literal["auto"] | Annotated[int, whole(ge=2)] = setting(
        "auto", "The fewest genes in a module. `auto` is 15, or 30 for the tree."
    )
    test_members: bool = setting(
        True, "Whether to remove genes from a module if they fit it no better than chance."
    )
    signed: bool = setting(
        True,
        "For the tree: whether only positively correlated genes are grouped, as in WGCNA's signed "
        "networks.",
    )
    power: Literal["auto"] | Annotated[float, number(ge=1, le=50)] = setting(
        "auto",
        "For the tree: WGCNA's soft-threshold power, from 1 to 50. `auto` chooses it by the "
        "scale-free fit.",
    )
    deep_split: Annotated[int, whole(ge=0, le=4)] = setting(
        2,
        "For the tree: how finely it is cut, from 0 to 4. A higher value gives more and smaller "
        "modules.",
    )
    merge_height: Annotated[float, number(ge=0, le=1)] = setting(
        0.2,
        "For the tree: two modules merge if 1 minus their eigengenes' correlation is below this.",
    )

    @property
    def smallest_module(self) -> int:
        if self.min_module_size == "auto":
            return 30 if self.method == "tree" else 15
        return self.min_module_size

    @property
    def holds_matrix(self) -> bool:
        """Whether finding the modules needs a genes x genes matrix in memory."""
        return self.modules and self.method == "tree"

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: Any) -> Any:
        return Check(_select_tree).__get_pydantic_core_schema__(source, handler)


def _select_tree(section: Any) -> Any:
    section = without_empty_keys(section)
    if isinstance(section, dict) and not section.keys().isdisjoint(TREE_SETTINGS):
        return {"method": "tree"} | section
    return section


@dataclass(frozen=True)
class BuildSettings(ModuleSettings, EdgeSettings, GeneSettings):
    """All that decides the genes, edges and modules."""


@dataclass(frozen=True)
class NetworkSettings(BuildSettings):
    device: Literal["cpu", "gpu"] = setting(
        "cpu", "Where the biweight is computed. `gpu` needs the `gpu` extra."
    )
    flag_difference: Annotated[float, number(le=2, gt=0)] = setting(
        0.5,
        "A pair of genes is flagged as swayed by outliers if its Pearson and biweight "
        "correlations differ by more than this.",
    )
    compare_by: str | None = setting(
        None,
        "A column of the sample sheet, such as `sex`. Each of its groups gets its own modules, "
        "and the groups are compared.",
    )

    def only[Subset: GeneSettings | PairSettings | ModuleSettings](
        self, kind: type[Subset]
    ) -> Subset:
        return kind(**{field.name: getattr(self, field.name) for field in fields(kind)})


@dataclass(frozen=True)
class StabilitySettings:
    """What the comparison of normalizations takes from several sections."""

    methods: list[str]
    primary: str
    genes: int
    pairs: PairSettings
    modules: ModuleSettings
    seed: int
