"""Relate the modules and submodules to the sample sheet."""

from pathlib import Path

import numpy as np
import pandas as pd

from celweave.design.roles import StudyDesign
from celweave.network.genes import chosen_genes
from celweave.network.tables import NetworkTables
from celweave.store.expression import read_expression
from celweave.traits.modules import modules_against_traits
from celweave.traits.scores import Members, module_scores, without_means


def relate_traits(folder: Path, to: Path, expression: Path, design: StudyDesign, seed: int) -> None:
    network = NetworkTables(folder)
    unadjusted = read_expression(expression, chosen_genes(network.genes).index.to_numpy())
    add_traits(network, unadjusted.values, design, seed)
    network.save(to, *NetworkTables.TRAITS)


def add_traits(
    network: NetworkTables, unadjusted: np.ndarray, design: StudyDesign, seed: int
) -> None:
    """`unadjusted` holds the nodes' values with their batch and covariates still in them."""
    found, inner = network.module_summary, network.module_summary.submodules
    values = without_means(unadjusted, design.adjustment)

    def relate(eigengenes: pd.DataFrame, labels: list[int], kme: list[float]) -> pd.DataFrame:
        members = Members(values, np.array(labels), np.array(kme))
        profiles = eigengenes.drop(columns="sample").to_numpy(float).T
        if design.adjustment.batch:
            profiles = module_scores(members)
        return modules_against_traits(profiles, members, design.traits, design.nuisance, seed)

    network.module_traits = relate(network.eigengenes, found.module, found.kme)
    table = relate(network.submodule_eigengenes, inner.submodule, inner.kme)
    table.insert(0, "submodule", table["module"])
    parents = dict(zip(inner.submodule, found.module, strict=True))
    network.submodule_traits = table.assign(module=table["submodule"].map(parents))
