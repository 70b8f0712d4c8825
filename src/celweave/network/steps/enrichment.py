"""Hand the network's modules and edges to the enrichment."""

from pathlib import Path

import numpy as np

from celweave.enrichment.background import background_of
from celweave.enrichment.labels import enrich
from celweave.enrichment.scores import score_edges
from celweave.network.genes import chosen_genes
from celweave.network.graph import edge_ends
from celweave.network.tables import NetworkTables
from celweave.store.gene_sets import GeneSets, read_gene_sets


def find_gene_sets(folder: Path, to: Path, gene_sets: Path, seed: int) -> None:
    network = NetworkTables(folder)
    add_enrichment(network, read_gene_sets(gene_sets), seed)
    network.save(to, *NetworkTables.ENRICHMENT)


def add_enrichment(network: NetworkTables, gene_sets: GeneSets, seed: int) -> None:
    nodes, found = chosen_genes(network.genes), network.module_summary
    background = background_of(gene_sets, nodes["gene"])
    modules, submodules = np.array(found.module), np.array(found.submodules.submodule)
    network.enrichment, network.enrichment_summary = enrich(
        gene_sets, background, modules, submodules
    )
    ends = edge_ends(nodes, network.edges)
    network.score, network.set_scores = score_edges(gene_sets, background, ends, seed)
