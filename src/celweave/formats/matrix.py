"""A user's expression matrix, or the values of a GEO series matrix, on its own scale."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress, takewhile
from pathlib import Path

import numpy as np

from celweave.errors import InputError, did_you_mean, format_list_flag
from celweave.formats import matrix_scope
from celweave.formats.cells import is_missing, is_summary
from celweave.formats.headers import in_series, mentions_trait, names_annotation, names_samples
from celweave.formats.input_record import (
    MATRIX_COLUMN,
    MATRIX_ROW,
    SAMPLE,
    InputItem,
    exclude_item,
)
from celweave.formats.matrix_checks import (
    mask_missing_value_codes,
    refuse_long_table,
    refuse_measures,
)
from celweave.formats.matrix_columns import column_roles
from celweave.formats.matrix_fields import select_expression_field
from celweave.formats.matrix_orientation import (
    genes_are_columns,
    refuse_sample_sheet,
    trait_columns,
)
from celweave.formats.matrix_samples import classify_columns, find_export_formats
from celweave.formats.sample_sheet import SheetNames
from celweave.formats.symbols import date_notes, is_date, tidy_symbols
from celweave.formats.tables import Table
from celweave.formats.wording import counted, listed

TRAIT = "trait"
_IGNORED = "listed in matrix.ignore"
_MAX_MEASURE_COUNT = 12  # of a long table
# What HTSeq, STAR and featureCounts call the reads that they assigned to no gene.
_UNASSIGNED = re.compile(
    r"(__)?(no_feature|ambiguous|too_low_aQual|not_aligned|alignment_not_unique)|__ambiguous\[.*"
    r"|N_(unmapped|multimapping|noFeature|ambiguous)|[Uu]nassigned(_\w+)?|unmapped"
)


@dataclass(frozen=True)
class Matrix:
    genes: list[str]
    samples: list[str]
    values: np.ndarray  # genes x samples, NaN where missing
    symbols: list[str] | None
    notes: list[str]
    corner: str = ""  # the header of the rows' names
    traits: dict[str, list[str]] = field(default_factory=dict)  # rows or columns that are not genes
    items: list[InputItem] = field(default_factory=list)  # its part of the input record


@dataclass(frozen=True)
class _Written:
    """A matrix whose rows and columns have yet to prove themselves genes and samples."""

    matrix: Matrix
    text: dict[str, list[str]] = field(default_factory=dict)  # the other columns
    faults: dict[int, InputError] = field(default_factory=dict)  # a word in a column of numbers


def read_matrix(
    source: Path | Matrix,
    genes_in: str = "auto",
    sheet: Path | None = None,
    ignore: Collection[str] = (),
    keep: Collection[str] = (),
    threads: int = 1,
    check_scope: bool = True,
) -> Matrix:
    """A file, or a matrix from Python, which is checked alike and may be changed in place.

    `sheet` tells samples from all else. The `matrix` settings explain the rest.
    """
    path = source if isinstance(source, Path) else Path("expression")
    written = _read_file(source, ignore, threads) if isinstance(source, Path) else _Written(source)
    matrix = written.matrix
    rows, columns, notes = matrix.genes, matrix.samples, matrix.notes
    for name in sorted({*ignore, *keep}.difference(columns, written.text, rows)):
        remedy = f"{did_you_mean(name, columns)}Correct matrix.ignore or matrix.keep."
        raise InputError(path, f"It has no column or row of values named {name!r}", remedy)
    if check_scope:
        matrix_scope.check_names(path, rows, columns)
    named = SheetNames(sheet)
    undecided = genes_in == "auto" and matrix.symbols is None  # symbols settle it
    data = [name for name in columns if not names_annotation(name) and name not in ignore]
    if not data or (undecided and not named.share(data)):
        refuse_sample_sheet(path, matrix.corner, rows, data, list(written.text))
    _refuse_long_table(path, written, named, ignore)
    in_sheet = [named.matches_majority(rows), named.matches_majority(data)] if undecided else []
    if undecided and genes_are_columns(path, matrix.corner, rows, data, in_sheet):
        genes_in = "columns"
        notes.append("The matrix has its genes in columns, so it was transposed.")
    elif undecided and names_samples(matrix.corner):
        said = f"The matrix's corner says {matrix.corner!r}"
        notes.append(f"{said}, but its rows were taken as the genes.")

    role = "sample names" if genes_in == "columns" else "gene names"
    matrix.items.insert(0, InputItem(MATRIX_COLUMN, matrix.corner or "(no header)", role))
    if genes_in == "columns":
        matrix = _with_genes_in_columns(path, written, ignore, keep)
    else:
        matrix = _with_genes_in_rows(path, written, named, ignore, keep)
    matrix = _checked(path, matrix)
    if check_scope:
        matrix_scope.check_values(path, matrix.values, matrix.samples, matrix.corner)
    return matrix


def _refuse_long_table(
    path: Path, written: _Written, named: SheetNames, ignore: Collection[str]
) -> None:
    """A long table has few numeric columns, which are neither numbered nor in the sheet."""
    matrix, columns = written.matrix, written.matrix.samples
    if len(columns) > _MAX_MEASURE_COUNT or 2 * sum(in_series(columns)) > len(columns):
        return
    if not named.matches_majority(columns):
        numbers = dict(zip(columns, matrix.values.T, strict=True))
        labels = {matrix.corner: matrix.genes, **written.text, **numbers}
        labels |= {"symbol": matrix.symbols} if matrix.symbols else {}
        refuse_long_table(path, {name: labels[name] for name in labels if name not in ignore})


def _read_file(path: Path, ignore: Collection[str], threads: int) -> _Written:
    table = Table(path)
    roles = column_roles(table, ignore)
    text = [roles.names, *roles.text, *([] if roles.symbols is None else [roles.symbols])]
    content = table.read(text, roles.numbers, strict=False, threads=threads)
    values, labels, notes = content.numbers, content.text[0], list(table.notes)
    kept = [not (is_missing(label) and np.isnan(values[i]).all()) for i, label in enumerate(labels)]
    if not any(kept):
        raise InputError(path, "The matrix has no rows of values", "Check that it was saved whole.")
    cells = {i: list(compress(column, kept)) for i, column in zip(text, content.text, strict=True)}
    names = [labels[i] or f"row {row}" for i, row in enumerate(content.rows) if kept[i]]
    if unnamed := cells[roles.names].count(""):
        notes.append(
            f"{unnamed:,} of the matrix's rows have no name, and are called by their number."
        )
    items = [exclude_item(MATRIX_COLUMN, f"column {i + 1}", "no header") for i in roles.unnamed]
    symbols = None
    if roles.symbols is not None:
        items.append(InputItem(MATRIX_COLUMN, table.columns[roles.symbols], "symbols"))
        symbols, dates = tidy_symbols(table.columns[roles.symbols], cells[roles.symbols])
        notes += dates
    columns = [table.columns[position] for position in roles.numbers]
    values = values if all(kept) else values[kept]
    matrix = Matrix(names, columns, values, symbols, notes, table.columns[roles.names], items=items)
    return _Written(matrix, {table.columns[i]: cells[i] for i in roles.text}, content.faults)


def _with_genes_in_rows(
    path: Path, written: _Written, named: SheetNames, ignore: Collection[str], keep: Collection[str]
) -> Matrix:
    matrix, items = written.matrix, written.matrix.items
    names, reasons = _find_sample_columns(path, written, named, ignore, keep)
    items += [exclude_item(MATRIX_COLUMN, name, "text") for name in written.text]
    items += [
        exclude_item(MATRIX_COLUMN, name, reasons[i])
        if i in reasons
        else InputItem(MATRIX_COLUMN, name, SAMPLE)
        for i, name in enumerate(matrix.samples)
    ]
    samples, values = _without(written, names, set(reasons))
    matrix = replace(matrix, samples=samples, values=values)
    matrix = _drop_rows(matrix, dict.fromkeys(_positions(matrix.genes, ignore), _IGNORED))
    matrix = _drop_summary_rows(path, matrix, keep)
    # Rows such as `age`, right below the header.
    leading = set(range(len(list(takewhile(mentions_trait, matrix.genes)))))
    if leading := leading - _positions(matrix.genes, keep):
        unproven = leading - trait_columns(matrix.genes, matrix.values.T)[0]
        _refuse_ambiguous(path, "rows", [matrix.genes[i] for i in sorted(unproven)], "gene")
    traits = {matrix.genes[i]: _as_text(matrix.values[i]) for i in sorted(leading)}
    items += [InputItem(MATRIX_ROW, name, TRAIT) for name in traits]
    return replace(_drop_rows(matrix, dict.fromkeys(leading, "")), traits=traits)


def _find_sample_columns(
    path: Path, written: _Written, named: SheetNames, ignore: Collection[str], keep: Collection[str]
) -> tuple[list[str], dict[int, str]]:
    """The sample name of each numeric column, and the exclusion reasons of the other columns."""
    matrix, names = written.matrix, list(written.matrix.samples)
    reasons = dict.fromkeys(_positions(names, ignore), _IGNORED)
    in_sheet = named.found(names)
    known = in_sheet | _positions(names, keep)
    formats = find_export_formats(names, [matrix.corner, *written.text])
    unignored = ["" if i in reasons or i in formats else name for i, name in enumerate(names)]
    if choice := select_expression_field(path, unignored, matrix.values, known):
        reason = f"another field of a sample whose expression is {choice.name}"
        reasons |= dict.fromkeys(choice.other_columns - known, reason)
        if in_sheet.isdisjoint(choice.columns.values()):
            for sample, index in choice.columns.items():
                names[index] = sample
            in_sheet = named.found(names)
    elif not known:
        refuse_measures(path, [name for name in unignored if name and not names_annotation(name)])
    known |= in_sheet
    candidates = [index for index in range(len(names)) if index not in reasons]
    decision = classify_columns(names, matrix.values, candidates, known, written.faults, formats)
    for name in filter(named.is_unmatched, written.text):
        cause = f"The sheet names its column {name!r} as a sample, but that holds text"
        raise InputError(path, cause, "Write numbers as 1234.5, and NA for a missing one.")
    # A column that is close to a name in the sheet stays, so that the join reports it.
    reasons |= {
        i: why for i, why in decision.exclusion_reasons.items() if not named.nearly(names[i])
    }
    if 2 * len(in_sheet) >= len(names) - len(reasons) - len(decision.ambiguous) and in_sheet:
        numbered = in_series(names)
        absent = [i for i in decision.ambiguous if not (numbered[i] or named.nearly(names[i]))]
        return names, reasons | dict.fromkeys(absent, "unlike the samples, and not in the sheet")
    _refuse_ambiguous(
        path, "columns", [names[index] for index in sorted(decision.ambiguous)], SAMPLE
    )
    return names, reasons


def _drop_summary_rows(path: Path, matrix: Matrix, keep: Collection[str]) -> Matrix:
    """Drop rows such as `Total`, if their values are not a gene's."""
    genes, values = matrix.genes, matrix.values
    indices = [i for i, gene in enumerate(genes) if is_summary(gene) and gene not in keep]
    if not indices or len(indices) == len(genes):
        return matrix
    others = np.delete(values, indices, axis=0)
    totals, counts = np.nansum(others, axis=0), np.maximum(np.isfinite(others).sum(axis=0), 1)
    reasons = {}
    for index in indices:
        is_derived = any(
            np.allclose(values[index], x, 0.01, 0.01) for x in (totals, totals / counts)
        )
        if is_derived or np.all(values[index] > np.fmax.reduce(others)):  # a total of more genes
            reasons[index] = "a total or mean of the other rows"
        elif index in (0, len(genes) - 1):
            _refuse_ambiguous(path, "rows", [genes[index]], "gene")
    return _drop_rows(matrix, reasons)


