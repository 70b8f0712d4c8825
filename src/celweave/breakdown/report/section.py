"""The part of the report that advises on the breakdown, with the simulations behind the advice."""

from collections.abc import Sequence

import pandas as pd

from celweave.breakdown.advice import TOLERATED_PAIRS, least_sufficient, much_more_precise
from celweave.breakdown.report.figures import DISTRIBUTIONS, SHOWN_RHO
from celweave.breakdown.result import Breakdown
from celweave.correlation.tables import Summary
from celweave.formats.wording import counted, percent
from celweave.report.section import Finding, Heading, Plot, Table

_SHOWN_COLUMNS = ["rho", "distribution", "n", "estimator", "bias", "bias_se", "efficiency"]
_LESSONS = {
    "normal": "On clean data the lower breakdowns follow Pearson closely.",
    "one_wild": "One wild sample throws Pearson far off, and leaves the biweights unmoved.",
    "random20": "With few samples, a breakdown equal to the share of outliers is not enough.",
}


def advise(
    choices: pd.DataFrame,
    summary: Summary,
    smallest_group: int | None,
    subgroups: Sequence[int] = (),
) -> Finding:
    """Whether the estimator in use suits the data, and if not, which would.

    `subgroups` has the number of samples behind each subgroup module.
    """
    # In theory the biweight may set aside any group up to its breakdown.
    most = summary.breakdown * summary.samples if summary.estimator == "biweight" else 0
    hidden = [size for size in subgroups if size <= most]
    finding = _advise_on_faults(choices, summary, smallest_group, bool(hidden))
    if not hidden:
        return finding
    sizes = " to ".join(map(str, sorted({min(hidden), max(hidden)})))
    text = (
        f" But the biweight can also set aside a real subgroup, and here {sizes} samples stand out "
        f"together in {counted(len(hidden), 'module')}. Those modules were found apart from the "
        "correlations, and their genes may share no edge. For such edges, run again with "
        "network.correlation: pearson."
    )
    return Finding(finding.text + text, finding.warning)


def _advise_on_faults(
    choices: pd.DataFrame, summary: Summary, smallest_group: int | None, hides_subgroups: bool
) -> Finding:
    is_biweight = summary.estimator == "biweight"
    name, subject = summary.estimator, f"{summary.estimator.title()}'s correlation"
    if is_biweight:
        name = f"biweight_{summary.breakdown:g}"
        subject = f"the biweight at breakdown {summary.breakdown:g}"
    used = choices.set_index("estimator").loc[name]
    withstood = int(used["scattered_outliers"])
    text = f"With {summary.samples:,} samples, {subject} {_abilities(used)}."
    share = percent(used["pairs_beyond"]) if used["pairs_beyond"] else "none"
    too_many = f"more than {withstood}" if withstood else "one"
    beyond = f"{share} of the gene pairs examined have {too_many}"
    if used["pairs_beyond"] > TOLERATED_PAIRS or (is_biweight and not withstood):
        return _advise_higher(
            f"{text} {beyond.capitalize()}.", choices, is_biweight, smallest_group
        )
    if (lower := much_more_precise(choices, used)) is not None:
        return Finding(
            f"{text} That is more than these data need, and the lost precision costs edges. "
            f"Consider network.breakdown: {lower['breakdown']:g}, which {_abilities(lower)}.",
            warning=True,
        )
    if used["pairs_beyond"] and not withstood:
        return Finding(f"{text} Only {beyond}, but their correlations cannot be trusted.")
    if hides_subgroups:
        return Finding(f"{text} That covers the scattered outliers: {beyond}.")
    text += f" That suits these data: {beyond}."
    if is_biweight and smallest_group and withstood >= smallest_group:
        text += (
            f" The price is that a large, real change in just one group of {smallest_group} "
            "can be set aside too, as if it were outliers."
        )
    return Finding(text)


