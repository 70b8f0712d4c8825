"""The report's comparison of normalizations, after Bolstad et al. (2003)."""

from collections.abc import Iterator

import pandas as pd

from celweave.comparison.report import bias_figures, probe_figures, variance_figures
from celweave.comparison.report.findings import findings
from celweave.comparison.tables import ComparisonTables
from celweave.formats.wording import listed
from celweave.report.citations import BOLSTAD_2003
from celweave.report.method_names import method_label
from celweave.report.section import Heading, Plot, Section, Table

Items = Iterator[Plot | Table | Heading | str]
_SUMMARY_HEADINGS = {
    "method": "Method",
    "rank_variance": "Rank: noise",
    "rank_bias": "Rank: bias",
    "rank_pairwise": "Rank: MA distance",
    "noise": "Noise for the signal kept",
    "signal_kept": "Signal kept",
    "verdict": "In words",
}
_BASELINE_HEADINGS = {
    "method": "Method",
    "baseline": "Baseline",
    "mean_expression": "Mean expression",
    "pct_lower_var_than_unnormalized": "% less variable than unnormalized",
    "pct_lower_var_than_quantile": "% less variable than quantile",
    "total_abs_bias": "Total bias",
    "n_lower_bias_than_unnormalized": "Spikes less biased than unnormalized",
    "n_lower_bias_than_quantile": "Spikes less biased than quantile",
}


def evaluation_section(
    results: ComparisonTables, primary: str, within: str | None, dilution: str | None
) -> Section:
    """`within` and `dilution` name the sheet's columns of batches and of RNA amounts."""
    return Section(
        title="Normalizations compared",
        intro="Normalization should make replicates agree without flattening real differences. "
        "These are the tests of Bolstad et al. (2003), run on this study.",
        findings=findings(results.summary, primary, results.not_computed),
        items=[
            *_ranking(results, within),
            *_probes(results, primary),
            *_variance(results),
            *_bias(results, primary, dilution),
            *_baseline(results),
        ],
        methods=_methods(results.summary),
        citations=[BOLSTAD_2003],
    )


def _ranking(results: ComparisonTables, within: str | None) -> Items:
    summary = results.summary
    if len(summary) > 1:
        yield Plot(
            "ranking",
            "The methods at a glance",
            "The best method is on top. Squeezing all differences would make any method look "
            "quiet, so noise (the median standard deviation of replicates) and MA distance are "
            "divided by the signal kept: the size of a real difference between samples, relative "
            "to unnormalized data. MA distance is the typical log2 shift that remains between two "
            "arrays at a given intensity.",
            variance_figures.ranking(summary),
            ComparisonTables.summary.path,
        )
    caption = "Rank 1 is best. The last column says which gaps are too small to matter."
    yield Table(
        "Ranking", caption, _shown(summary, _SUMMARY_HEADINGS), ComparisonTables.summary.path
    )
    if within:
        yield (
            f"Arrays were normalized separately for each value of {within!r}. Differences "
            "between those batches stay in the data, and count as noise where a replicate group "
            "spans them. Other pairs of arrays are taken from within one batch."
        )
    for analysis, reason in results.not_computed.itertuples(index=False):
        yield f"Not computed: {analysis[0].lower()}{analysis[1:]}. {reason}"


def _probes(results: ComparisonTables, primary: str) -> Items:
    measured, densities = results.drawn, results.densities
    yield Heading("Probes before and after")
    drawn, total = densities["sample"].nunique(), len(results.samples)
    yield Plot(
        "densities",
        "Distributions of probe intensities",
        f"One curve for each {'array' if drawn == total else f'of {drawn} sampled arrays'}. "
        "Where curves lie apart, the arrays differ as a whole. Quantile normalization makes them "
        "equal by construction.",
        probe_figures.densities(densities),
        ComparisonTables.densities.path,
    )
    if not len(measured["none"]["ma_pairs"]):
        return
    arrays = "replicates" if "moments" in measured["none"] else "arrays"
    yield Plot(
        "ma_before",
        "MA plots before normalization",
        f"Each panel compares two {arrays}: for a sample of probes, their log2 ratio (M) against "
        "their mean log2 intensity (A). The smoother should follow zero. If it is shifted, one "
        "array is brighter; if it bends, no single scale factor can mend that.",
        probe_figures.ma_plots(measured, "none", results.samples),
        ComparisonTables.probe_ma.path,
    )
    if len(measured) == 1:
        return
    after = primary if primary != "none" else list(measured)[1]
    yield Plot(
        "ma_after",
        f"MA plots after {method_label(after)} normalization",
        "The same pairs and probes, on the same scale.",
        probe_figures.ma_plots(measured, after, results.samples),
        ComparisonTables.probe_ma.path,
    )
    if len(measured) > 2:
        yield Plot(
            "ma_curves",
            "The MA smoothers under every method",
            "One curve for each of the pairs above. Closer to zero is better.",
            probe_figures.ma_curves(measured),
            ComparisonTables.probe_ma.path,
        )


