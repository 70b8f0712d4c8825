"""Compares the samples with each other and flags the outliers. It needs no probes."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from celweave.numerics.percentiles import PERCENTILES
from celweave.qc import similarity
from celweave.qc.association import column_associations
from celweave.qc.flags import flag_arrays, rule_table
from celweave.qc.scan_dates import (
    compared_groups,
    confounded_columns,
    confounding,
    count_by_day,
    scan_days,
)
from celweave.qc.tables import Classes, QualitySummary, QualityTables, Samples

MOST_CORRELATED = 1000  # arrays in the table of correlations, which grows as their square
BySample = Mapping[str, np.ndarray]  # samples lie along the first axis


def assess(
    samples: Samples, profiles: np.ndarray, distributions: BySample, measures: BySample
) -> QualityTables:
    """The parts `OF_SAMPLES`. A rule applies if its measure is given.

    `profiles` is the expression, samples x variable probesets. Each of `distributions`, such as
    `rle`, holds `PERCENTILES`. Each of `measures` is one more column of the table of arrays.
    """
    qc = QualityTables()
    qc.arrays = array_table(samples, profiles, distributions, measures)
    qc.rules = rule_table(qc.arrays)
    percentiles = {
        f"{name}_p{percent}": values[:, k]
        for name, values in distributions.items()
        for k, percent in enumerate(PERCENTILES)
    }
    qc.distributions = pd.DataFrame({"sample": samples.names} | percentiles)

    shown = _to_correlate(qc.arrays)
    names = [samples.names[i] for i in shown]
    qc.correlation = labelled({"sample": names}, similarity.correlation(profiles[shown]), names)

    components = similarity.principal_components(profiles)
    scores = {f"PC{k + 1}": score.round(6) for k, score in enumerate(components.scores.T)}
    qc.pca = pd.DataFrame({"sample": samples.names} | scores)
    days = scan_days(samples.scan_dates)
    classes = _with_implied(samples.categorical, {"group": samples.groups, "scan day": days})
    links = column_associations(components.scores, components.shares, classes, samples.numeric)
    qc.pca_columns = links.round(6)

    qc.scan_dates = count_by_day(days, compared_groups(samples))
    qc.summary = QualitySummary(
        probesets=profiles.shape[1],
        variance_shares=components.shares.tolist(),
        dates=confounding(days, compared_groups(samples)),
        confounded_columns=confounded_columns(days, samples),
        categorical=classes,
        numeric=samples.numeric,
    )
    return qc


def array_table(
    samples: Samples, profiles: np.ndarray, distributions: BySample, measures: BySample
) -> pd.DataFrame:
    """Every measure and flag, with a row for each sample."""
    known = {"sample": samples.names, "group": samples.groups, "scan_date": samples.scan_dates}
    table = pd.DataFrame(known, dtype=object)
    for name, values in distributions.items():
        _, lower, median, upper, _ = values.T
        table[f"{name}_median"], table[f"{name}_iqr"] = median, upper - lower
    neighbours = similarity.neighbours(profiles, samples.names, samples.groups)
    flagged = flag_arrays(table.assign(**measures).join(neighbours))
    return flagged.fillna({"group": "", "scan_date": ""})


def labelled(labels: dict, values: np.ndarray, samples: Sequence[str]) -> pd.DataFrame:
    """Columns of labels, then one for each sample, which may have the same name as a label."""
    return pd.concat([pd.DataFrame(labels), pd.DataFrame(values, columns=samples)], axis=1)


def _with_implied(columns: Classes, implied: Classes) -> Classes:
    """Add what is known beside the sheet's columns, unless one of them says the same."""

    def partition(values: list[str | None]) -> list[int]:
        return pd.factorize(np.array(values, dtype=object))[0].tolist()

    stated = [partition(values) for values in columns.values()]
    return {name: new for name, new in implied.items() if partition(new) not in stated} | columns


def _to_correlate(table: pd.DataFrame) -> np.ndarray:
    """All arrays; or of very many, flagged ones and an even sample. Replicates are adjacent."""
    order = np.argsort(pd.factorize(table["group"])[0], kind="stable")
    keep = table["flagged"].to_numpy()[order]
    keep = keep & (keep.cumsum() <= MOST_CORRELATED // 2)
    rest = np.flatnonzero(~keep)
    wanted = min(len(rest), MOST_CORRELATED - keep.sum())
    keep[rest[np.arange(wanted) * len(rest) // max(1, wanted)]] = True
    return order[keep]
