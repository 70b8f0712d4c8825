"""Reads the genes that were chosen for the network."""

from pathlib import Path

import pandas as pd

from celweave.formats.results import read_result
from celweave.store.expression import Expression, read_expression


def read_chosen(chosen: Path, gene_info: Path) -> tuple[Expression, pd.DataFrame]:
    """The chosen genes' expression, and a table of each `gene` and its `symbol`."""
    expression, info = read_expression(chosen), read_result(gene_info, text=["gene", "symbol"])
    symbol_of = dict(zip(info["gene"], info["symbol"], strict=True))
    symbols = [symbol_of[gene] for gene in expression.genes]
    return expression, pd.DataFrame({"gene": expression.genes, "symbol": symbols})
