"""Which way a matrix lies, whether it is a matrix at all, and which of its columns are traits."""

import re
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path

import numpy as np

from celweave.errors import InputError
from celweave.formats import headers
from celweave.formats.cells import plain

_SURELY_GENES = 1000
_SYMBOL = re.compile(r"[A-Z][A-Za-z0-9.-]{1,14}|.*\d.*")  # or a name with a number in it
_ANY_WORD = re.compile(r"\D*[a-z ]\D*")
_LOWER_CASE_WORDS = re.compile(r"[a-z][^\d-]+|[^\d]* [^\d]*")


def refuse_sample_sheet(
    path: Path, corner: str, rows: Sequence[str], numeric: Sequence[str], text: Sequence[str]
) -> None:
    """A sheet has samples in its rows, and few columns that are named as genes would be."""
    genes = sum(bool(_SYMBOL.fullmatch(n)) and not headers.mentions_trait(n) for n in numeric)
    few_genes = 2 * genes <= len(numeric) or len(numeric) <= min(len(text), 4)
    hinted = headers.names_samples(corner) or any(map(headers.mentions_trait, [*numeric, *text]))
    likeness = headers.sample_likeness(rows)
    has_samples = likeness > 0.5 or (hinted and likeness > -0.5 and len(rows) < _SURELY_GENES)
    if numeric and not (has_samples and few_genes):
        return
    cause = "It has a row for each sample" if numeric else "No column holds numbers"
    remedy = "Give it as --samples, and CEL files or an expression matrix as the source."
    raise InputError(
        path,
        f"{cause}, so it looks like a sample sheet; the columns are {[*text, *numeric][:8]}",
        f"{remedy} If it is a matrix, set matrix.genes_in." if numeric else remedy,
    )


def genes_are_columns(
    path: Path, corner: str, rows: Sequence[str], columns: Sequence[str], in_sheet: Sequence[bool]
) -> bool:
    """Judged by the sample sheet, then by the look of the names, then by shape and corner.

    `in_sheet` says whether the sheet describes most of the rows, and most of the columns.
    """
    in_rows, in_columns = in_sheet
    if in_rows != in_columns:
        return in_rows
    if abs(lead := headers.sample_likeness(rows) - headers.sample_likeness(columns)) > 0.5:
        return lead > 0
    fewer, more = sorted((len(rows), len(columns)))
    wide = len(columns) > len(rows)
    if more >= max(_SURELY_GENES, 3 * fewer):
        return wide
    # The corner is weak evidence: it may label the header row, and Transpose leaves it as it was.
    cause = f"It has {len(rows)} rows and {len(columns)} columns, and either could be the genes"
    if headers.names_samples(corner):
        if wide:
            return True
        cause += f": {corner!r} in its corner may label the first column, or the header"
    elif not wide or plain(corner).startswith(("gene", "probe", "symbol", "idref")):
        return False
    raise InputError(path, cause, "Set matrix.genes_in to rows or columns, or give a sample sheet.")


def trait_columns(names: Sequence[str], values: np.ndarray) -> tuple[set[int], set[int]]:
    """With genes in columns: the indices of the traits, and of the ambiguous columns.

    A trait needs two kinds of evidence. Unless its values are one of them, it must also lie before
    the first gene or after the last.
    """
    named = np.array([headers.mentions_trait(name) for name in names])
    labelled = named | [headers.names_annotation(name) for name in names]  # MAX is a gene too
    odd_name, odd_values = _named_unlike_genes(names), _valued_unlike_genes(values)
    suspect = labelled | odd_name | odd_values
    every = range(len(names))
    ends = {*takewhile(suspect.item, every), *takewhile(suspect.item, reversed(every))}
    evidence_counts = np.sum([labelled, odd_name, odd_values], axis=0)
    traits = {i for i in ends if evidence_counts[i] > 1}
    traits.update(np.flatnonzero(named & odd_values).tolist())
    ambiguous = {i for i in ends if named[i] or odd_name[i] or odd_values[i]}
    ambiguous.update(np.flatnonzero(named & odd_name).tolist())
    numbered = headers.in_series(names)
    return traits, {i for i in ambiguous - traits if not numbered[i]}


def _named_unlike_genes(names: Sequence[str]) -> np.ndarray:
    numbered = np.array(headers.in_series(names))
    if numbered.mean() >= 0.8:
        return ~numbered & [not re.search(r"\d\d", name) for name in names]
    in_capitals = sum(map(str.isupper, names)) >= 0.8 * len(names)
    pattern = _ANY_WORD if in_capitals else _LOWER_CASE_WORDS
    wordy = np.array([bool(pattern.fullmatch(name)) for name in names])
    return wordy & (wordy.mean() < 0.2)


def _valued_unlike_genes(values: np.ndarray) -> np.ndarray:
    """Whole numbers among decimals, or numbers far outside a range that is narrow, as of logs."""
    values = values[:: 1 + len(values) // 50]
    highest, lowest = np.fmax.reduce(values), np.fmin.reduce(values)
    whole = ~(abs(values - values.round()) > 0).any(axis=0) & (highest > lowest)
    usual = np.sort(highest[np.isfinite(highest)])
    if len(values) < 8 or len(usual) < 10:
        return np.zeros(values.shape[1], bool)
    top = usual[int(0.9 * len(usual)) - 1]
    return (whole & (whole.mean() < 0.2)) | ((0 < top < 20) & (highest > max(25, 2 * top)))
