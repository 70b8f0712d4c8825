"""Checks an expression matrix and its sheet, and makes the plan."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import compress
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from celweave.errors import Problems
from celweave.expression.report.preparation import preparation_notes
from celweave.formats.design import Design
from celweave.formats.input_record import EXCLUDED, MATRIX_COLUMN, SAMPLE, InputItem
from celweave.formats.sample_sheet import read_design
from celweave.settings.run import Settings
from celweave.store.expression import Expression, write_expression
from celweave.store.preparation import Preparation
from celweave.study.genes.annotate import Annotated
from celweave.study.locate import StudyFiles, existing
from celweave.study.plan import Plan
from celweave.workflow.prepared import keep, other_inputs, read_genes, with_genes

if TYPE_CHECKING:
    from celweave.formats.matrix import Matrix


@dataclass(frozen=True)
class MatrixStudy:
    """The values as they are analysed, without the excluded samples."""

    expression: Expression
    annotated: Annotated
    design: Design
    n_excluded: int
    notes: list[str]
    preparation: Preparation
    sample_measures: dict[str, list[float]]
    items: list[InputItem]  # of the input record, before the design is resolved


def read_study(
    study: StudyFiles,
    source: Path | Matrix,
    config: Settings,
    name_genes: Callable[[list[str]], list[str]] | None = None,
    threads: int = 1,
) -> MatrixStudy:
    """Join a matrix to its sheet and annotation, for a run or for `celweave.coexpression`.

    `name_genes` gives the genes' symbols, in place of the matrix's own.
    """
    from celweave.expression.matrix.prepare import prepare_values
    from celweave.formats.matrix import TRAIT, read_matrix
    from celweave.formats.matrix_checks import check_distinct_samples
    from celweave.formats.series_matrix import has_samples

    sheet, options = study.sheet and existing(study.sheet), config.matrix
    matrix = read_matrix(
        source,
        options.genes_in,
        sheet,
        options.ignore,
        options.keep,
        threads,
        options.assay == "auto",
    )
    path = source if isinstance(source, Path) else Path("expression")
    traits = None if sheet else matrix.traits
    study.items = [
        replace(item, role=EXCLUDED, reason="not a gene, and the sheet gives the traits")
        if sheet and item.role == TRAIT
        else item
        for item in matrix.items
    ]
    if not sheet and (traits or (source is path and has_samples(path))):
        sheet = path
    problems = Problems()
    symbols = name_genes(matrix.genes) if name_genes else matrix.symbols
    annotated = read_genes(study, matrix.genes, config, problems, symbols)
    with problems.collect():
        everyone = read_design(
            sheet, matrix.samples, [], (), config.subset, traits, config.design.letter_case
        )
    problems.raise_any()
    listed_once = {InputItem(MATRIX_COLUMN, name, SAMPLE) for name in everyone.samples}
    study.items = [item for item in study.items if item not in listed_once] + everyone.items

    design, values = everyone.included(), matrix.values
    if any(everyone.excluded):
        values = values.compress(np.logical_not(everyone.excluded), axis=1)
    check_distinct_samples(path, design.samples, values)
    prepared = prepare_values(
        Expression(matrix.genes, design.samples, values), options, path, threads
    )
    return MatrixStudy(
        prepared.expression,
        replace(annotated, symbols=list(compress(annotated.symbols, prepared.kept))),
        design,
        sum(everyone.excluded),
        [*preparation_notes(prepared.record), *matrix.notes, *study.notes, *design.notes],
        prepared.record,
        prepared.measures,
        study.items,
    )


def prepare_matrix(
    study: StudyFiles, path: Path, config: Settings, folder: Path, threads: int
) -> Plan:
    read = read_study(study, path, config, threads=threads)
    genes = read.expression.genes

    def write(partial: Path) -> None:
        write_expression(partial, genes, read.design.samples, [read.expression.values])

    plan = Plan(
        config,
        read.design,
        len(genes),
        notes=read.notes,
        inputs=[study.describe("matrix", path), *other_inputs(study)],
        prepared={
            "expression": keep(folder, "expression.h5", vars(read.expression), write),
        },
        n_excluded=read.n_excluded,
        first_genes=genes[:3],
        preparation=read.preparation,
        sample_measures=read.sample_measures,
    )
    if plan.has_network:
        from celweave.workflow.usable_genes import require_usable_genes  # it imports pandas

        require_usable_genes(read.expression, read.annotated.symbols, config.network, path)
    return with_genes(plan, folder, genes, read.annotated, [False] * len(genes))
