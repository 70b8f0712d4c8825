"""What a module stands for: co-expression, a subgroup of the samples, or their quality."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from scipy.special import betaincinv, logsumexp

from celweave.network.resources import MEASURED_GENE_COUNT
from celweave.numerics.counting import log_choose
from celweave.numerics.standardize import Standardized, by_median

COEXPRESSION, SUBGROUP, TECHNICAL = "coexpression", "subgroup", "technical"

Numbers = Mapping[str, Sequence[float | None]]
Levels = Mapping[str, Sequence[str | None]]

# The least correlation with a quality measure; few samples need more. Biology moves the
# distribution of a matrix, which may hold chosen genes, more than that of a whole chip.
CHIPS_FOLLOW, FOLLOWS, RATIOS_FOLLOW = 0.7, 0.8, 0.9
PROBE_MEASURES = ["raw_median", "raw_iqr", "nuse_median", "residual_sd", "degradation"]
_FALSE_ALARMS = 0.01
# Shares of the genes: too few to move a sample's quantiles, and so many that they are the sample.
_LIGHT, _NEARLY_ALL = 0.03, 0.9
COMMON_SHIFT = "common_shift"
_STEADY = 0.25  # the share of the genes, those that vary least, in which a common shift is measured
_SHIFTED = 0.3  # the least share of a module's swing that the shift must account for
_OPPOSED = -0.5  # a shadow makes up for the other genes, so it runs against their mean
_QUIET = 0.8  # the most that a shadow's genes vary, relative to the other genes
_SHARED = 0.75  # of a subgroup's samples that must have a level


def measured_rows(genes: int) -> np.ndarray:
    """Evenly spaced rows, enough to give each sample's distribution."""
    return np.arange(0, genes, -(-genes // MEASURED_GENE_COUNT))


def distribution_measures(values: np.ndarray) -> pd.DataFrame:
    """For each sample, where its values lie, and how they differ from the genes' medians (RLE)."""
    table = pd.DataFrame(np.where(np.isfinite(values), values, np.nan)).dropna(how="all")
    low, first, median, third = table.quantile([0.1, 0.25, 0.5, 0.75]).to_numpy()
    rle = table.sub(table.median(axis=1), axis=0).quantile([0.25, 0.5, 0.75]).to_numpy()
    return pd.DataFrame(
        {
            "median": median,
            "percentile_10": low,
            "iqr": third - first,
            "rle_median": rle[1],
            "rle_iqr": rle[2] - rle[0],
        }
    )


def quality_followed(
    eigengenes: np.ndarray,
    labels: np.ndarray,
    values: np.ndarray,
    measures: pd.DataFrame,
    traits: tuple[Numbers, Levels],
) -> list[str]:
    """For each set of `labels`, the measure that it follows more than any trait, or "".

    `eigengenes` is sets x samples, `values` genes x samples, and `measures` has a row per sample.
    """
    followed = [""] * len(eigengenes)
    # A sample's upper percentiles follow its biology.
    measures = measures.loc[:, ~measures.columns.str.endswith(("_p75", "_p95"))]
    samples, count = measures.shape
    chance = np.sqrt(1 - betaincinv(samples / 2 - 1, 0.5, _FALSE_ALARMS / count))
    r = np.array([_correlations(eigengenes, measures[name].to_numpy(float)) for name in measures])
    rows = measured_rows(len(values))
    genes = by_median(values[rows])
    least = RATIOS_FOLLOW if _are_ratios(genes) else FOLLOWS
    otherwise = np.maximum(_trait_strength(eigengenes, *traits), chance)
    from_chips = set(PROBE_MEASURES) <= set(measures)
    to_beat = np.maximum(otherwise, CHIPS_FOLLOW if from_chips else least)
    for index in np.flatnonzero((np.abs(r) > to_beat).any(axis=0)):
        own = eigengenes[index : index + 1]
        caused = _caused_by(own, values[rows], labels[rows] == index + 1)
        strength = np.where(measures.columns.str.startswith(caused), 0, np.abs(r[:, index]))
        if strength.max() > to_beat[index]:
            followed[index] = measures.columns[strength.argmax()]

    deviations = _deviations(genes)
    steady = deviations[genes.scale <= np.quantile(genes.scale, _STEADY)]
    with_shift = _correlations(eigengenes, np.median(steady, axis=0))
    for index in np.flatnonzero(with_shift > np.maximum(otherwise, least)):
        others = labels[rows] != index + 1
        if followed[index] or not others.any():
            continue
        members, others_mean = (
            by_median(values[labels == index + 1]),
            deviations[others].mean(axis=0),
        )
        if _is_shadow(eigengenes[index], members, steady, others_mean, genes.scale[others]):
            followed[index] = COMMON_SHIFT
    return followed


def _are_ratios(genes: Standardized) -> bool:
    """Intensities differ more between genes than between samples."""
    return bool(np.std(genes.center) < np.median(genes.scale))


def _deviations(genes: Standardized) -> np.ndarray:
    """From each gene's median, with 0 for a missing value."""
    return np.nan_to_num(genes.scores * genes.scale[:, None])


def _is_shadow(
    eigengene: np.ndarray,
    members: Standardized,
    steady: np.ndarray,
    others_mean: np.ndarray,
    other_spreads: np.ndarray,
) -> bool:
    """Whether a set is little more than a shift of all genes, seen in those that vary least.

    When many genes rise in a sample, normalization lowers all the others. The sample's median
    cannot show that, since normalization holds it still.
    """
    swing, shift = (np.median(rows @ eigengene) for rows in (_deviations(members), steady))
    is_quiet = np.median(members.scale) < _QUIET * np.median(other_spreads)
    is_opposed = _correlations(eigengene[None], others_mean)[0] < _OPPOSED
    return bool(is_quiet and is_opposed and shift > _SHIFTED * swing)


def _caused_by(eigengene: np.ndarray, values: np.ndarray, own: np.ndarray) -> tuple[str, ...]:
    """The measures that a module moves by its own weight: without its genes, they follow less."""
    if not _LIGHT < own.mean() < _NEARLY_ALL:
        return ()
    whole, rest = distribution_measures(values), distribution_measures(values[~own])
    caused = []
    for name in whole:
        before, after = (_correlations(eigengene, t[name].to_numpy())[0] for t in (whole, rest))
        if abs(before) > FOLLOWS / 2 and after / before < 0.5:
            caused.append(name)
    # The percentiles of a matrix as it was given move with them.
    return (*caused, "given_") if caused else ()


def _correlations(eigengenes: np.ndarray, variable: np.ndarray) -> np.ndarray:
    """The correlation with each row, without the sample that is most extreme in `variable`."""
    known = np.flatnonzero(np.isfinite(variable))
    if len(known) < 5:
        return np.zeros(len(eigengenes))
    known = np.delete(known, np.abs(variable[known] - np.median(variable[known])).argmax())
    if np.ptp(variable[known]) <= 1e-9 * np.abs(variable[known]).max():
        return np.zeros(len(eigengenes))
    x = eigengenes[:, known] - eigengenes[:, known].mean(axis=1, keepdims=True)
    y = variable[known] - variable[known].mean()
    return x @ y / np.sqrt(np.vecdot(x, x) * (y @ y) + 1e-300)


def _trait_strength(eigengenes: np.ndarray, numeric: Numbers, categorical: Levels) -> np.ndarray:
    """Each row's closest tie to a trait, as a correlation, adjusted for a factor's levels."""
    strongest = np.zeros(len(eigengenes))
    for numbers in numeric.values():
        if np.isfinite(variable := np.array(numbers, float)).mean() >= 0.5:
            strongest = np.fmax(strongest, np.abs(_correlations(eigengenes, variable)))
    # In a factorial design, a module may follow two traits together and neither one alone.
    together = [
        None if None in row else repr(row) for row in zip(*categorical.values(), strict=True)
    ]
    for levels in [*categorical.values(), together] if categorical else []:
        codes, names = pd.factorize(np.array(levels, object))
        known = codes >= 0
        if known.mean() >= 0.5 and 2 <= len(names) <= known.sum() / 2:
            table = pd.DataFrame(eigengenes.T[known])
            within = ((table - table.groupby(codes[known]).transform("mean")) ** 2).sum()
            unexplained = within / (len(table) - len(names)) / table.var()
            strongest = np.fmax(strongest, np.sqrt(1 - unexplained.clip(upper=1).to_numpy()))
    return strongest


def shared_levels(samples: Sequence[int], categorical: Levels) -> list[str]:
    """The levels, as "trait = level", that most of these samples have, and not by chance."""
    shared = []
    for trait, levels in categorical.items():
        column = pd.Series(levels, dtype=object)
        own = column[list(samples)].value_counts()
        if len(own) and own.iloc[0] >= _SHARED * len(samples):
            level, total = own.index[0], column.count()
            p = _hypergeometric_tail(own.iloc[0], own.sum(), (column == level).sum(), total)
            if p * column.nunique() < 0.05:
                shared.append((p, f"{trait} = {level}"))
    return [name for _, name in sorted(shared)]


def _hypergeometric_tail(hits: int, drawn: int, marked: int, total: int) -> float:
    k = np.arange(hits, min(drawn, marked) + 1)
    ways = log_choose(marked, k) + log_choose(total - marked, drawn - k)
    return float(np.exp(logsumexp(ways) - log_choose(total, drawn)))
