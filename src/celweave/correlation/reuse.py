"""A changed symbol or sample name outdates the matrix's file, but none of its correlations."""

import hashlib
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np

from celweave.code_digest import code_digest
from celweave.correlation.tables import CorrelationTables, Measure
from celweave.files import digest
from celweave.store.expression import Expression


def fingerprint(expression: Expression, measure: Measure, device: str) -> str:
    """A digest of all that the matrix's file depends on."""
    values = hashlib.sha256(np.ascontiguousarray(expression.values).data).hexdigest()
    code = code_digest("celweave.correlation.steps.correlate")
    return digest([values, expression.genes, asdict(measure), device, code])


def find_earlier(folders: Sequence[Path], wanted: str) -> Path | None:
    """Among the folders of outdated results, one whose matrix has that fingerprint."""
    for folder in folders:
        tables = CorrelationTables(folder)
        if tables.has("stored") and tables.has("origin") and tables.origin.fingerprint == wanted:
            return folder
    return None