def _drop_rows(matrix: Matrix, reasons: dict[int, str]) -> Matrix:
    """Remove the rows whose indices are in `reasons`, and record each reason that is not blank."""
    if not reasons:
        return matrix
    matrix.items.extend(
        exclude_item(MATRIX_ROW, matrix.genes[i], reasons[i]) for i in sorted(reasons) if reasons[i]
    )
    is_kept = [index not in reasons for index in range(len(matrix.genes))]
    genes = list(compress(matrix.genes, is_kept))
    symbols = matrix.symbols and list(compress(matrix.symbols, is_kept))
    return replace(matrix, genes=genes, values=matrix.values[is_kept], symbols=symbols)


def _as_text(values: np.ndarray) -> list[str]:
    return [f"{value:.15g}" for value in values]


def _with_genes_in_columns(
    path: Path, written: _Written, ignore: Collection[str], keep: Collection[str]
) -> Matrix:
    ignored_rows = dict.fromkeys(_positions(written.matrix.genes, ignore), _IGNORED)
    matrix = _drop_summary_rows(path, _drop_rows(written.matrix, ignored_rows), keep)
    names, items, samples = matrix.samples, matrix.items, set(matrix.genes)
    is_sample = [name in samples for name in written.matrix.genes]
    ignored, known = _positions(names, ignore), _positions(names, keep)
    trait_indices, ambiguous = trait_columns(names, matrix.values)
    others = (trait_indices - known) | ignored
    _refuse_ambiguous(
        path, "columns", [names[i] for i in sorted(ambiguous - others - known)], "gene"
    )
    traits = {name: list(compress(cells, is_sample)) for name, cells in written.text.items()}
    sample_names = matrix.genes
    if len(samples) < len(sample_names):  # several columns, such as subject and dose, name each
        joined = ["_".join(cells) for cells in zip(sample_names, *traits.values(), strict=True)]
        if len(set(joined)) == len(joined):
            traits, sample_names = {matrix.corner or "name": sample_names} | traits, joined
    traits |= {names[i]: _as_text(matrix.values[:, i]) for i in sorted(others)}
    items += [
        exclude_item(MATRIX_COLUMN, name, _IGNORED)
        if name in ignore
        else InputItem(MATRIX_COLUMN, name, TRAIT)
        for name in traits
    ]
    traits = {name: cells for name, cells in traits.items() if name not in ignore}
    genes, values = _without(replace(written, matrix=matrix), names, others)
    items.append(InputItem(MATRIX_COLUMN, f"the other {counted(len(genes), 'column')}", "genes"))
    values = np.ascontiguousarray(values.T)
    return Matrix(genes, sample_names, values, None, matrix.notes, "", traits, items)


