"""The files and records that checking the inputs leaves for the jobs."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from celweave.errors import Problems
from celweave.files import atomic, digest
from celweave.formats.control_names import is_affx
from celweave.formats.results import write_text
from celweave.settings.run import Settings
from celweave.store.gene_sets import write_gene_sets
from celweave.study.genes.annotate import Annotated, annotate
from celweave.study.locate import StudyFiles
from celweave.study.plan import Plan


def read_genes(
    study: StudyFiles,
    genes: list[str],
    config: Settings,
    problems: Problems,
    own_symbols: list[str] | None = None,
) -> Annotated:
    with problems.collect():
        annotated = annotate(genes, study, config, own_symbols)
        study.notes.extend(annotated.notes)
        return annotated
    return Annotated([])


def with_genes(
    plan: Plan, folder: Path, genes: list[str], annotated: Annotated, controls: Sequence[bool]
) -> Plan:
    """The plan with its genes' symbols and sets, whose files this writes."""
    flags = [str(flag or is_affx(gene)) for gene, flag in zip(genes, controls, strict=True)]
    columns = {"gene": genes, "symbol": annotated.symbols, "control": flags}
    files = {"genes": keep(folder, "genes.tsv", columns, lambda path: write_text(path, columns))}
    if sets := annotated.gene_sets:
        files["gene_sets"] = keep(
            folder, "gene_sets.h5", vars(sets), lambda path: write_gene_sets(path, sets)
        )
    return replace(
        plan,
        inputs=[*plan.inputs, *annotated.inputs],
        prepared=plan.prepared | files,
        has_symbols=any(annotated.symbols),
        symbol_sources=annotated.sources,
        failed_download=annotated.failure,
    )


def keep(folder: Path, name: str, content: dict[str, Any], write: Callable[[Path], None]) -> str:
    """Name the file after its content: then new content re-runs its readers, and old does not."""
    parts = {
        key: hashlib.sha256(np.ascontiguousarray(part).data).hexdigest()
        if isinstance(part, np.ndarray)
        else part
        for key, part in content.items()
    }
    path = folder / f"{digest(parts)}-{name}"
    if not path.exists():
        with atomic(path) as partial:
            write(partial)
    return path.name


def other_inputs(study: StudyFiles) -> list[dict[str, str]]:
    files = {"archive": study.archive, "samples": study.sheet}
    return [study.describe(role, path) for role, path in files.items() if path]
