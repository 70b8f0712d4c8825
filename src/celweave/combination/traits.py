"""The studies' tests of a module against a trait, combined into one."""

import numpy as np
import pandas as pd
from scipy.special import chdtrc, ndtr, ndtri

from celweave.numerics.fdr import q_values

_COLUMNS = ["trait", "level", "samples", "correlation", "pearson", "p", "q", "studies", "agreeing"]


def combined_tests(tests: pd.DataFrame, sets: list[str], repeats: float = 1) -> pd.DataFrame:
    """A row for each set, trait and level. `sets` names the columns that tell the sets apart.

    A trait is shared if it has one name, whatever the case. Tests with a direction are combined by
    Stouffer's method, so that opposite results cancel; those of a whole factor, by Fisher's. Both
    allow for each subject being in `repeats` of the studies.
    """
    if tests.empty:
        return pd.DataFrame(columns=[*sets, *_COLUMNS])
    size, p = tests["samples"].astype(int), tests["p"].astype(float).clip(1e-300)
    r = tests[["correlation", "pearson"]].astype(float)
    sign = np.sign(r["correlation"])
    terms = np.arctanh(r.clip(-0.9999, 0.9999)).mul(size, axis=0)
    terms = terms.assign(score=-np.sqrt(size) * sign * ndtri(p / 2), logs=-2 * np.log(p))
    terms = terms.assign(samples=size, studies=1, rising=sign > 0, falling=sign < 0)
    keys = [tests[key] for key in sets] + [_first_spelling(tests[k]) for k in ("trait", "level")]
    sums = terms.groupby(keys).sum(min_count=1).reset_index()

    table = sums.assign(**{name: np.tanh(sums[name] / sums["samples"]) for name in r})
    shared = np.minimum(repeats, sums["studies"])
    stouffer = 2 * ndtr(-np.abs(sums["score"]) / np.sqrt(shared * sums["samples"]))
    fisher = chdtrc(2 * sums["studies"] / shared, sums["logs"] / shared)
    is_signed = sums["rising"] + sums["falling"] == sums["studies"]
    table["p"] = np.where(is_signed, stouffer, fisher)
    table["q"] = q_values(table["p"].to_numpy(), np.ones(len(table), int))
    agreeing = sums["rising"].where(table["correlation"] > 0, sums["falling"])
    table["agreeing"] = agreeing.where(is_signed).astype("Int64")
    return table.sort_values("p", kind="stable", ignore_index=True)[[*sets, *_COLUMNS]]


def _first_spelling(names: pd.Series) -> pd.Series:
    return names.groupby(names.str.casefold()).transform("first")