def _advise_higher(
    text: str, choices: pd.DataFrame, is_biweight: bool, smallest_group: int | None
) -> Finding:
    better = least_sufficient(choices)
    if better is None:
        return Finding(f"{text} No breakdown covers them: look for subsets of samples.", True)
    setting = f"network.breakdown: {better['breakdown']:g}"
    if not is_biweight:
        setting = f"network.correlation: biweight with {setting}"
    if smallest_group and better["scattered_outliers"] >= smallest_group:
        return Finding(
            f"{text} They may be real differences between groups. Setting {setting} would cover "
            f"them, but could discard a whole group of {smallest_group} replicates as outliers."
        )
    return Finding(f"{text} Consider {setting}, which {_abilities(better)}.", warning=True)


def _abilities(choice: pd.Series) -> str:
    count = int(choice["scattered_outliers"])
    wild = f"up to {counted(count, 'wild sample')}" if count else "no wild sample"
    text = f"withstands {wild} in a gene pair"
    if choice["clustered_outliers"] < count:
        text += f" ({int(choice['clustered_outliers']) or 'none'} if they lie together)"
    if choice["precision"] == 1:
        return text
    return f"{text}, and on clean data has {percent(choice['precision'])} of Pearson's precision"


def breakdown_items(result: Breakdown) -> list[Plot | Table | Heading | str]:
    return [
        Heading("Choosing the breakdown"),
        "The breakdown is the share of outlying samples that the biweight withstands in theory. "
        "A higher one costs precision. What it withstands in practice was found by simulation.",
        Table(
            f"The choices at {result.samples:,} samples (simulated)",
            "precision: Pearson's variance over the estimator's, on clean data. "
            "scattered_outliers and clustered_outliers: the most that move a correlation of 0.8 by "
            "no more than 0.1 on average. pairs_beyond: the share of this study's gene pairs that "
            "hold more outliers than scattered_outliers.",
            result.advice.round(3),
            Breakdown.advice.path,
        ),
        Plot(
            "practical_breakdown",
            "Practical breakdown and efficiency by sample size (simulated)",
            "Left: the share of samples that can be wild before the estimate moves by 0.1. "
            "Middle: the same for outliers that lie together, 3 standard deviations out and "
            "across the trend, as a bad batch might. Right: precision on clean data, with two "
            "standard errors. Dotted lines mark the nominal breakdown and the large-sample limit.",
            result.plot_limits(),
            Breakdown.limits.path,
        ),
        Heading("Owen's study"),
        "Owen (2010) compared the biweight with Pearson on simulated normal pairs, with no "
        "outlier, with one, and with a fifth of the samples replaced by outliers. Her design is "
        "repeated here. It does not use this study's data.",
        Plot(
            "study_bias",
            "Bias by sample size (simulated)",
            "Each mark is the mean estimate less the true correlation (0.3, 0.5 or 0.8), so zero "
            "is best. The lower row magnifies, and leaves out estimators that fail at every size.",
            result.plot_bias(),
            Breakdown.study.path,
        ),
        *(_estimates_plot(result, distribution) for distribution in DISTRIBUTIONS),
        Table(
            "Bias and efficiency (simulated)",
            "Efficiency is Pearson's standard deviation over the estimator's: above 1 is steadier "
            "than Pearson. n = all pools 20, 50, 100 and 500. Filter by, say, one_wild pearson.",
            result.study[_SHOWN_COLUMNS].round(4),
            Breakdown.study.path,
        ),
    ]


def _estimates_plot(result: Breakdown, distribution: str) -> Plot:
    return Plot(
        f"study_{distribution}",
        f"{DISTRIBUTIONS[distribution]}: estimates of a correlation of {SHOWN_RHO} (simulated)",
        "On the diagonal, each estimator's histogram, with a line at the truth. Below it, one "
        "estimator against another on the same data; above it, their correlation. "
        + _LESSONS[distribution],
        result.plot_estimates(distribution),
        Breakdown.estimates.path,
    )
