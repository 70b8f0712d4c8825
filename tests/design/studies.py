"""Sheets and values that the tests of the design, the traits and the adjustment share."""

import gzip
from pathlib import Path

import numpy as np
import pandas as pd

from celweave.design.roles import Nuisance, Variable, factor
from celweave.traits.genes import genes_against_traits

FIXTURES = Path(__file__).parents[1] / "fixtures/design"


def variables(sheet):
    cells = {name: [None if pd.isna(x) else x for x in column] for name, column in sheet.items()}
    numeric = set(sheet.select_dtypes("number"))
    return {k: (Variable if k in numeric else factor)(k, values) for k, values in cells.items()}


def from_r():
    """The simulated sheet's variables, and R's matrices for its 60 genes."""
    lines = gzip.decompress((FIXTURES / "simulated_results.tsv.gz").read_bytes()).decode()
    rows = (line.replace("NA", "nan").split("\t") for line in lines.splitlines())
    matrices = {name: np.array(text.split(), float).reshape(60, -1) for name, text in rows}
    return variables(pd.read_csv(FIXTURES / "simulated_sheet.tsv", sep="\t")), matrices


def real_study(data, name, sheet="samples"):
    values = pd.read_csv(data / f"matrices/{name}_expression.tsv.gz", sep="\t", index_col=0)
    table = pd.read_csv(data / f"matrices/{name}_{sheet}.tsv", sep="\t", index_col=0)
    return values[table.index].to_numpy(), variables(table)


def gene_tests(values, *traits, **nuisance):
    """The table, with each comparison's genes in the order of `values`."""
    names = [f"{i:06}" for i in range(len(values))]
    table = genes_against_traits([values], names, names, traits, Nuisance(**nuisance))
    comparison = table.groupby(["trait", "level", "compared"], sort=False).ngroup()
    return table.iloc[np.lexsort((table["gene"], comparison))]
