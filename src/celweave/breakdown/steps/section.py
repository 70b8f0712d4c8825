"""The advice on the breakdown, and the report's section on it and on the correlations."""

from pathlib import Path

import numpy as np

from celweave.breakdown.advice import SAMPLED_GENES, weigh_estimators
from celweave.breakdown.report.section import advise, breakdown_items
from celweave.breakdown.result import Breakdown
from celweave.correlation.report.section import correlation_section
from celweave.correlation.result import Correlation
from celweave.formats.results import read_result
from celweave.report.section import write_section
from celweave.report.style import styled
from celweave.store.expression import read_expression


@styled
def write_biweight_section(
    chosen: Path,
    nodes: Path,
    modules: Path,
    page: Path,
    figures: Path,
    folder: Path,
    to: Path,
    group: int | None,
    seed: int,
) -> None:
    """`group` is the size of the smallest group of replicates, if the study has groups."""
    correlation, breakdown = Correlation(folder), Breakdown(folder)
    subgroups = read_result(modules, text=["subgroup_samples"]).query("kind == 'subgroup'")
    # What stands out in a subgroup's genes is no fault, so it must not call for a higher breakdown.
    others = np.flatnonzero(~read_result(nodes)["module"].isin(subgroups["module"]))
    values = read_expression(
        chosen, np.random.default_rng(seed).permutation(others)[:SAMPLED_GENES]
    ).values
    breakdown.advice = weigh_estimators(breakdown.limits, values, seed)
    section = correlation_section(correlation)
    sizes = [len(names.split("; ")) for names in subgroups["subgroup_samples"]]
    section.findings.append(advise(breakdown.advice, correlation.summary, group, sizes))
    section.items += breakdown_items(breakdown)
    breakdown.save(to, Breakdown.advice)
    write_section(section, page, figures, figures.relative_to(to).as_posix())
