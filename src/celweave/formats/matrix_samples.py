"""Decides which numeric columns of a matrix are samples, and not annotation or statistics.

An exclusion needs evidence from the values, or from a recognized export format. A header can only
corroborate such evidence, protect a column, or make it ambiguous.
"""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from celweave.formats import headers
from celweave.formats.column_evidence import (
    MIN_ROW_COUNT,
    ColumnEvidence,
    compare_columns,
    find_derived_columns,
    is_row_statistic,
)

_MIN_COLUMN_COUNT = 4  # with fewer, there is no majority to compare a column with
_MAX_STATISTIC_COUNT = 3
_MAX_COHERENT_DISTANCE = 0.15
_UNLIKE = "the values are unlike the samples'"
_DERIVED = "a mean or other statistic of the samples"

# The headers that each program writes beside the samples. Three of them, other than single
# letters, identify the format. With several contrasts, each header carries the contrast's name.
_WITH_CONTRAST = "(?:.+[._ ])?(?:{})(?:[._ ].+)?".format
_EXPORT_FORMATS = {
    "limma": [
        *map(_WITH_CONTRAST, [r"adj\.P\.Val", r"[Pp]\.[Vv]alue", "logFC", "Coef", "AveExpr"]),
        *(r"t(\..+)?", "F", r"B(\..+)?", r"CI\.[LR]"),
    ],
    "DESeq2": [
        *map(_WITH_CONTRAST, ["baseMean.?", "log2FoldChange", "lfcSE", "stat", "[ps]value", "padj"])
    ],
    "edgeR": [*map(_WITH_CONTRAST, ["logFC", "logCPM", "LR", "PValue", "FDR"]), "F"],
    "TAC": [
        r".+ Avg( Signal)? \(log2\)",
        ".+ Standard Deviation",
        "Fold Change.*",
        "(ANOVA )?[Pp]-val.*",
        "FDR [Pp]-val.*",
        ".*F-Test",
    ],
    "featureCounts": ["Geneid", "Chr", "Start", "End", "Strand", "Length"],
    "BED": ["#?chr(om)?", "(chromS|s)tart", "(chromE|e)nd", "strand", "score"],
}
_MIN_FORMAT_HEADER_COUNT = 3


@dataclass
class ColumnDecision:
    """Columns by index. Those in neither field are samples."""

    exclusion_reasons: dict[int, str] = field(default_factory=dict)
    ambiguous: set[int] = field(default_factory=set)


def classify_columns(
    names: Sequence[str],
    values: np.ndarray,
    candidates: list[int],
    known_samples: Collection[int],
    with_words: Collection[int],
    formats: Mapping[int, str],
) -> ColumnDecision:
    """Classify the `candidates`, of which those in `with_words` have cells that are not numbers."""
    decision = ColumnDecision()
    undecided = [index for index in candidates if index not in known_samples]
    if not undecided:
        return decision
    hinted = {
        index
        for index in undecided
        if index in formats
        or headers.names_annotation(names[index])
        or headers.mentions_statistic(names[index])
    }
    reference, evidence = _select_reference(names, values, candidates, known_samples, hinted)
    # A word that most samples carry, as in `s1 Avg Signal`, says nothing about one column.
    hinted -= set(reference)
    can_compare = len(evidence.rows) >= MIN_ROW_COUNT and len(candidates) >= _MIN_COLUMN_COUNT
    stems = {index: _get_stem(names[index]) for index in candidates}
    stem_counts = Counter(stems.values())
    differs = evidence.distribution_differs | evidence.rounding_differs
    sample_stems = {stems[i] for i in reference if not differs[i] | evidence.contradicts_profile[i]}
    suspects, is_empty = set(), np.isnan(evidence.rows).all(axis=0)
    for index in undecided:
        name = names[index]
        is_numbered = stem_counts[stems[index]] > 1
        is_foreign = _is_foreign(evidence, index, index in with_words, is_numbered)
        if is_empty[index] and np.isnan(values[:, index]).all():
            decision.exclusion_reasons[index] = "no numbers"
        elif index in formats and _fits_format(evidence, index, name):
            decision.exclusion_reasons[index] = f"part of the {formats[index]} format"
        elif stems[index] in sample_stems and is_numbered:
            continue  # a failed sample is named like the others, and quality control shows it
        elif index in hinted:
            if is_foreign or _confirms_hint(evidence, index, name):
                decision.exclusion_reasons[index] = _UNLIKE
            elif _is_hint_plausible(evidence, index, name, is_numbered):
                decision.ambiguous.add(index)
        elif can_compare and is_foreign:
            decision.exclusion_reasons[index] = _UNLIKE
        elif can_compare and _is_suspect(evidence, index):
            suspects.add(index)

    remaining = [index for index in candidates if index not in decision.exclusion_reasons]
    unnumbered = {i for i in undecided if i in hinted or stem_counts[stems[i]] < 3}
    is_candidate = np.array([index in unnumbered for index in remaining], bool)
    for position in find_derived_columns(evidence.rows[:, remaining], is_candidate):
        decision.exclusion_reasons[remaining[position]] = _DERIVED
    # Statistics stand before or after the samples, unless a header suggests one.
    ends = {*remaining[:_MAX_STATISTIC_COUNT], *remaining[-_MAX_STATISTIC_COUNT:]}
    for index in unnumbered & (ends | hinted) - decision.exclusion_reasons.keys():
        others = [i for i in reference if i != index and i not in decision.exclusion_reasons]
        subsets = {tuple(others), tuple(i for i in others if i not in unnumbered)}
        if any(
            is_row_statistic(evidence.rows[:, index], evidence.rows[:, s]) for s in subsets if s
        ):
            decision.exclusion_reasons[index] = _DERIVED
    decision.ambiguous -= decision.exclusion_reasons.keys()
    _apply_positions(decision, candidates, suspects, hinted | set(with_words))
    return decision