def _variance(results: ComparisonTables) -> Items:
    curves, pairwise = results.variance_ratios, results.pairwise
    if len(curves) or len(pairwise):
        yield Heading("Variance")
    reading = (
        "Each point is a probeset, with its variance pooled over the replicate groups. Where the "
        "smoother is below zero, the first method of the pair varies less; at -1, by half."
    )
    remarks = {
        "natural": "This scale favours a method that lowers all values.",
        "log2": "The log scale is the fair one for methods with a baseline.",
    }
    if len(curves):
        for scale, remark in remarks.items():
            yield Plot(
                f"variance_{scale}",
                f"Variance between replicates, on the {scale} scale",
                f"{reading} {remark}",
                variance_figures.ratios(results.drawn, curves, scale),
                ComparisonTables.variance_ratios.path,
            )
    if len(pairwise):
        yield Plot(
            "pairwise",
            "Differences that remain between two arrays",
            "The distance of the MA smoother of expression from zero, averaged over up to "
            f"{pairwise.n_pairs.max():,} pairs of arrays. Low and flat is best. Between arrays "
            "that are not replicates, some of it may be biology.",
            variance_figures.distances(pairwise),
            ComparisonTables.pairwise.path,
        )


def _bias(results: ComparisonTables, primary: str, dilution: str | None) -> Items:
    curves, has_slopes = results.dilution_curves, results.summary.spike_slope.notna().any()
    if has_slopes or len(curves):
        yield Heading("Bias")
    if has_slopes:
        slopes = results.spike_in_slopes
        yield Plot(
            "spike_in",
            "Expression against known concentration",
            "A slope of 1 would report fold changes at their true size; background and saturation "
            "usually keep it lower. Zero concentrations are left out.",
            bias_figures.spikes(results.spike_in_values, slopes, primary),
            ComparisonTables.spike_in_values.path,
        )
        yield Table(
            "Spike-in slopes",
            "The pooled slope is of one line through all spikes. A spike with one concentration "
            "has none of its own. The whole table adds standard errors, R², and slopes adjusted "
            "by the median slope of the other probesets, which should be 0.",
            _side_by_side(slopes),
            ComparisonTables.spike_in_slopes.path,
        )
    if len(curves):
        yield Plot(
            "dilution",
            "Expression against the amount of RNA",
            f"Each probeset's slope on the log2 of {dilution!r}, smoothed. Unnormalized "
            "data rise with the amount. Normalizing different amounts together removes that "
            "rise, so a curve away from zero is what a method leaves behind. To keep the rise, "
            "name the column in normalization.within.",
            bias_figures.dilution(curves),
            ComparisonTables.dilution_curves.path,
        )


def _baseline(results: ComparisonTables) -> Items:
    groups, sizes = results.baseline_choice.groups, results.baseline_choice.sizes
    if not groups:
        return
    yield Heading("The choice of a baseline")
    yield (
        f"The non-linear method maps every array to a baseline. Here {sizes[0]} arrays of "
        f"{groups[0]!r} and {sizes[1]} of {groups[1]!r} were normalized together, apart from the "
        "rest, with each possible baseline. The usual rule, the median of the medians, picks "
        f"{results.baseline_choice.median_array!r}."
    )
    yield Plot(
        "baseline_densities",
        "Expression under each baseline",
        "The further the thin curves lie apart, the more the result takes after whichever array "
        "was the baseline. Quantile normalization needs none.",
        bias_figures.baseline_densities(results.baseline_densities),
        ComparisonTables.baseline_densities.path,
    )
    sensitivity = results.baseline_sensitivity
    caption = "Percentages are of probesets; 50 is a draw. A baseline that squeezes the scale "
    caption += "lowers variance at the price of bias. "
    if spikes := sensitivity.n_spikes[0]:
        caption += f"Total bias sums the errors of the log2 ratios of {spikes} spikes."
    else:
        caption += "Bias is not given: it needs spikes that are present in both groups."
    shown = _shown(sensitivity, _BASELINE_HEADINGS)
    yield Table(
        "Variance and bias under each baseline",
        caption,
        shown,
        ComparisonTables.baseline_sensitivity.path,
    )
    points = results.baseline_ma
    on_spikes = " Spikes should stand clear of it; one that a group lacks has no true ratio."
    yield Plot(
        "baseline_ma",
        "The two groups compared, after quantile normalization",
        "Each point is a probeset's ratio between the groups' means. The cloud should lie about "
        "zero." + (on_spikes if points.spike.any() else ""),
        bias_figures.between_groups(points, groups),
        ComparisonTables.baseline_ma.path,
    )


def _methods(summary: pd.DataFrame) -> list[str]:
    criteria = {
        "noise": "variance within replicate groups relative to the signal kept",
        "ma_distance": "the distance of pairwise MA smoothers from zero",
        "bias": "the slope of the spike-ins' log2 expression on log2 concentration",
    }
    used = [words for column, words in criteria.items() if summary[column].notna().any()]
    names = sorted(method_label(method) for method in summary.method if method != "none")
    if not (names and used):
        return []
    return [
        f"Expression after {listed(names)} normalization was compared with unnormalized data by "
        f"{listed(used)} (Bolstad et al. 2003)."
    ]


def _side_by_side(slopes: pd.DataFrame) -> pd.DataFrame:
    """As in the paper: a row for each spike, a column for each method."""
    wide = slopes.pivot(index="probeset", columns="method", values="slope")
    wide = wide.reindex(index=slopes.probeset.unique(), columns=slopes.method.unique())
    return wide.round(3).rename(columns=method_label).reset_index()


def _shown(table: pd.DataFrame, headings: dict[str, str]) -> pd.DataFrame:
    """The chosen columns in words, without those that the design leaves empty."""
    table = table.assign(method=table.method.map(method_label))[list(headings)]
    return table.dropna(axis=1, how="all").round(3).rename(columns=headings)
