"""Build one network from all the studies, and describe its modules in each of them."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import pandas as pd

from celweave.combination.consensus import consensus_modules
from celweave.combination.edges import Null, candidate_pairs, consensus_edges
from celweave.combination.pooling import consensus_genes, gather
from celweave.combination.steps.in_studies import add_modules_in_studies
from celweave.combination.steps.studies import Studies, read_null
from celweave.combination.stored import write_study
from celweave.combination.tables import CONSENSUS_ENRICHMENT, CONSENSUS_NETWORK, CombinedTables
from celweave.correlation.pair_names import pair_names
from celweave.errors import InputError
from celweave.formats.graphml import write_graphml
from celweave.network.cytoscape import write_view
from celweave.network.genes import chosen_genes
from celweave.network.graph import graph_tables
from celweave.network.steps.enrichment import add_enrichment
from celweave.network.steps.export import add_labels
from celweave.network.tables import EdgeSummary, NetworkTables
from celweave.settings.network import BuildSettings
from celweave.store.gene_sets import GeneSets, read_gene_sets
from celweave.study.members import Member


def write_consensus(
    to: Path,
    root: str,
    studies: list[Path],
    nulls: list[Path],
    gene_sets: list[Path],
    pooled: Path,
    graphml: Path,
    cytoscape: Path,
    xgmml: Path,
    members: list[Member],
    settings: BuildSettings,
    gene_share: float,
    seed: int,
    threads: int = 1,
) -> None:
    result, network = CombinedTables(), NetworkTables()
    given, sets = Studies.in_files(members, studies), next(map(read_gene_sets, gene_sets), None)
    tests = map(read_null, nulls)
    add_consensus(result, network, given, tests, sets, settings, gene_share, seed, threads)
    write_study(pooled, result.pooled)
    if sets:
        network.save(to / root, *CONSENSUS_ENRICHMENT)
    result.save(to / root, *CombinedTables.CONSENSUS)
    network.save(to / root, *CONSENSUS_NETWORK)
    write_graphml(graphml, *graph_tables(network))
    write_view(cytoscape, network)
    write_view(xgmml, network)


def add_consensus(
    result: CombinedTables,
    network: NetworkTables,
    studies: Studies,
    nulls: Iterable[Null],
    gene_sets: GeneSets | None,
    settings: BuildSettings,
    gene_share: float,
    seed: int,
    threads: int,
) -> None:
    most = None if settings.genes == "all" else settings.genes
    network.genes = consensus_genes(studies, gene_share, most)
    genes = chosen_genes(network.genes).reset_index(drop=True)
    if len(genes) < 2:
        cause = "have fewer than 2 genes that are expressed and vary in all of them"
        raise InputError("The studies", cause, "Leave some out, or lower combine.gene_share.")
    samples = sum(member.counted for member in studies.members)
    evidence = gather(studies, genes, samples, are_conditions=bool(studies.members[0].columns))
    found = consensus_modules(evidence, settings, threads)
    modules, submodules = found.clusters.modules, found.clusters.submodules
    result.pooled = replace(evidence.pooled, modules=modules, submodules=submodules)

    pairs = candidate_pairs(evidence.factors, settings.edges_per_gene, threads)
    tests = zip(studies, nulls, strict=True)
    edges, degree = consensus_edges(tests, genes["gene"].tolist(), pairs, settings, threads)
    names = pair_names(genes, edges["source"].to_numpy(), edges["target"].to_numpy())
    network.edges = edges.assign(**names)
    network.edge_summary = EdgeSummary(pairs.shape[1], degree.sum() // 2, None, 0, degree.tolist())

    add_modules_in_studies(result, network, studies, found, seed)
    result.pooled = result.pooled.with_kinds(network)
    if gene_sets:
        add_enrichment(network, gene_sets, seed)
    add_labels(network, bool(gene_sets))
    _add_samples(result, studies, genes["gene"])


def _add_samples(result: CombinedTables, studies: Studies, nodes: pd.Series) -> None:
    rows, samples = [], []
    for position, member in enumerate(studies.members):
        study = studies.load(position)
        counts = len(study.genes), nodes.isin(study.genes).sum(), study.modules.max()
        rows.append([member.name, member.samples, member.counted, *counts])
        samples += [[name, member.name, member.same_as.get(name, "")] for name in study.samples]
    columns = ["study", "samples", "counted", "genes", "consensus_genes", "modules"]
    table = pd.DataFrame(rows, columns=columns)
    result.studies = table.assign(weight=table["counted"] / table["counted"].sum())
    result.samples = pd.DataFrame(samples, columns=["sample", "study", "same_as"])
