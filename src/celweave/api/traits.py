"""`celweave.gene_traits`, and the steps that `celweave.coexpression` shares with it."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from celweave.adjustment.combat import adjust
from celweave.adjustment.evidence import add_evidence, variances
from celweave.adjustment.result import Adjusted
from celweave.api.inputs import analysis_settings, describe_input, study_in_memory, thread_count
from celweave.design.resolve import resolve_design
from celweave.design.roles import Adjustment, StudyDesign
from celweave.formats.control_names import is_affx
from celweave.qc.similarity import most_variable
from celweave.store.expression import Expression
from celweave.traits.result import Traits
from celweave.traits.steps.genes import add_genes


def gene_traits(
    expression: pd.DataFrame | np.ndarray | str | Path,
    samples: pd.DataFrame | pd.Series | str | Path,
    *,
    symbols: Mapping[str, str] | pd.Series | Sequence[str] | None = None,
    threads: int | None = None,
    **settings: Any,
) -> Traits:
    """Test every gene against every trait by moderated t and F, with no network.

    The arguments are those of `celweave.coexpression`, and a few samples are enough.

    Returns:
        The tests. Its `genes` is the table that a run writes to `traits/genes.tsv`, and its
        `notes` say what was noticed or changed in the input.

    Raises:
        InputError: If the input or a setting is at fault.

    Example:
        >>> traits = celweave.gene_traits(expression, sheet, block="donor", reference="control")
        >>> traits.genes.query("q < 0.05")
    """
    config, threads = analysis_settings(settings), thread_count(threads)
    study = study_in_memory(expression, samples, symbols, config)
    design = resolve_design(study.design, config.design)
    with threadpool_limits(1):
        traits = traits_in_memory(study.expression, study.annotated.symbols, design, threads)
    traits.input_record, traits.notes = describe_input(study, design, config)
    return traits


def traits_in_memory(
    expression: Expression, symbols: list[str] | None, design: StudyDesign, threads: int
) -> Traits:
    traits = Traits()
    info = pd.DataFrame({"gene": expression.genes, "symbol": symbols or "", "control": False})
    add_genes(traits, [expression.values], info, design, threads)
    return traits


def adjust_in_memory(
    expression: Expression, symbols: list[str] | None, adjustment: Adjustment, threads: int
) -> tuple[Expression, Adjusted]:
    """The values that the network sees, and the result that describes them."""
    adjusted, genes, samples = Adjusted(), expression.genes, expression.samples
    if not adjustment.removed:
        return expression, adjusted
    values = adjust(expression.values, adjustment, threads)
    labels = pd.DataFrame({"gene": genes} | ({"symbol": symbols} if any(symbols or []) else {}))
    adjusted.values = pd.concat([labels, pd.DataFrame(values, columns=samples)], axis=1)
    rows = most_variable(variances(expression.values), np.array([*map(is_affx, genes)]))
    add_evidence(adjusted, expression.values[rows], values[rows], samples, adjustment)
    return Expression(genes, samples, values), adjusted
