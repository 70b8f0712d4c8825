"""Matrices with several columns, or fields, for each sample, such as `s1_FPKM` and `s1_conf_lo`.

`wildtype_1` and `knockout_1` have the same form, so only the values can show that two fields
describe one sample.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path

import numpy as np

from celweave.errors import InputError
from celweave.formats import headers
from celweave.formats.column_evidence import MIN_ROW_COUNT, compare_columns, select_varying_rows

_BARE = "the bare name"
_SEPARATOR = re.compile(r"[\W_]+")
_MAX_COMPARED_SAMPLE_COUNT = 50
# Correlations of two fields' logs, without the effects of gene and sample. Paired samples of one
# subject can reach the first, so it counts only if one field also bounds the other.
_MIN_BOUND_CORRELATION, _MIN_RESCALED_CORRELATION = 0.5, 0.9

type Field = dict[str, int]  # the index of each sample's column


class _Relation(Enum):
    SAME_SAMPLES = auto()
    OTHER_SAMPLES = auto()
    AMBIGUOUS = auto()


@dataclass(frozen=True)
class FieldChoice:
    name: str
    columns: Field
    other_columns: set[int]


def select_expression_field(
    path: Path, names: Sequence[str], values: np.ndarray, known_samples: Collection[int]
) -> FieldChoice | None:
    """The field that holds expression, or None if the columns are separate samples."""
    for fields in _find_field_grids(names):
        known = [name for name in fields if any(i in known_samples for i in fields[name].values())]
        if len(known) > 1 or (known_samples and not known):
            continue
        ranks = {name: rank for name in fields if (rank := headers.rank_measure(name)) is not None}
        primary = [*known, *sorted(ranks, key=ranks.__getitem__), *fields][0]
        others = [name for name in fields if name != primary]
        relations = _relate_fields(values, fields, primary, others)
        is_decided = known or list(ranks.values()).count(ranks.get(primary, -1)) == 1
        if is_decided and set(relations) == {_Relation.SAME_SAMPLES}:
            other_columns = {index for name in others for index in fields[name].values()}
            return FieldChoice(primary, fields[primary], other_columns)
        has_measures = sum(map(headers.names_measure, fields)) > 1
        if not known and (has_measures or set(relations) != {_Relation.OTHER_SAMPLES}):
            cause = f"Each sample seems to have several columns: {', '.join(fields)}"
            remedy = "Name the columns of expression in a sample sheet, or in matrix.keep."
            raise InputError(path, cause, remedy)
    return None


def _find_field_grids(names: Sequence[str]) -> list[dict[str, Field]]:
    """Sets of suffixes, or of prefixes, that recur with the same samples; the likeliest first."""
    affixes: dict[tuple[bool, str], Field] = defaultdict(dict)
    for index, name in enumerate(names):
        for separator in list(_SEPARATOR.finditer(name))[-6:]:
            before, after = name[: separator.start()], name[separator.end() :]
            affixes[True, after][before] = affixes[False, before][after] = index
    indices = {name: index for index, name in enumerate(names)}
    by_samples: dict[tuple[bool, frozenset[str]], dict[str, Field]] = defaultdict(dict)
    for (is_suffix, affix), columns in affixes.items():
        if len(columns) > 1 and re.search(r"[^\W\d]", affix):
            fields = by_samples[is_suffix, frozenset(columns)]
            fields[affix] = columns
            if all(sample in indices for sample in columns):  # `s1` beside `s1_TPM`
                fields[_BARE] = {sample: indices[sample] for sample in columns}
    grids = [
        (len(samples) * len(fields), len(samples), fields)
        for (_, samples), fields in by_samples.items()
        if len(fields) > 1 and 2 * len(samples) * len(fields) > len(names)
    ]
    # A grid can be read both ways, and the samples are usually its longer side.
    return [fields for *_, fields in sorted(grids, key=lambda grid: grid[:2], reverse=True)[:2]]


def _relate_fields(
    values: np.ndarray, fields: dict[str, Field], primary: str, others: list[str]
) -> list[_Relation]:
    """Whether each of `others` describes the samples of `primary`, or has samples of its own.

    Only an exact transform proves the first. Paired tissues can mimic any other evidence, which
    therefore counts only if the field is also named as a quantity.
    """
    samples = list(fields[primary])[:_MAX_COMPARED_SAMPLE_COUNT]
    reference = [fields[primary][sample] for sample in samples]
    rows = select_varying_rows(values, reference)
    evidence = compare_columns(rows, reference)
    is_other_type = evidence.is_out_of_range | evidence.rounding_differs
    is_foreign = is_other_type & evidence.distribution_differs & ~evidence.matches_profile
    is_length = evidence.contradicts_profile & evidence.lacks_zeros  # lengths among counts
    relations = []
    for name in others:
        columns = [fields[name][sample] for sample in samples]
        is_complete = np.isfinite(rows[:, reference] + rows[:, columns]).all(axis=1)
        first, second = (rows[is_complete][:, indices] for indices in (reference, columns))
        is_comparable = len(first) >= MIN_ROW_COUNT and not np.array_equal(first, second)
        is_bounded = is_comparable and ((first <= second).all() or (first >= second).all())
        correlation, is_rescaled = _compare_logs(first, second)
        is_unlike = is_foreign[columns].mean() > 0.5
        if (is_comparable and _is_monotone(first, second)) or (
            headers.mentions_quantity(name)
            and (is_unlike or is_bounded or is_rescaled or is_length[columns].all())
        ):
            relation = _Relation.SAME_SAMPLES
        elif (is_bounded and correlation > _MIN_BOUND_CORRELATION) or is_unlike:
            relation = _Relation.AMBIGUOUS
        else:
            relation = _Relation.OTHER_SAMPLES
        relations.append(relation)
    return relations


def _is_monotone(first: np.ndarray, second: np.ndarray) -> bool:
    """Whether each column of `second` puts the genes in the order of that of `first`."""
    in_order = np.take_along_axis(first, np.lexsort([first, second], axis=0), axis=0)
    return bool((np.diff(in_order, axis=0) >= 0).all())


def _compare_logs(first: np.ndarray, second: np.ndarray) -> tuple[float, bool]:
    """The correlation of the logs' residuals, and whether a factor per gene relates the two."""
    is_positive = (first > 0).all(axis=1) & (second > 0).all(axis=1)
    if is_positive.sum() < MIN_ROW_COUNT:
        return 0, False
    logs = np.log([first[is_positive], second[is_positive]])
    logs -= logs.mean(axis=1, keepdims=True)
    gene_effects = logs.mean(axis=2, keepdims=True)
    residuals = (logs - gene_effects).reshape(2, -1)
    correlation = residuals[0] @ residuals[1] / max(np.linalg.norm(residuals, axis=1).prod(), 1e-12)
    # Replicates differ by noise alone, but TPM and counts by a factor for each gene: its length.
    gene_factor, noise = (np.median(abs(a - b)) for a, b in (gene_effects, residuals))
    return correlation, bool(gene_factor > 3 * noise and correlation > _MIN_RESCALED_CORRELATION)