def _positions(names: Sequence[str], wanted: Collection[str]) -> set[int]:
    return {i for i, name in enumerate(names) if name in wanted}


def _refuse_ambiguous(path: Path, axis: str, names: list[str], noun: str) -> None:
    if names:
        raise InputError(
            path,
            f"These {axis} are unlike the {noun}s: {listed(list(map(repr, names)), 20)}",
            f"List each in matrix.ignore to leave it out, or in matrix.keep if it is a {noun}, as "
            f"in {format_list_flag('matrix.ignore', names[:20])}.",
        )


def _without(written: _Written, names: list[str], others: set[int]) -> tuple[list[str], np.ndarray]:
    """The names and values of the remaining columns, which must hold only numbers."""
    for column, fault in written.faults.items():
        if column not in others:
            raise fault
    kept = [i for i in range(len(names)) if i not in others]
    values = written.matrix.values
    return [names[i] for i in kept], values.take(kept, axis=1) if others else values


def _checked(path: Path, matrix: Matrix) -> Matrix:
    """Without what is neither a gene nor a measurement, and with a distinct name for each gene."""
    unassigned = [index for index, gene in enumerate(matrix.genes) if _UNASSIGNED.fullmatch(gene)]
    matrix = _drop_rows(matrix, dict.fromkeys(unassigned, "reads that were assigned to no gene"))
    genes, samples, values, notes = matrix.genes, matrix.samples, matrix.values, matrix.notes
    traits = matrix.traits
    with np.errstate(all="ignore"):
        is_complete = np.isfinite(values.sum())
    if not (is_complete and values.size):
        if infinite := np.count_nonzero(np.isinf(values)):
            values[np.isinf(values)] = np.nan
            notes.append(f"{infinite:,} infinite values count as missing.")
        measured = ~np.isnan(values).all(axis=0)
        if not measured.any():
            raise InputError(path, "Every value is missing", "Check that it was saved whole.")
        if not measured.all():
            empty = compress(samples, ~measured)
            matrix.items.extend(exclude_item(SAMPLE, name, "no values") for name in empty)
            samples, values = list(compress(samples, measured)), values.compress(measured, axis=1)
            traits = {name: list(compress(cells, measured)) for name, cells in traits.items()}
        if missing := np.count_nonzero(np.isnan(values)):
            notes.append(f"{missing:,} of the matrix's {values.size:,} values are missing.")
    notes += mask_missing_value_codes(values)
    if repeated := [name for name, count in Counter(samples).items() if count > 1]:
        cause = f"Several samples have the same name: {_some(repeated)}"
        raise InputError(path, cause, "Give each its own name; a sheet's `group` marks replicates.")
    notes += date_notes(list(filter(is_date, genes)), "are kept as they are")
    genes = _distinct(genes, notes)
    return replace(matrix, genes=genes, samples=samples, values=values, traits=traits)


def _distinct(genes: list[str], notes: list[str]) -> list[str]:
    """Every row is kept: a repeated name gets a number."""
    taken, copies, names = set(genes), Counter[str](), []
    if len(taken) == len(genes):
        return genes
    for gene in genes:
        copies[gene] += 1
        while copies[gene] > 1 and f"{gene} ({copies[gene]})" in taken:
            copies[gene] += 1
        names.append(gene if copies[gene] == 1 else f"{gene} ({copies[gene]})")
    if repeated := [gene for gene, count in copies.items() if count > 1]:
        notes.append(f"Repeated gene names were numbered, and all rows kept: {_some(repeated)}.")
    return names


def _some(names: Iterable[str]) -> str:
    return listed(list(names), 5)
