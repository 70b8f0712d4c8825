"""`celweave.coexpression`: the network's steps, one after another, in memory."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from celweave.api.conditions import compare_conditions
from celweave.api.inputs import analysis_settings, describe_input, study_in_memory, thread_count
from celweave.api.traits import adjust_in_memory, traits_in_memory
from celweave.correlation.in_memory import correlate
from celweave.design.resolve import resolve_design
from celweave.errors import InputError
from celweave.network.genes import chosen_genes, gene_table
from celweave.network.kinds import measured_rows
from celweave.network.resources import check_memory
from celweave.network.result import Network
from celweave.network.steps.edges import add_edges
from celweave.network.steps.enrichment import add_enrichment
from celweave.network.steps.export import add_labels, add_nodes
from celweave.network.steps.genes import sample_measures
from celweave.network.steps.modules import add_modules
from celweave.network.steps.traits import add_traits
from celweave.settings.network import NetworkSettings
from celweave.store.expression import Expression
from celweave.study.members import Member, conditions
from celweave.study.plan import FEWEST_NETWORK_SAMPLES
from celweave.workflow.machine import machine_memory_mb


def coexpression(
    expression: pd.DataFrame | np.ndarray | str | Path,
    samples: pd.DataFrame | pd.Series | str | Path | None = None,
    *,
    symbols: Mapping[str, str] | pd.Series | Sequence[str] | None = None,
    threads: int | None = None,
    **settings: Any,
) -> Network:
    """Build a co-expression network in memory: edges, modules, and their ties to traits.

    The input is checked as `celweave run` checks a matrix and its sheet, and the tables are those
    that it would write. The arguments are left as they were. The correlations of all pairs are
    held in memory, 1.6 GB for 20,000 genes; `celweave.run` keeps them on disk.

    Args:
        expression: A DataFrame with a row for each gene, named in the index, and a column of
            numbers for each sample; NaN is a missing value. A column `symbol` may give symbols.
            An array, or the path of a matrix file, will also do. Genes in columns, read counts,
            TPM and other values that are not logs are recognized and prepared as in a run; the
            settings `genes_in`, `scale` and `matrix={"normalization": ...}` overrule that.
        samples: The sample sheet, as a DataFrame or a path (see docs/tables.md). Its index or
            one of its columns names the samples, in any order. The others are traits.
        symbols: A dict or Series from gene to symbol, or a symbol for each gene in order.
        threads: By default, as many as there are cores. No result depends on it.
        **settings: Those of docs/config.md that apply to a matrix, such as `seed`,
            `annotation` and `gene_sets`. `gene_sets="go", organism="mouse"` fetches the Gene
            Ontology and labels the modules. `fdr=0.01` is short for `network={"fdr": 0.01}`.

    Returns:
        The network, whose `notes` say what was noticed or changed in the input.

    Raises:
        InputError: If the input or a setting is at fault, or the network cannot fit in memory.

    Example:
        >>> network = celweave.coexpression(expression, traits, genes=5000, fdr=0.01)
        >>> network.modules
        >>> network.neighbours("TP53")
        >>> network.plot_module_traits()
    """
    config, threads = analysis_settings(settings), thread_count(threads)
    study = study_in_memory(expression, samples, symbols, config)
    if len(study.design.samples) < FEWEST_NETWORK_SAMPLES:
        cause = f"has {len(study.design.samples)} samples"
        raise InputError("expression", cause, f"A network needs {FEWEST_NETWORK_SAMPLES}.")

    network = Network()
    network.settings, network.design = config.network, study.design
    design = resolve_design(study.design, config.design)
    network.input_record, network.notes = describe_input(study, design, config)
    network.notes += design.notes
    members: list[Member] = []
    if column := config.network.compare_by:
        members, notes = conditions(study.design, column, len(study.expression.genes))
        network.notes += notes
    options, values, names = config.network, study.expression, study.annotated.symbols
    # Steps spread their work over their own threads, so that sums keep their order.
    with threadpool_limits(1):
        seen, network.adjusted = adjust_in_memory(values, names, design.adjustment, threads)
        _add_genes(network, seen, names, options, study.preparation.background)
        network.traits = traits_in_memory(values, names, design, threads)
        network.traits.input_record = network.input_record
        chosen = chosen_genes(network.genes)
        network.correlation = correlate(network.chosen, chosen["symbol"].tolist(), options, threads)
        matrix = network.correlation.stored.values
        add_edges(network, matrix, options, design.dependence, config.seed, threads)
        add_modules(network, matrix, options, design.dependence, threads)
        add_traits(network, values.values[chosen.index], design, config.seed)
        add_nodes(network, design.numeric, design.categorical, study.sample_measures)
        if study.annotated.gene_sets:
            add_enrichment(network, study.annotated.gene_sets, config.seed)
        add_labels(network, network.has("enrichment"))
        if members:
            unadjusted, sets = values.values[chosen.index], study.annotated.gene_sets
            network.conditions = compare_conditions(
                network, unadjusted, members, design, sets, config, threads
            )
    return network


def _add_genes(
    network: Network,
    expression: Expression,
    symbols: list[str],
    settings: NetworkSettings,
    background: float | None,
) -> None:
    genes, samples = expression.genes, expression.samples
    info = pd.DataFrame({"gene": genes, "symbol": symbols, "control": False})
    network.genes = gene_table([expression.values], info, len(samples), settings, background)
    chosen = chosen_genes(network.genes)
    check_memory(
        len(chosen), len(samples), machine_memory_mb(), settings.holds_matrix, in_memory=True
    )
    network.chosen = Expression(chosen["gene"].tolist(), samples, expression.values[chosen.index])
    network.sample_measures = sample_measures(expression.values[measured_rows(len(genes))])
