"""The study as the explorer's script reads it: tables by column, and genes by position."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from celweave.correlation.biweight.pair import SET_ASIDE_BELOW
from celweave.correlation.biweight.tuning import check_breakdown
from celweave.explorer.stages import Stages, rows_of
from celweave.explorer.values import MOST_VALUES, encode_rows
from celweave.network.cytoscape import MOST_ELEMENTS
from celweave.network.graph import edge_ends, strongest_edges
from celweave.numerics.colours import category_colour, module_colour
from celweave.settings.network import PairSettings
from celweave.store.expression import read_expression
from celweave.traits.tables import FDR

# With MOST_VALUES, these keep the file under 25 MB.
MOST_GENES, MOST_EDGES, MOST_GENE_TESTS, MOST_SET_TESTS = 100_000, 220_000, 240_000, 30_000
MOST_TERMS = 12  # of a module or submodule
LEVELS = ("module", "submodule")
_TEST_COLUMNS = ["trait", "level", "correlation", "pearson", "explained", "p", "q"]
_COLOURS = 60  # for the levels of a trait


class Content:
    """`study` is for JSON, and `values` holds the rows. `limits` says what was left out."""

    def __init__(
        self, stages: Stages, expression: Path, gene_info: pd.DataFrame, pairs: PairSettings
    ) -> None:
        self._stages = stages
        self.limits: list[str] = []
        self._nodes = rows_of(stages.network, "nodes")
        self._genes = self._choose_genes(gene_info)
        self.values, rows = self._rows(expression)
        self.study: dict[str, Any] = {
            "traits": _traits(stages),
            "genes": _columns(self._genes[["gene", "symbol", "status"]]),
            "allGenes": len(self._genes) == len(gene_info),
            "nodes": self._node_columns(),
            "edges": self._edges(pairs.correlation),
            "sets": {level: self._sets(level) for level in LEVELS},
            "comparisons": self._comparisons(),
            "rows": rows,
            "measure": pairs.correlation,
            "breakdown": check_breakdown(pairs.breakdown),
            "setAsideBelow": SET_ASIDE_BELOW,
            "fdr": pairs.fdr,
            "geneFdr": FDR,
            "mostElements": MOST_ELEMENTS,
            "palette": [category_colour(index) for index in range(_COLOURS)],
        }

    def _choose_genes(self, gene_info: pd.DataFrame) -> pd.DataFrame:
        """The nodes, then the others. The index is the row in the expression."""
        genes = rows_of(self._stages.network, "genes")
        genes = gene_info.assign(status="") if genes.empty else genes
        is_node = genes["gene"].isin(self._nodes.get("gene", []))
        others = genes[~is_node]
        room = max(0, MOST_GENES - is_node.sum())
        if len(others) > room:
            urgency = self._test_ranks(others["gene"])
            others = others.iloc[np.sort(np.argsort(urgency, kind="stable")[:room])]
            self.limits.append(
                f"The explorer knows {is_node.sum() + room:,} of the {len(genes):,} genes: those "
                "of the network, then those most tied to a trait."
            )
        return pd.concat([genes[is_node], others])

    def _test_ranks(self, genes: pd.Series) -> np.ndarray:
        """Each gene's best place, from 0, in any comparison."""
        traits = self._stages.traits
        best = np.full(len(genes), np.inf)
        for comparison in rows_of(traits, "comparisons").index:
            places = pd.Index(traits.genes_of(comparison)["gene"]).get_indexer(pd.Index(genes))
            best = np.minimum(best, places)
        return best

    def _rows(self, expression: Path) -> tuple[str, dict[str, Any]]:
        """The eigengenes of modules and of submodules, and then as many genes as fit."""
        network, samples = self._stages.network, len(self._stages.qc.arrays)
        tables = [rows_of(network, name) for name in ("eigengenes", "submodule_eigengenes")]
        # An eigengene has length 1. In standard deviations, it is easier to read.
        blocks = [t.iloc[:, 1:].to_numpy(float).T * np.sqrt(samples - 1) for t in tables if len(t)]
        room = max(0, MOST_VALUES // samples - sum(map(len, blocks)))
        kept = np.arange(len(self._genes))
        if len(kept) > room:
            kept = np.sort(np.argsort(self._urgency(), kind="stable")[:room])
            self.limits.append(
                f"The explorer holds the expression of {room:,} of {len(self._genes):,} genes. "
                "Hubs and the genes most tied to a trait come first, then the network's others."
            )
        blocks.append(read_expression(expression, self._genes.index.to_numpy()[kept]).values)
        text, low, high = encode_rows(np.concatenate(blocks))
        row_of_gene = np.full(len(self._genes), -1)
        row_of_gene[kept] = np.arange(len(low) - len(kept), len(low))
        return text, {"low": low, "high": high, "ofGene": row_of_gene}

    def _urgency(self) -> np.ndarray:
        """A gene's best place in a module, submodule or comparison. Nodes precede most others."""
        places, nodes = self._test_ranks(self._genes["gene"]), self._nodes
        if len(nodes):
            outside = places[len(nodes) :]
            outside[outside >= 100] += 2 * len(nodes)
            inside = np.minimum(places[: len(nodes)], len(nodes))
            for level, kme in {"module": "kme", "submodule": "submodule_kme"}.items():
                ranks = nodes[kme].abs().groupby(nodes[level]).rank(ascending=False)
                inside = np.fmin(inside, ranks.to_numpy())
            places[: len(nodes)] = inside
        return places

    def _node_columns(self) -> dict[str, Any]:
        names = ["module", "submodule", "kme", "submodule_kme", "degree", "x", "y"]
        return _columns(self._nodes.reindex(columns=names).round(3))

    def _edges(self, measure: str) -> dict[str, Any]:
        edges = rows_of(self._stages.network, "edges")
        if edges.empty:
            return {name: [] for name in ("source", "target", "r", "pearson", "logQ")}
        if len(edges) > MOST_EDGES:
            self.limits.append(
                f"The explorer holds {MOST_EDGES:,} of the {len(edges):,} edges in "
                "network/edges.tsv: the strongest of each gene."
            )
            edges = strongest_edges(self._nodes, edges, MOST_EDGES)
        source, target = edge_ends(self._nodes, edges)
        r, pearson = (edges[name].to_numpy(float).round(3) for name in (measure, "pearson"))
        numbers = {"r": r, "pearson": pearson, "logQ": _minus_log(edges["q"])}
        return {"source": source, "target": target, **numbers}

    def _sets(self, level: str) -> dict[str, Any]:
        """The modules or the submodules, with their tests against traits and their gene sets."""
        sets = rows_of(self._stages.network, f"{level}s")
        if sets.empty:
            return {"list": [], "tests": {level: []}, "terms": {level: []}}
        tests = rows_of(self._stages.network, f"{level}_traits")
        if len(tests) > MOST_SET_TESTS:
            self.limits.append(
                f"The explorer holds the clearest {MOST_SET_TESTS:,} of {len(tests):,} tests of "
                f"{level}s against traits."
            )
        tests = tests.head(MOST_SET_TESTS).reindex(columns=[level, *_TEST_COLUMNS])
        terms = rows_of(self._stages.enrichment, "enrichment")
        if len(terms):
            own = (terms["submodule"] > 0) == (level == "submodule")
            terms = terms[own & (terms["set"] == terms["lead"])].groupby(level).head(MOST_TERMS)
        terms = terms.reindex(columns=[level, "set", "name", "overlap", "fold", "q", "genes"])
        records = sets.assign(colour=sets["module"].map(module_colour)).to_dict("records")
        return {"list": records, "tests": _columns(tests), "terms": _columns(terms)}

    def _comparisons(self) -> list[dict[str, Any]]:
        """Each with its genes, the clearest first."""
        traits = self._stages.traits
        comparisons, known = rows_of(traits, "comparisons"), pd.Index(self._genes["gene"])
        most = MOST_GENE_TESTS // max(1, len(comparisons))
        found = []
        for position, comparison in comparisons.iterrows():
            tests = traits.genes_of(position).dropna(subset="p").head(most)
            genes = known.get_indexer(pd.Index(tests["gene"]))
            tests = tests[genes >= 0]
            effect = tests["effect"].to_numpy(float)
            decimals = 3 - int(np.floor(np.log10(np.fmax.reduce(np.abs(effect), initial=1e-12))))
            numbers = {"logP": _minus_log(tests["p"]), "logQ": _minus_log(tests["q"])}
            numbers |= {"gene": genes[genes >= 0], "effect": effect.round(decimals)}
            found.append(comparison.to_dict() | numbers)
        if len(comparisons) and comparisons["tested"].max() > most:
            self.limits.append(
                f"The explorer holds the {most:,} clearest genes of each comparison; "
                "traits/genes.tsv has all."
            )
        return found


def _traits(stages: Stages) -> list[dict[str, Any]]:
    """Every column that figures can be drawn against, tested or not."""
    sheet = stages.qc.summary
    traits: list[dict[str, Any]] = [
        {"name": name, "values": values, "isNumber": name in sheet.numeric}
        for name, values in {**sheet.categorical, **sheet.numeric}.items()
    ]
    known = {trait["name"] for trait in traits}
    for tested in stages.traits.design.traits if stages.traits.has("design") else []:
        if tested.name not in known:
            traits.append(
                {"name": tested.name, "values": tested.values, "isNumber": not tested.levels}
            )
    traits = [trait for trait in traits if any(value is not None for value in trait["values"])]
    return sorted(traits, key=lambda trait: trait["name"] == "scan day")


def _columns(table: pd.DataFrame) -> dict[str, list[Any]]:
    return {str(name): column.tolist() for name, column in table.items()}


def _minus_log(p: pd.Series) -> np.ndarray:
    """This takes a third of the room that the digits of p would."""
    return (-np.log10(np.maximum(p.to_numpy(float), 1e-300))).round(3)
