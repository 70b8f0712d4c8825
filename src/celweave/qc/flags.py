"""The rules that flag an array.

A measure must pass two limits: a fixed one, so that a trivial difference among very even arrays
is let go, and one set by the study's own scatter, so that a varied study is not flagged whole.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import compress

import numpy as np
import pandas as pd

from celweave.numerics.standardize import MAD_TO_SD
from celweave.qc import markers
from celweave.qc.tables import is_matrix, unit

FEWEST_ARRAYS = 3  # of two arrays that differ, either may be the odd one
DEVIATIONS = 4
NUSE_LIMIT = 1.05
BLEMISH_LEAST, BLEMISH_TIMES, BLEMISH_ALWAYS = 1, 3, 10  # percent, a factor, percent
TILT_LIMIT, RLE_SHIFT_LIMIT = 0.3, 0.2  # log2
BRIGHTNESS_TIMES = 3
SPREAD_TIMES = 2
MISLABEL_TIMES = 1.5
DUPLICATE_TIMES, SHALLOW_TIMES = 3, 5
MISSING_LEAST = 10  # percent


@dataclass(frozen=True)
class Rule:
    name: str
    measure: str  # the rule is passed over in a table that lacks this column
    statement: str  # {unit} is "array" or "sample", and {a_unit} has its article
    applies: Callable[[pd.DataFrame], pd.Series]
    reason: Callable[[pd.Series], str]
    matrices_only: bool = False


def _beyond(values: pd.Series, least: float, both_ways: bool = False) -> pd.Series:
    """Whether a value is further from the median than `least` and than the scatter allows."""
    known = values.dropna()
    excess = values - known.median()
    limit = max(least, DEVIATIONS * MAD_TO_SD * (known - known.median()).abs().median())
    return ((excess.abs() if both_ways else excess) > limit) & (len(known) >= FEWEST_ARRAYS)


def _unlike_replicates(
    arrays: pd.DataFrame, values: pd.Series, least: float, both_ways: bool = False
) -> pd.Series:
    """As `_beyond`, for what biology also moves: an array that matches its group is let go."""
    groups = values.groupby(arrays["group"])
    # The lower median, so that the larger of two duplicates is compared with the smaller.
    excess = values - groups.transform("quantile", 0.5, interpolation="lower")
    if both_ways:
        upper = groups.transform("quantile", 0.5, interpolation="higher")
        excess = np.maximum(excess, upper - values)
    replicated = groups.transform("size") > 1
    # Where replicates are the rule, a group of one is a sample that is meant to differ.
    excused = (excess <= least) & (replicated | (replicated.mean() > 0.5))
    return _beyond(values, least, both_ways) & ~excused


def _log2(values: pd.Series) -> pd.Series:
    return np.log2(values.clip(lower=1e-3))


def _blemished(arrays: pd.DataFrame) -> pd.Series:
    share = arrays["blemished_percent"]
    return share > np.clip(BLEMISH_TIMES * share.median(), BLEMISH_LEAST, BLEMISH_ALWAYS)


def _mislabelled(arrays: pd.DataFrame) -> pd.Series:
    # An array of a loose group can be √2 times as far from it as from a tight one, and no more.
    other = arrays["other_group_distance"].clip(lower=arrays["nearest_distance"].dropna().median())
    return arrays["own_group_distance"] > MISLABEL_TIMES * other


def _fits_poorly(arrays: pd.DataFrame) -> pd.Series:
    groups = arrays["nuse_median"].groupby(arrays["group"])
    best = groups.transform("min").where(groups.transform("size") > 1).fillna(1).clip(lower=1)
    return arrays["nuse_median"] > NUSE_LIMIT + 2 * (best - 1)


def poorly_fitting_groups(arrays: pd.DataFrame) -> list[str]:
    """Groups whose arrays fit poorly together, which a flag on one of them would misdescribe."""
    if "nuse_median" not in arrays:
        return []
    nuse = arrays["nuse_median"].groupby(arrays["group"].replace("", None))
    whole = (nuse.size() > 1) & (nuse.quantile(0.5, interpolation="lower") > NUSE_LIMIT)
    return whole.index[whole].tolist()


_SCATTER = f"more than {DEVIATIONS} robust standard deviations"
RULES = (
    Rule(
        "blemish",
        "blemished_percent",
        f"Blemishes cover more than {BLEMISH_LEAST}% of the probes and more than {BLEMISH_TIMES} "
        f"times the study's median; or more than {BLEMISH_ALWAYS}%.",
        _blemished,
        lambda a: (
            f"blemishes, such as a scratch or a bubble, cover {a.blemished_percent:.1f}% "
            "of the probes"
        ),
    ),
    Rule(
        "degradation",
        "degradation",
        f"The trend of the residuals along probesets is more than {TILT_LIMIT} log2, and "
        f"{_SCATTER}, from the study's median.",
        lambda t: _beyond(t["degradation"], TILT_LIMIT, both_ways=True),
        lambda a: (
            f"the signal {'rises' if a.degradation > 0 else 'falls'} by "
            f"{abs(a.degradation):.2f} log2 from 5' to 3' probes, so the RNA looks "
            f"{'more' if a.degradation > 0 else 'less'} degraded than on other arrays"
        ),
    ),
    Rule(
        "duplicate",
        "nearest_distance",
        f"The distance to the nearest sample is under 1/{DUPLICATE_TIMES} of the study's median, "
        f"and {_SCATTER} below it.",
        lambda t: _beyond(-_log2(t["nearest_distance"]), np.log2(DUPLICATE_TIMES)),
        lambda a: (
            f"it is nearly the same as {a.nearest_array} (distance {a.nearest_distance:.2f}), so "
            "they may be one sample"
        ),
        matrices_only=True,
    ),
    Rule(
        "shallow",
        "library_size",
        f"The library is under 1/{SHALLOW_TIMES} of the study's median, and {_SCATTER} below it.",
        lambda t: _beyond(-_log2(t["library_size"]), np.log2(SHALLOW_TIMES)),
        lambda a: f"it has far fewer reads than the others ({a.library_size:,.0f})",
    ),
    Rule(
        "missing",
        "missing_percent",
        f"The share of missing values is more than {MISSING_LEAST} percentage points, and "
        f"{_SCATTER}, above the study's median.",
        lambda t: _beyond(t["missing_percent"], MISSING_LEAST),
        lambda a: f"{a.missing_percent:.0f}% of its values are missing",
    ),
    Rule(
        "contradicted",
        "contradicted_trait",
        f"A trait of two values, such as sex, has at least {markers.FEWEST_MARKERS} genes that "
        f"plainly separate them, and in {markers.AGREEING_SHARE:.0%} of those the sample lies with "
        "the other value.",
        lambda t: t["contradicted_trait"] != "",
        lambda a: (
            f'the genes that mark "{a.contradicted_trait}" contradict the sample sheet, so it may '
            "be mislabelled"
        ),
    ),
    Rule(
        "mislabelled",
        "own_group_distance",
        f"The {{unit}} is more than {MISLABEL_TIMES} times as far from its own group as from "
        f"another group. Its own group is also further than {MISLABEL_TIMES} times the usual "
        "distance from {a_unit} to its nearest neighbour.",
        _mislabelled,
        lambda a: (
            f'it resembles the group "{a.other_group}" (distance '
            f'{a.other_group_distance:.2f}) more than its own, "{a.group}" '
            f"({a.own_group_distance:.2f}), so it may be mislabelled"
        ),
    ),
    Rule(
        "nuse",
        "nuse_median",
        f"The median NUSE is above {NUSE_LIMIT}, plus twice any excess over 1 of the array's best "
        "replicate.",
        _fits_poorly,
        lambda a: f"its probes fit the model poorly (median NUSE {a.nuse_median:.3f})",
    ),
    Rule(
        "rle_spread",
        "rle_iqr",
        f"The interquartile range of RLE is more than {SPREAD_TIMES} times the study's median, "
        f"and {_SCATTER} above it.",
        lambda t: _unlike_replicates(t, _log2(t["rle_iqr"]), np.log2(SPREAD_TIMES)),
        lambda a: (
            "its expression scatters widely about the study's median "
            f"(RLE interquartile range {a.rle_iqr:.2f})"
        ),
    ),
    Rule(
        "rle_shift",
        "rle_median",
        f"The median RLE is more than {RLE_SHIFT_LIMIT} log2, and {_SCATTER}, from the study's.",
        lambda t: _unlike_replicates(t, t["rle_median"], RLE_SHIFT_LIMIT, both_ways=True),
        lambda a: f"its expression is shifted after normalization (median RLE {a.rle_median:+.2f})",
    ),
    Rule(
        "brightness",
        "raw_median",
        f"The median raw intensity is more than {BRIGHTNESS_TIMES}-fold, and {_SCATTER}, from "
        "the study's median.",
        lambda t: _unlike_replicates(t, t["raw_median"], np.log2(BRIGHTNESS_TIMES), both_ways=True),
        lambda a: (
            "it is much brighter or dimmer than other arrays "
            f"(median raw intensity {2**a.raw_median:,.0f})"
        ),
    ),
    Rule(
        "isolated",
        "nearest_distance",
        f"The distance to the nearest {{unit}} is more than {SPREAD_TIMES} times the study's "
        f"median, and {_SCATTER} above it.",
        lambda t: _unlike_replicates(t, _log2(t["nearest_distance"]), np.log2(SPREAD_TIMES)),
        lambda a: (
            f"it is unlike every other {unit(a)} (distance {a.nearest_distance:.2f} to the nearest)"
        ),
    ),
    # A few odd samples that resemble each other are not isolated.
    Rule(
        "outlying",
        "median_correlation",
        f"One minus the median correlation with other samples is more than {SPREAD_TIMES} times "
        f"the study's median, and {_SCATTER} above it.",
        lambda t: _unlike_replicates(t, _log2(1 - t["median_correlation"]), np.log2(SPREAD_TIMES)),
        lambda a: f"it is unlike most samples (median correlation {a.median_correlation:.2f})",
        matrices_only=True,
    ),
)


def _rules_for(arrays: pd.DataFrame) -> list[Rule]:
    measured = (rule for rule in RULES if rule.measure in arrays)
    return [rule for rule in measured if is_matrix(arrays) or not rule.matrices_only]


def rule_table(arrays: pd.DataFrame) -> pd.DataFrame:
    words = {"unit": unit(arrays), "a_unit": "a sample" if is_matrix(arrays) else "an array"}
    rules = _rules_for(arrays)
    return pd.DataFrame({"flag": r.name, "rule": r.statement.format_map(words)} for r in rules)


def worst_first(arrays: pd.DataFrame) -> pd.DataFrame:
    """The arrays, by the number of rules that they break."""
    count = arrays["flags"].map(lambda flags: len(flags.split())).to_numpy(int)
    return arrays.iloc[np.argsort(-count, kind="stable")]


def main_reason(array: pd.Series) -> str:
    """Of a flagged array. The rules that name a cause come first."""
    return next(rule.reason(array) for rule in RULES if rule.name in array["flags"].split(", "))


def flag_arrays(arrays: pd.DataFrame) -> pd.DataFrame:
    """Add `flagged`, `flags` and `reason` after the first column. A missing group is None."""
    usable = _rules_for(arrays)
    broken = np.column_stack([rule.applies(arrays) for rule in usable])
    rules = [list(compress(usable, row)) for row in broken]
    reasons = ["; ".join(r.reason(arrays.iloc[i]) for r in found) for i, found in enumerate(rules)]
    table = arrays.copy()
    table.insert(1, "flagged", broken.any(axis=1))
    table.insert(2, "flags", [", ".join(rule.name for rule in found) for found in rules])
    table.insert(3, "reason", [reason[:1].upper() + reason[1:] for reason in reasons])
    return table