def find_export_formats(names: Sequence[str], text_headers: Sequence[str]) -> dict[int, str]:
    """The format that each column belongs to, by index, if the header has that format."""
    members: dict[int, str] = {}
    for format_name, patterns in _EXPORT_FORMATS.items():
        pattern = re.compile("|".join(f"(?P<p{i}>{p})" for i, p in enumerate(patterns)))
        matches = [pattern.fullmatch(name) for name in [*names, *text_headers]]
        if (
            len({match.lastgroup for match in matches if match and len(match[0]) > 1})
            >= _MIN_FORMAT_HEADER_COUNT
        ):
            members |= {index: format_name for index in range(len(names)) if matches[index]}
    return members


def _select_reference(
    names: Sequence[str],
    values: np.ndarray,
    candidates: list[int],
    known_samples: Collection[int],
    hinted: set[int],
) -> tuple[list[int], ColumnEvidence]:
    """The known samples; else the columns without a hint, if they resemble each other."""
    known = [index for index in candidates if index in known_samples]
    unhinted = [index for index in candidates if index not in hinted]
    widest = [i for i in candidates if not headers.names_annotation(names[i])] or candidates
    reference = known if len(known) > 2 else unhinted if len(unhinted) > 1 else widest
    evidence = compare_columns(values, reference)
    if reference is unhinted != widest and evidence.reference_distance > _MAX_COHERENT_DISTANCE:
        alternative = compare_columns(values, widest)
        if 2 * alternative.reference_distance < evidence.reference_distance:
            return widest, alternative
    return reference, evidence


def _get_stem(name: str) -> str:
    """What `tube7` and `tube12`, or `wt_A` and `wt_B`, have in common."""
    return re.sub(r"(?<=[a-z#_])[A-Z]$|(?<=_)[a-z]$", "#", headers.series(name))


def _is_foreign(evidence: ColumnEvidence, index: int, has_words: bool, is_numbered: bool) -> bool:
    """Whether the values alone show that the column is another kind of quantity."""
    if has_words and np.isfinite(evidence.rows[:, index]).mean() < 0.5:
        return True
    is_unrelated = evidence.contradicts_profile[index] or not evidence.has_profile
    if not (evidence.distribution_differs[index] and is_unrelated):
        return False
    if has_words or evidence.rounding_differs[index]:
        return True
    # Numbered columns without zeros may be the replicates of a very different tissue.
    is_not_counts = evidence.lacks_zeros[index] and not is_numbered
    return evidence.has_profile and bool(evidence.is_out_of_range[index] or is_not_counts)


def _is_suspect(evidence: ColumnEvidence, index: int) -> bool:
    """Whether the column could be a failed sample as well as another kind of quantity."""
    if not evidence.has_profile:
        return bool(evidence.distribution_differs[index])
    flags = (evidence.rounding_differs, evidence.contradicts_profile, evidence.is_disjoint)
    return any(flag[index] for flag in flags)


def _fits_format(evidence: ColumnEvidence, index: int, name: str) -> bool:
    """`B`, `LR` and `start` belong to formats, but are also names of samples."""
    if headers.mentions_average(name) or evidence.distribution_differs[index]:
        return True
    return not evidence.matches_profile[index] if evidence.has_profile else len(name) > 2


def _confirms_hint(evidence: ColumnEvidence, index: int, name: str) -> bool:
    """Whether the values agree with a header that suggests annotation or a statistic."""
    differs = evidence.distribution_differs[index]
    if not headers.names_annotation(name):
        return bool(differs and evidence.contradicts_profile[index])
    return bool(
        evidence.rounding_differs[index]
        or evidence.contradicts_profile[index]
        or (differs and not evidence.has_profile)
    )


def _is_hint_plausible(evidence: ColumnEvidence, index: int, name: str, is_numbered: bool) -> bool:
    """Matching the profile rules out a p-value or a fold change, but not an average."""
    if _is_suspect(evidence, index):
        return True
    refuted = evidence.matches_profile[index] and not headers.mentions_average(name)
    return not (refuted or is_numbered)


def _apply_positions(
    decision: ColumnDecision, candidates: list[int], suspects: set[int], corroborated: set[int]
) -> None:
    """Annotation lies before or after the samples, so doubt between them favours a sample."""
    suspects -= decision.exclusion_reasons.keys()
    others = {*decision.exclusion_reasons, *decision.ambiguous, *suspects}
    samples = [index for index in candidates if index not in others] or [-1]
    interior = range(samples[0], samples[-1])
    decision.ambiguous |= {index for index in suspects if index not in interior}
    for index, reason in list(decision.exclusion_reasons.items()):
        if reason == _UNLIKE and index in interior and index not in corroborated:
            del decision.exclusion_reasons[index]
            decision.ambiguous.add(index)
