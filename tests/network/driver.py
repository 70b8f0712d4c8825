"""Runs the network's steps in a results folder, without Snakemake."""

from dataclasses import asdict, replace

import numpy as np
import pandas as pd

from celweave.correlation.biweight.matrix import Correlator
from celweave.correlation.stored import CorrelationMatrix
from celweave.correlation.tables import CorrelationTables
from celweave.design.roles import INDEPENDENT, StudyDesign, Variable
from celweave.formats.results import write_json, write_table
from celweave.network.steps.edges import find_edges
from celweave.network.steps.export import export_network
from celweave.network.steps.genes import choose_genes
from celweave.network.steps.modules import build_modules
from celweave.network.steps.traits import relate_traits
from celweave.network.tables import NetworkTables
from celweave.settings.network import GeneSettings, NetworkSettings
from celweave.store.expression import write_expression

AWKWARD = ["001", "NA", "=1+1", 'a "b" <script>&', "$x^$ {y}", "é\tü"]
SETTINGS = NetworkSettings(genes="all", edges_per_gene=5, min_module_size=20)


def choose(folder, values, keep="all", controls=()):
    """Every second gene has a symbol: its name in capitals."""
    genes = [*AWKWARD, *(f"g{i}" for i in range(len(values)))][: len(values)]
    samples = [*AWKWARD, *(f"s{i}" for i in range(values.shape[1]))][: values.shape[1]]
    symbols = [gene.upper() if i % 2 else "" for i, gene in enumerate(genes)]
    control = np.isin(range(len(genes)), controls)
    write_expression(folder / "all.h5", genes, samples, [values])
    write_table(
        folder / "info", pd.DataFrame({"gene": genes, "symbol": symbols, "control": control})
    )
    choose_genes(folder / "all.h5", folder / "info", folder, GeneSettings(keep))
    return NetworkTables(folder).chosen


def build(folder, values, numeric=None, **changes):
    """Make every table, and return the settings."""
    settings = replace(SETTINGS, **changes)
    chosen, correlation = choose(folder, values, settings.genes), CorrelationTables()
    r = Correlator(chosen.values, settings.correlation).matrix()
    correlation.stored = CorrelationMatrix(chosen.genes, r, {})
    correlation.save(folder, CorrelationTables.stored)
    find_edges(folder, folder, settings, INDEPENDENT, seed=1)
    build_modules(folder, folder, settings, INDEPENDENT)
    traits = [Variable(*trait) for trait in (numeric or {}).items()]
    relate_traits(folder, folder, folder / "all.h5", StudyDesign(traits), seed=1)
    exports = [folder / name for name in ("graphml", "cyjs", "network.xgmml")]
    export_network(folder, folder, *exports, numeric or {}, {}, {})
    write_json(folder / "provenance.json", {"config": {"network": asdict(settings)}})
    return settings
