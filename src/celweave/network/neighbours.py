"""Finding a gene by name, and the genes that its edges lead to."""

import pandas as pd

from celweave.errors import InputError
from celweave.network.genes import chosen_genes
from celweave.store.gene_names import rows_named


def find_genes(genes: pd.DataFrame, name: str) -> list[str]:
    """The nodes with that identifier or symbol."""
    found = rows_named(genes, name)
    if chosen_genes(found).empty:
        reasons = ", ".join(found["status"].unique()).replace("_", " ")
        remedy = "docs/network.md says how genes are chosen."
        raise InputError(repr(name), f"was left out of the network ({reasons})", remedy)
    return chosen_genes(found)["gene"].tolist()


def neighbour_table(nodes: pd.DataFrame, edges: pd.DataFrame, genes: list[str]) -> pd.DataFrame:
    """The edges of `genes` in their own order, each described by the node at its other end."""
    edges = edges.drop(columns=["source_symbol", "target_symbol"])
    outward = edges.rename(columns={"source": "neighbour_of", "target": "gene"})
    inward = edges.rename(columns={"target": "neighbour_of", "source": "gene"})
    found = pd.concat([side[side["neighbour_of"].isin(genes)] for side in (outward, inward)])
    found = found.sort_index(kind="stable").merge(nodes[["gene", "symbol", "module"]], how="left")
    numbers = edges.columns.drop(["source", "target"])
    return found[["gene", "symbol", "module", *numbers, "neighbour_of"]]
