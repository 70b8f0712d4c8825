"""Choose the genes of the network."""

from pathlib import Path

import numpy as np

from celweave.formats.results import read_result
from celweave.network.genes import chosen_genes, gene_table
from celweave.network.kinds import distribution_measures, measured_rows
from celweave.network.tables import NetworkTables, SampleMeasures
from celweave.settings.network import GeneSettings
from celweave.store.expression import read_blocks, read_expression, read_labels


def choose_genes(
    expression: Path,
    gene_info: Path,
    to: Path,
    settings: GeneSettings,
    background: float | None = None,
) -> None:
    info = read_result(gene_info, text=["gene", "symbol"])
    _, samples = read_labels(expression)
    network = NetworkTables()
    network.genes = gene_table(read_blocks(expression), info, len(samples), settings, background)
    network.chosen = read_expression(expression, chosen_genes(network.genes).index.to_numpy())
    measured = read_expression(expression, measured_rows(len(info))).values
    network.sample_measures = sample_measures(measured)
    network.save(to, *NetworkTables.GENES)


def sample_measures(values: np.ndarray) -> SampleMeasures:
    return SampleMeasures(distribution_measures(values).to_dict("list"))
