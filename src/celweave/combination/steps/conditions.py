"""Make a study of the samples that have one level of a column, with modules of its own."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from celweave.combination.stored import write_study
from celweave.combination.study import Study, design_of
from celweave.correlation.biweight.matrix import Correlator
from celweave.correlation.biweight.tiles import upper_tiles
from celweave.correlation.stored import Correlations, open_matrix, write_correlation
from celweave.design.roles import StudyDesign
from celweave.network.genes import CHOSEN, chosen_genes, gene_table
from celweave.network.kinds import measured_rows
from celweave.network.steps.export import add_nodes
from celweave.network.steps.genes import sample_measures
from celweave.network.steps.modules import add_modules
from celweave.network.tables import EdgeSummary, NetworkTables
from celweave.parallel import imap
from celweave.settings.network import BuildSettings, GeneSettings
from celweave.store.expression import Expression, read_expression
from celweave.study.members import Member

_EVERY_USABLE_GENE = GeneSettings("all", collapse=False, expressed_only=False)


def write_condition(
    folder: Path,
    to: Path,
    expression: Path,
    study: Path,
    member: Member,
    design: StudyDesign,
    settings: BuildSettings,
    threads: int = 1,
) -> None:
    network = NetworkTables(folder)
    unadjusted = read_expression(expression, chosen_genes(network.genes).index.to_numpy()).values
    own = condition(network, unadjusted, member, design)
    write_study(study, with_modules(own, settings, threads, to / "correlation.h5"))


def condition(
    network: NetworkTables, unadjusted: np.ndarray, member: Member, design: StudyDesign
) -> Study:
    """The nodes of the whole study's network that vary in this condition too."""
    values, columns = network.chosen.values[:, member.columns], member.columns
    info = chosen_genes(network.genes).assign(control=False).reset_index(drop=True)
    usable = gene_table([values], info, len(columns), _EVERY_USABLE_GENE)["status"] == CHOSEN
    subjects = design.dependence.subjects or range(len(network.chosen.samples))
    none = np.zeros(usable.sum(), np.int64)
    return Study(
        member.name,
        info["gene"][usable].tolist(),
        info["symbol"][usable].tolist(),
        [network.chosen.samples[i] for i in columns],
        [f"subject {subjects[i]}" for i in columns],
        values[usable],
        none == 0,
        none,
        none,
        design_of(design, columns),
        unadjusted[np.ix_(usable, columns)] if design.adjustment.removed else None,
    )


def with_modules(
    study: Study, settings: BuildSettings, threads: int, scratch: Path | None = None
) -> Study:
    """As a run would find them. The correlations wait in the file `scratch`, or else in memory."""
    correlator = Correlator(study.values, settings.correlation, settings.breakdown, threads)
    if scratch:
        tiles = upper_tiles(len(study.genes))
        found = imap(lambda tile: (tile, correlator.tile(tile)[0]), tiles, threads, "Correlating")
        write_correlation(scratch, study.genes, found, {})
    matrix: Correlations = open_matrix(scratch).values if scratch else correlator.matrix()
    network = NetworkTables()
    network.chosen = Expression(study.genes, study.samples, study.values)
    network.genes = pd.DataFrame({"gene": study.genes, "symbol": study.symbols, "status": CHOSEN})
    add_modules(network, matrix, settings, study.design.dependence, threads)
    summary = network.module_summary
    if any(summary.module):
        _add_kinds(network, study)
    modules, submodules = np.array(summary.module), np.array(summary.submodules.submodule)
    return replace(study, modules=modules, submodules=submodules).with_kinds(network)


def _add_kinds(network: NetworkTables, study: Study) -> None:
    """They come with the tables of nodes and modules. A condition has no edges of its own."""
    network.edge_summary = EdgeSummary(0, 0, None, 0, [0] * len(study.genes))
    network.sample_measures = sample_measures(study.values[measured_rows(len(study.genes))])
    add_nodes(network, study.design.numeric, study.design.categorical, {})
