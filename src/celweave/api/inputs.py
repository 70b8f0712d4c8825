"""Python's objects and keywords, brought into the forms that a run checks."""

from collections.abc import Mapping, Sequence
from dataclasses import fields
from functools import partial
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_any_real_numeric_dtype

from celweave.design.accounting import assign_roles
from celweave.design.roles import StudyDesign
from celweave.errors import InputError, InputErrors
from celweave.files import with_home
from celweave.formats.cells import clean, plain
from celweave.formats.input_record import (
    MATRIX_COLUMN,
    InputItem,
    format_exclusions,
    tabulate_items,
)
from celweave.formats.matrix import Matrix
from celweave.formats.symbols import SYMBOL_HEADERS, tidy_symbols
from celweave.formats.wording import listed
from celweave.parallel import available_cores
from celweave.records import to_builtins
from celweave.settings.resolve import check, every_setting, resolve_references
from celweave.settings.run import Settings
from celweave.study.locate import StudyFiles, existing
from celweave.workflow.prepare_matrix import MatrixStudy, read_study

# The sections whose keys may be given bare, and the other settings that an analysis in memory has.
_SECTIONS = ("network", "matrix", "combine", "design")
_OTHERS = ("seed", "annotation", "subset", "gene_sets", "organism", "chip", "downloads")


def with_sections(given: Mapping[str, Any]) -> dict[str, Any]:
    """Keywords as settings. A bare key, such as `fdr`, is looked for in `_SECTIONS`."""
    top_level = {field.name for field in fields(Settings)}
    known = dict(every_setting())
    spelt_out = {}
    for key, value in given.items():
        if key.partition(".")[0] not in top_level:
            dotted = [f"{section}.{key}" for section in _SECTIONS]
            key = next((name for name in dotted if name in known), dotted[0])
        spelt_out[key] = to_builtins(value)
    return spelt_out


def analysis_settings(given: Mapping[str, Any]) -> Settings:
    """Checked settings for an analysis in memory."""
    spelt_out = with_sections(given)
    for key in spelt_out:
        if key.partition(".")[0] not in (*_SECTIONS, *_OTHERS):
            raise InputError(key, "is a setting of whole runs only", "Use celweave.run.")
    return resolve_references(check(spelt_out))


def thread_count(threads: int | None) -> int:
    if threads is None:
        return available_cores()
    if not isinstance(threads, int | np.integer) or threads < 1:
        raise InputError("threads", f"is {threads!r}", "Give a whole number, at least 1.")
    return threads


def study_in_memory(expression: Any, samples: Any, symbols: Any, config: Settings) -> MatrixStudy:
    files = StudyFiles(annotation=_path(config.annotation) if config.annotation else None)
    if symbols is not None and config.annotation:
        raise InputError("symbols", "and `annotation` are both given", "Leave one of them out.")
    name_genes = None if symbols is None else partial(_symbols, symbols, notes=files.notes)
    source = _path(expression) if isinstance(expression, str | PathLike) else _matrix(expression)
    if samples is None or isinstance(samples, str | PathLike):
        files.sheet = None if samples is None else _path(samples)
        return read_study(files, source, config, name_genes)
    if not isinstance(samples, pd.DataFrame | pd.Series):
        remedy = "Give a DataFrame with a row for each sample, or the path of a sample sheet."
        raise InputError("samples", f"is a {type(samples).__name__}", remedy)

    # A sheet is read as text, so only as a file does it meet exactly the same rules.
    with TemporaryDirectory() as folder:
        files.sheet = Path(folder, "samples.tsv")
        samples.to_csv(files.sheet, sep="\t")
        try:
            return read_study(files, source, config, name_genes)
        except InputError as error:
            raise _renamed(error, str(files.sheet), "samples") from None


def describe_input(
    study: MatrixStudy, design: StudyDesign, config: Settings
) -> tuple[pd.DataFrame, list[str]]:
    """The input record, and the notes with its exclusions first."""
    items = assign_roles(study.items, design, config)
    return pd.DataFrame(tabulate_items(items)), [*format_exclusions(items), *study.notes]


def _symbols(symbols: Any, genes: Sequence[str], notes: list[str]) -> list[str]:
    """A symbol for each gene, from a mapping or from a sequence in the genes' order."""
    if isinstance(symbols, Mapping | pd.Series):
        by_gene = {str(gene): symbol for gene, symbol in symbols.items()}
        if by_gene.keys().isdisjoint(genes):
            cause = f"names none of the genes, such as {genes[0]!r}"
            raise InputError("symbols", cause, "Use the genes' names as its keys, or give a list.")
        symbols = [by_gene.get(gene) for gene in genes]
    elif np.shape(symbols) != (len(genes),):
        remedy = "Give one for each gene, a dict from gene to symbol, or a file as `annotation`."
        raise InputError("symbols", f"is not a list of {len(genes):,} symbols", remedy)
    tidy, dates = tidy_symbols("symbol", _texts(symbols))
    notes += dates
    return tidy


def _matrix(expression: Any) -> Matrix:
    if isinstance(expression, np.ndarray) and expression.ndim == 2:
        expression = pd.DataFrame(expression)
    if not isinstance(expression, pd.DataFrame) or expression.empty:
        remedy = "Give a DataFrame with a row for each gene and a column for each sample."
        raise InputError("expression", "is not a table of values", remedy)
    if expression.index.nlevels > 1 or expression.columns.nlevels > 1:
        remedy = "Keep one level of names for the genes, and one for the samples."
        raise InputError("expression", "has a MultiIndex", remedy)

    frame = expression.infer_objects()
    columns, names, corner = _texts(frame.columns), frame.index, frame.index.name or ""
    text = [i for i, kind in enumerate(frame.dtypes) if not is_any_real_numeric_dtype(kind)]
    numbers = sorted(set(range(len(columns))) - set(text))
    if 0 in text and not corner and is_any_real_numeric_dtype(names):  # read without index_col
        names, corner, text = frame.iloc[:, 0], columns[0], text[1:]
    symbols, notes, items = None, list[str](), []
    if text and plain(columns[text[0]]) in map(plain, SYMBOL_HEADERS):
        items.append(InputItem(MATRIX_COLUMN, columns[text[0]], "symbols"))
        symbols, notes = tidy_symbols(columns[text[0]], _texts(frame.iloc[:, text.pop(0)]))
    if text or not numbers:
        cause = f"has columns that are not numbers: {listed([columns[i] for i in text or [0]], 5)}"
        raise InputError("expression", cause, "Drop or convert them. Names belong in the index.")
    values = np.array(frame.iloc[:, numbers].to_numpy(float, na_value=np.nan), order="C")
    genes = [name or f"row {row}" for row, name in enumerate(_texts(names), 1)]
    return Matrix(
        genes, [columns[i] for i in numbers], values, symbols, notes, str(corner), items=items
    )


def _renamed(error: InputError, old: str, new: str) -> InputError:
    if isinstance(error, InputErrors):
        return InputErrors([_renamed(part, old, new) for part in error.errors])
    return InputError(error.subject.replace(old, new), error.cause, error.remedy)


def _texts(values: Any) -> list[str]:
    return ["" if pd.isna(value) else clean(str(value)) for value in values]


def _path(name: str | PathLike[str]) -> Path:
    return existing(with_home(name))
