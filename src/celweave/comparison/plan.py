"""Finds in the sample sheet the replicates, dilutions and spikes that the comparison can use."""

from collections.abc import Iterator
from math import log2
from statistics import pvariance

from celweave.comparison.setup import BaselineSetup, RankingSetup, Setup
from celweave.errors import InputError, Problems, did_you_mean
from celweave.formats.design import Design
from celweave.numerics.labels import positions_by_label
from celweave.settings.run import Settings
from celweave.study.plan import MOST_CYCLIC_LOESS_ARRAYS, Plan

DILUTION_COLUMNS = ("dilution", "concentration", "amount")


def check_evaluation(config: Settings, design: Design) -> None:
    """Refuse settings that name a column or a group which the sample sheet lacks."""
    problems = Problems()
    with problems.collect():
        dilution_column(config, design)
    with problems.collect():
        baseline_groups(config, design)
    problems.raise_any()


def replicate_groups(design: Design) -> dict[str, list[int]]:
    groups = positions_by_label(design.groups)
    return {name: arrays for name, arrays in groups.items() if name is not None and len(arrays) > 1}


def baseline_groups(config: Settings, design: Design) -> list[str]:
    named, groups = config.evaluation.baseline_groups, list(replicate_groups(design))
    subject = "evaluation.baseline_groups"
    if named and len(set(named)) != 2:
        raise InputError(subject, "names one group", "Name two different groups, or none.")
    for name in named:
        if name not in groups:
            choices = f"The first groups are: {', '.join(groups[:10])}." if groups else ""
            remedy = did_you_mean(name, groups) + (choices or "Add a `group` column to the sheet.")
            raise InputError(subject, f"{name!r} is no group of two or more arrays", remedy)
    return named


def dilution_column(config: Settings, design: Design) -> str | None:
    named, columns = config.evaluation.dilution, design.numeric
    if named is None:
        return next((name for name in columns if name.lower() in DILUTION_COLUMNS), None)
    if named not in columns:
        raise InputError(
            "evaluation.dilution",
            f"the sample sheet has no column of varying numbers named {named!r}",
            f"{did_you_mean(named, columns)}Name the column that holds the amount of RNA.",
        )
    return named


def dilution_series(design: Design, column: str | None) -> list[list[int]]:
    """Arrays of one material at known amounts; none if the amounts never differ.

    A text column, such as the tissue, splits the series, unless that would take away half of the
    spread of the amounts, as a column of replicate groups does.
    """
    amounts = design.numeric.get(column or "", [])
    x = {i: log2(amount) for i, amount in enumerate(amounts) if amount and amount > 0}

    def spread(series: list[list[int]]) -> float:
        return sum(len(arrays) * pvariance([x[i] for i in arrays]) for arrays in series)

    if len(set(x.values())) < 2:
        return []
    series = [list(x)]
    total = spread(series)
    for labels in design.categorical.values():
        split = [
            [arrays[i] for i in part]
            for arrays in series
            for part in positions_by_label(labels[i] for i in arrays).values()
        ]
        if spread(split) > total / 2:
            series = split
    return [arrays for arrays in series if len({x[i] for i in arrays}) > 1]


def compared_methods(plan: Plan) -> list[str]:
    """Every method is judged against the unnormalized data, which therefore come first."""
    return ["none", *(name for name in plan.methods if name != "none")]


def setup(plan: Plan) -> Setup:
    column = dilution_column(plan.config, plan.design)
    return Setup(
        groups=list(replicate_groups(plan.design).values()),
        batches=plan.batches,
        spikes=plan.design.spikes,
        amounts=plan.design.numeric[column] if column else [],
        series=dilution_series(plan.design, column),
        max_pairs=plan.config.evaluation.max_pairs,
        seed=plan.config.seed,
    )


def ranking_setup(plan: Plan) -> RankingSetup:
    groups = list(replicate_groups(plan.design))
    return RankingSetup(compared_methods(plan), groups, plan.design.spikes, list(omissions(plan)))


def baseline_setup(plan: Plan) -> BaselineSetup:
    design, config = plan.design, plan.config
    groups, named = replicate_groups(design), baseline_groups(config, design)
    return BaselineSetup(plan.samples, groups, named, plan.batches, design.spikes, config.seed)


def omissions(plan: Plan) -> Iterator[tuple[str, str]]:
    """Each analysis that this study does not allow, with the reason."""
    groups, compared = replicate_groups(plan.design), compared_methods(plan)
    if "cyclic_loess" not in compared and "auto" in plan.config.normalization.methods:
        reason = (
            "Its time grows with the square of the number of arrays, so above "
            f"{MOST_CYCLIC_LOESS_ARRAYS} it runs only if normalization.methods names it."
        )
        yield "Cyclic loess", reason
    if compared == ["none"]:
        yield "Comparison of methods", "normalization.methods names no normalization."
    if max(map(len, plan.batches)) < 2:
        yield "Pairs of arrays", "No two arrays were normalized together."
    if not groups:
        reason = "No two arrays are replicates. A sample sheet column named 'group' marks them."
        yield "Variance within replicates", reason
    if why := _why_no_spike_slopes(plan.design.spikes):
        yield "Spike-in regressions and the rank on bias", why
    column = dilution_column(plan.config, plan.design)
    if not dilution_series(plan.design, column):
        reason = "The sample sheet has no column of RNA amounts; evaluation.dilution names one."
        if column:
            reason = f"The column {column!r} has fewer than two different amounts above zero."
        yield "Dilution regression", reason
    if len(groups) < 2:
        reason = f"It needs two replicate groups, and the study has {'one' if groups else 'none'}."
        yield "Baseline sensitivity", reason


def _why_no_spike_slopes(spikes: dict[str, list[float | None]]) -> str | None:
    if not spikes:
        return (
            "Bias shows only against known concentrations, and no column of the sample sheet is "
            "named after a spiked probeset."
        )
    if len({dose for doses in spikes.values() for dose in doses if dose and dose > 0}) < 2:
        return "The spikes have fewer than two different concentrations above zero."
    return None
