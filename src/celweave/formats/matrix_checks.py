"""Checks of a matrix's values: codes for missing values, copied samples, and long tables."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import permutations

import numpy as np

from celweave.errors import InputError, format_list_flag
from celweave.formats import headers
from celweave.formats.column_evidence import MIN_ROW_COUNT, select_varying_rows
from celweave.formats.wording import listed
from celweave.parallel import spans

_MIN_GAP_RATIO = 3  # of a code's distance from all other values, to their range
_MAX_NEGATIVE_CODE, _MAX_CODE_COUNT = -9, 3
_MAX_LOG = 64
_MIN_LONG_TABLE_GENE_COUNT = 5
_MAX_ROUNDING_ERROR = 0.0051  # of a copy that was saved with two decimals
_MAX_RELATIVE_DIFFERENCE = 0.02  # of a copy, to a gene's SD; technical replicates are far above it
_MAX_LABEL_COLUMN_COUNT = 10


def mask_missing_value_codes(values: np.ndarray) -> list[str]:
    """Replace a code such as -999 by NaN in `values`, and return a note for each.

    A code is an extreme value that cannot be a measurement on the scale of the others.
    """
    notes = []
    lowest, highest = np.fmin.reduce(values, axis=None), np.fmax.reduce(values, axis=None)
    if lowest <= _MAX_NEGATIVE_CODE:
        negatives = np.unique(values[values <= _MAX_NEGATIVE_CODE])[:_MAX_CODE_COUNT]
        for count in range(len(negatives), 0, -1):
            code = negatives[count - 1]
            runner_up = values.min(where=values > code, initial=highest)
            is_alone = runner_up >= 0 and highest > _MAX_LOG  # among counts or intensities
            if is_alone or runner_up - code > _MIN_GAP_RATIO * (highest - runner_up) > 0:
                notes += [_mask_code(values, code) for code in negatives[:count]]
                lowest = runner_up
                break
    if highest.is_integer() and lowest < highest:
        runner_up = values.max(where=values < highest, initial=lowest)
        is_isolated = highest - runner_up > _MIN_GAP_RATIO * (runner_up - lowest)
        # One huge count is possible, so a high code must also recur among decimals.
        if is_isolated and not runner_up.is_integer() and np.count_nonzero(values == highest) > 1:
            notes.append(_mask_code(values, highest))
    return notes


def check_distinct_samples(path: object, samples: Sequence[str], values: np.ndarray) -> None:
    """Refuse samples that are equal up to rounding and overall level."""
    if len(values) < MIN_ROW_COUNT or len(samples) < 2:
        return
    rows = select_varying_rows(values, range(len(samples)))[::2]
    rows = np.where(np.isfinite(rows), rows, np.fmin.reduce(rows, axis=1, keepdims=True, initial=0))
    if not np.ptp(rows, axis=1).any():  # every gene is constant, which has an error of its own
        return
    # Normalization removes a factor from linear values, and an offset from logs.
    levels = rows.mean(axis=0)
    is_linear = rows.max() > _MAX_LOG and levels.min() > 0
    factors = levels.min() / levels if is_linear else np.ones(len(samples))
    offsets = 0 * levels if is_linear else levels
    rows = rows * factors - offsets
    deviations = rows.std(axis=1, keepdims=True)
    tolerance = min(_MAX_ROUNDING_ERROR, _MAX_RELATIVE_DIFFERENCE * np.median(deviations))
    scores = (rows - rows.mean(axis=1, keepdims=True)) / np.where(deviations > 0, deviations, 1)
    norms = (scores**2).sum(axis=0)
    originals: dict[int, int] = {}
    for block in spans(len(samples), 500):
        earlier = scores[:, : block.stop]
        distances = norms[block, None] + norms[: block.stop] - 2 * scores[:, block].T @ earlier
        is_close = np.tril(distances <= len(rows) * _MAX_RELATIVE_DIFFERENCE**2, block.start - 1)
        for row in np.flatnonzero(is_close.any(axis=1)):
            pair = [block.start + row, np.where(is_close[row], distances[row], np.inf).argmin()]
            copy, original = (values[:, pair] * factors[pair] - offsets[pair]).T
            is_equal = np.allclose(copy, original, 1e-4, 1.5 * tolerance, equal_nan=True)
            if is_equal and np.nanmin(copy) < np.nanmax(copy):
                originals[int(pair[0])] = int(pair[1])
    if originals:
        pairs = [f"{samples[original]} = {samples[copy]}" for copy, original in originals.items()]
        raise InputError(
            path,
            f"These samples have identical values, and would count twice: {listed(pairs, 20)}",
            "Exclude the copies in the sample sheet, or with "
            f"{format_list_flag('matrix.ignore', (samples[copy] for copy in originals))}.",
        )


def refuse_long_table(path: object, label_columns: Mapping[str, Sequence[object]]) -> None:
    """In a long table, two columns of labels are crossed: each gene recurs with each sample."""
    counts = {name: Counter(cells) for name, cells in label_columns.items()}
    repeating = [n for n, count in counts.items() if 1 < len(count) <= count.total() / 2]
    for genes, samples in permutations(repeating[:_MAX_LABEL_COLUMN_COUNT], 2):
        row_count, sizes = counts[genes].total(), (len(counts[genes]), len(counts[samples]))
        if (
            sizes[0] < max(_MIN_LONG_TABLE_GENE_COUNT, sizes[1])
            or 2 * row_count < sizes[0] * sizes[1]
        ):
            continue
        pairs = set(zip(label_columns[genes], label_columns[samples], strict=True))
        if len(pairs) > 0.9 * row_count:
            raise InputError(
                path,
                f"It has a row for each combination of {genes!r} and {samples!r}, so it is a long "
                "table, and its columns are not samples",
                "Pivot one measure to a row for each gene and a column for each sample. If "
                f"{samples!r} does not name samples, list it in matrix.ignore.",
            )


def refuse_measures(path: object, columns: Sequence[str]) -> None:
    """Refuse columns such as TPM and NumReads, which are measures of one sample."""
    words = {name: headers.words(name) for name in columns}
    shared = set.intersection(*map(set, words.values())) if len(words) > 1 else set()  # `S1_`
    remainders = {name: " ".join(w for w in words[name] if w not in shared) for name in words}
    measures = [name for name in columns if headers.names_measure(remainders[name])]
    if measures and 2 * len(measures) >= len(columns):
        raise InputError(
            path,
            f"Its columns {listed(measures)} seem to be measures of one sample, not samples",
            "Join one measure of all samples into a matrix with a column for each sample. If "
            "these are samples, list them in matrix.keep.",
        )


def _mask_code(values: np.ndarray, code: float) -> str:
    is_code = values == code
    values[is_code] = np.nan
    return (
        f"The value {code:g} lies far outside all others, so its {is_code.sum():,} cells count as "
        "missing."
    )
