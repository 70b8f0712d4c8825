"""Chooses, and carries out, what a matrix's values need before they are correlated."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress
from math import ceil

import numpy as np

from celweave.errors import InputError
from celweave.expression.matrix import counts, distributions, scale
from celweave.formats.headers import are_probes
from celweave.formats.wording import listed
from celweave.numerics.percentiles import PERCENTILES, column_percentiles
from celweave.parallel import spans
from celweave.settings.matrix import MatrixSettings
from celweave.store.expression import Expression
from celweave.store.preparation import Preparation

EXPRESSED_SHARE = 0.25  # of the samples
LEAST_TPM = 1


@dataclass(frozen=True)
class Prepared:
    expression: Expression  # log2
    kept: np.ndarray  # which of the genes that were given it has
    record: Preparation
    measures: dict[str, list[float]]  # of each sample before normalization, for quality control


def prepare_values(
    given: Expression, settings: MatrixSettings, subject: object, threads: int = 1
) -> Prepared:
    """The values are overwritten. `subject` is the matrix's name in messages."""
    kind: str = settings.scale
    if kind == "auto":
        kind = scale.recognize(given.values, are_probes(given.genes))
        if kind != "counts":
            _refuse_two_scales(given, subject)
    if kind in ("counts", "tpm"):
        prepared = _from_reads(given, kind, settings, subject, threads)
    else:
        background = scale.background(given.values) if kind == "linear" else None
        formula = scale.take_logs(given.values) if kind == "linear" else ""
        record = Preparation(
            kind, len(given.genes), len(given.genes), formula=formula, background=background
        )
        kept = np.ones(len(given.genes), bool)
        prepared = Prepared(
            given, kept, record, _percentiles(distributions.judged_genes(given.values))
        )

    logs, record = prepared.expression.values, prepared.record
    differ = 0 if record.size_factors else distributions.disagreement(logs)
    quantiles = settings.normalization == "quantile" or (
        settings.normalization == "auto" and differ > 0
    )
    if quantiles:
        distributions.normalize_quantiles(logs)
    return replace(prepared, record=replace(record, quantiles=quantiles, disagreement=differ))


def _from_reads(
    given: Expression, kind: str, settings: MatrixSettings, subject: object, threads: int
) -> Prepared:
    values = given.values
    if np.fmin.reduce(values, axis=None) < 0:
        remedy = "Set matrix.scale to linear or log."
        raise InputError(subject, f"It has negative values, so they are not {kind}", remedy)
    totals, detected = counts.library_sizes(values, threads)
    if not totals.all():
        cause = f"These samples have no reads: {_some(given.samples, totals == 0)}"
        raise InputError(subject, cause, "Exclude them in the sample sheet, or remove them.")
    least = settings.min_count if kind == "counts" else LEAST_TPM
    in_samples = ceil(EXPRESSED_SHARE * len(totals))
    # The limit is that of a sample of median depth. With none, a gene still needs some reads.
    limits = np.maximum(least * totals / np.median(totals), np.finfo(float).tiny)
    kept = counts.expressed(values, limits, in_samples)
    if not kept.any():
        cause = f"No gene reaches {least:g} in {in_samples} samples, taking the values for {kind}"
        raise InputError(subject, cause, "Lower matrix.min_count, or set matrix.scale.")

    factors, basis = np.ones(len(totals)), ""
    if settings.normalization != "none":
        factors, has_zeros = counts.size_factors(values, kept, threads)
        basis = "all" if has_zeros else "without zeros"
    values = _keep_rows(values, kept)
    measures = _percentiles(np.log2(distributions.judged_genes(values) + 1))
    measures |= {"library_size": totals.tolist()} if kind == "counts" else {}
    measures |= {"size_factor": factors.tolist(), "detected_genes": detected.tolist()}
    if kind == "counts":
        formula = counts.stabilize(values, factors, counts.fit_trend(values, factors).bend, threads)
    else:
        np.log2(np.add(np.divide(values, factors, out=values), 1, out=values), out=values)
        formula = "log2(x + 1)"
    record = Preparation(kind, len(kept), len(values), least, in_samples, basis, formula)
    genes = list(compress(given.genes, kept))
    return Prepared(Expression(genes, given.samples, values), kept, record, measures)


def _keep_rows(values: np.ndarray, kept: np.ndarray) -> np.ndarray:
    """Move the kept rows to the top, since a copy would double the memory."""
    rows = np.flatnonzero(kept)
    for some in spans(len(rows), 256):
        values[some] = values[rows[some]]
    return values[: len(rows)]


def _percentiles(logs: np.ndarray) -> dict[str, list[float]]:
    found = column_percentiles(logs).T
    return {f"given_p{p}": row.tolist() for p, row in zip(PERCENTILES, found, strict=True)}


def _refuse_two_scales(given: Expression, subject: object) -> None:
    if found := scale.on_two_scales(given.values):
        logs, linear = (_some(given.samples, chosen) for chosen in found)
        raise InputError(
            subject,
            f"Some samples look like logs ({logs}) and others do not ({linear})",
            "Put all on one scale, or set matrix.scale to log or linear.",
        )


def _some(samples: Sequence[str], chosen: np.ndarray) -> str:
    return listed(list(compress(samples, chosen)), 5)
