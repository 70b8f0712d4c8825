"""The tables of genes and pairs whose correlations are not ordinary."""

from collections import Counter

import numpy as np
import pandas as pd

from celweave.correlation.biweight.tally import PAIR_PROBLEMS, PairTally
from celweave.correlation.pair_names import pair_names
from celweave.correlation.tables import CorrelationTables, Measure, Summary
from celweave.numerics.standardize import FEWEST_SAMPLES, by_median, finite_or_nan
from celweave.store.expression import Expression

HUGE_OUTLIER = 100  # scaled MADs from the median


def list_unusual(
    expression: Expression, names: pd.DataFrame, measure: Measure, tally: PairTally
) -> CorrelationTables:
    """The parts in `UNUSUAL`. `names` has each gene and its symbol."""
    result = CorrelationTables()
    problems = _gene_problems(expression, measure.estimator)
    genes = names.iloc[problems.pop("position").to_numpy(int)]
    result.unusual_genes = genes.reset_index(drop=True).join(problems)

    rows = [(label, *pair) for label in PAIR_PROBLEMS for pair in tally.listed.get(label, [])]
    pairs = pd.DataFrame(rows, columns=["problem", "first", "second", "correlation"])
    first, second = pairs.pop("first").to_numpy(int), pairs.pop("second").to_numpy(int)
    result.unusual_pairs = pair_names(names, first, second).join(pairs)

    counts = dict(Counter(problems["problem"])), dict(sorted(tally.counts.items()))
    result.summary = Summary(measure.estimator, measure.breakdown, len(expression.samples), *counts)
    return result


def _gene_problems(expression: Expression, estimator: str) -> pd.DataFrame:
    """A row for each problem of each gene, in the order of the genes."""
    values, samples = finite_or_nan(expression.values), expression.samples
    values += 0.0  # turns -0.0 into 0.0, which would otherwise hide a duplicate
    robust, counts = by_median(values), np.isfinite(values).sum(axis=1)
    few = counts < FEWEST_SAMPLES
    constant = ~few & (np.fmax.reduce(values, axis=1) == np.fmin.reduce(values, axis=1))
    correlated = robust.usable if estimator == "biweight" else ~few & ~constant
    distances = np.nan_to_num(np.abs(robust.scores))
    found = []

    def note(problem: str, gene: np.intp, detail: str) -> None:
        found.append((gene, problem, correlated[gene], detail))

    for gene in np.flatnonzero(counts < len(samples)):
        problem = "too_few_samples" if few[gene] else "missing_values"
        note(problem, gene, f"has {counts[gene]} of {len(samples)} values")
    for gene in np.flatnonzero(constant):
        note("constant", gene, f"every value is {robust.center[gene]:g}")
    for gene in np.flatnonzero(~robust.usable & ~few & ~constant):
        note("zero_mad", gene, f"over half of the values are {robust.center[gene]:g}")
    for gene in np.flatnonzero(distances.max(axis=1) > HUGE_OUTLIER):
        worst = distances[gene].argmax()
        note("huge_outlier", gene, f"{distances[gene, worst]:.3g} MADs out in {samples[worst]}")
    values[np.isnan(values)] = np.inf  # NaN is unequal to itself, and has many bit patterns
    first_with: dict[int, np.intp] = {}
    for gene in np.flatnonzero(correlated):
        first = first_with.setdefault(hash(values[gene].tobytes()), gene)
        if first != gene and np.array_equal(values[first], values[gene]):
            note("duplicate", gene, f"has the values of {expression.genes[first]}")
    table = pd.DataFrame(found, columns=["position", "problem", "correlated", "detail"])
    return table.sort_values("position", kind="stable", ignore_index=True)
