"""Refuses a matrix that is not bulk gene expression."""

import re
from collections.abc import Sequence
from typing import NoReturn

import numpy as np

from celweave.errors import InputError
from celweave.formats.cells import plain

_TAKES = (
    "celweave takes bulk gene expression: CEL files, or a matrix of array values, RNA-seq counts "
    "or TPM."
)
_OVERRIDE = "If this is bulk gene expression, set matrix.assay to bulk."
_UNIPROT_ACCESSION = re.compile(
    r"(sp\||tr\||CON__|REV__)?([OPQ]\d[A-Z\d]{3}\d|[A-NR-Z]\d([A-Z][A-Z\d]{2}\d){1,2})([-;|,_].*)?"
)
_PROTEIN_ID_HEADER = re.compile(r"(pg|majority)?protein(ids?|groups?|accessions?)?|uniprot(id)?")
# The quantities of MaxQuant, FragPipe, Spectronaut and Proteome Discoverer.
_PROTEIN_QUANTITY = re.compile(
    r"(?i:LFQ.?intensity|Reporter.intensity)|\biBAQ|PG\.Quantity|Abundances?.*: F\d+"
)
_CELL_BARCODE = re.compile(r"(?<![A-Z])[ACGT]{12,}")
# Reads come one at a time, so zeros occur beside small counts. A mass spectrometer's smallest
# intensities are far above this, and no scanner or sequencer gives most genes the second value.
_MAX_SMALL_COUNT, _MAX_MEDIAN_VALUE = 1000, 1e6
# Among genes that are detected at all, bulk samples lack up to about half, and cells most.
_MAX_ZERO_FRACTION = 0.65
_MAX_DROPOUT_FRACTION = 0.2  # zeros in the most abundant tenth of the genes
_MIN_CELL_COUNT = 20
# A cell holds too few molecules for more; a bulk library has at least several times as many reads.
_MAX_CELL_READ_COUNT, _MIN_TRANSCRIPTOME_GENE_COUNT = 100_000, 5000
_SAMPLED_VALUE_COUNT = 500_000


def check_names(path: object, row_names: Sequence[str], column_names: Sequence[str]) -> None:
    """Refuse the tables of proteomics programs, before their columns are classified."""
    if len(quantities := list(filter(_PROTEIN_QUANTITY.search, column_names))) > 1:
        _refuse_proteins(path, f"it has columns such as {quantities[-1]!r}")
    for names in (row_names, column_names):
        subset = names[:: 1 + len(names) // 200]
        accessions = list(filter(_UNIPROT_ACCESSION.fullmatch, subset))
        is_numbering = len({name[:2] for name in accessions}) == 1 and accessions[0][1].isdigit()
        if 2 * len(accessions) > max(len(subset), 100) and not is_numbering:
            _refuse_proteins(path, "its names are UniProt accessions")


def check_values(path: object, values: np.ndarray, samples: Sequence[str], id_header: str) -> None:
    """`values` is genes x samples, and `id_header` heads the column of the genes' names."""
    step = 1 + min(values.size // _SAMPLED_VALUE_COUNT, len(values) // 500)
    rows = values[::step]
    positive, has_zeros = rows[rows > 0], np.mean(rows == 0) > 0.01
    if positive.size < 100:
        return
    smallest, median = np.quantile(positive[:: 1 + positive.size // 50_000], [0.01, 0.5])
    if median > _MAX_MEDIAN_VALUE or (smallest > _MAX_SMALL_COUNT and has_zeros):
        _refuse_proteins(path, f"99% of its positive values exceed {smallest:,.0f}")
    # Some genome databases, such as JGI's, identify the genes of RNA-seq tables by protein ID.
    if _PROTEIN_ID_HEADER.fullmatch(plain(id_header)) and not (has_zeros and smallest <= 1):
        _refuse_proteins(path, f"its rows are headed {id_header!r}")
    if has_zeros and len(samples) >= _MIN_CELL_COUNT:
        detected = np.nan_to_num(rows[(rows > 0).any(axis=1)])
        if evidence := _find_single_cell_evidence(detected, step, samples):
            remedy = f"{_TAKES} Sum the counts of each sample's cells, and give that matrix."
            raise InputError(
                path, f"It seems to hold single cells: {evidence}", f"{remedy} {_OVERRIDE}"
            )


def _refuse_proteins(path: object, evidence: str) -> NoReturn:
    raise InputError(path, f"It seems to hold proteins: {evidence}", f"{_TAKES} {_OVERRIDE}")


def _find_single_cell_evidence(detected: np.ndarray, step: int, samples: Sequence[str]) -> str:
    """`detected` holds every `step`th row, without the genes that are always zero."""
    zero_fraction = np.mean(detected == 0)
    if zero_fraction > _MAX_ZERO_FRACTION:
        abundant = detected[np.argsort(-detected.sum(axis=1))[: 1 + len(detected) // 10]]
        has_barcodes = all(map(_CELL_BARCODE.search, samples))
        one_read = detected.min(axis=0, where=detected > 0, initial=np.inf)  # on any scale
        is_shallow = 2 * np.sum(detected == one_read) > np.count_nonzero(detected)
        if has_barcodes or is_shallow or np.mean(abundant == 0) > _MAX_DROPOUT_FRACTION:
            return f"{zero_fraction:.0%} of the values of its detected genes are zero"
    read_count = step * np.median(detected.sum(axis=0))
    is_transcriptome = step * len(detected) >= _MIN_TRANSCRIPTOME_GENE_COUNT
    if is_transcriptome and read_count < _MAX_CELL_READ_COUNT and not (detected % 1).any():
        return f"its median column has about {read_count:,.0f} reads"
    return ""
