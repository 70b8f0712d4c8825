"""The comparison of normalizations as a Python user gets it."""

from typing import Literal

from celweave.comparison.report import bias_figures, probe_figures, variance_figures
from celweave.comparison.tables import ComparisonTables
from celweave.enrichment.report.figures import method_figure
from celweave.errors import InputError
from celweave.formats.wording import listed
from celweave.report.display import Displayed, Figure, Overview, styled


class Evaluation(ComparisonTables, Displayed):
    """The normalizations compared, after Bolstad et al. (2003): `celweave.load(...).evaluation`.

    The tables are DataFrames with the columns of their files (see docs/evaluation.md), and are
    read when first used. One that the design does not allow is empty. Each `plot_` method returns
    a matplotlib figure, or raises `InputError` if there is nothing to draw. `plot_ma`,
    `plot_ma_curves` and `plot_variance` need the run's `work/`.

    Attributes:
        summary: Each method's ranks, scores and verdict, the best first.
        not_computed: Each analysis that the study does not allow, with the reason.
        method_scores: With gene sets, how well each method's correlations predict them.
        densities: The density of log2 probe intensities, by method and array.
        probe_ma: The MA smoothers of pairs of arrays.
        variance: Each probeset's mean and variance within replicates, by method.
        variance_ratios: The smoothed ratio of those variances between two methods.
        pairwise: How far the MA smoothers of expression lie from zero, by intensity.
        spike_in_slopes, spike_in_values: Expression against known concentrations.
        dilution_slopes, dilution_curves: Expression against the amount of RNA.
        baseline_sensitivity, baseline_densities, baseline_ma: The non-linear method under each
            possible baseline, on two groups of replicates.
    """

    @styled
    def plot_ranking(self) -> Figure:
        """Each method's noise, MA distance, signal kept and bias; the best is on top."""
        return variance_figures.ranking(self.summary)

    @styled
    def plot_method_scores(self) -> Figure:
        """With gene sets: the known biology under each method, and how much of a gap is noise."""
        self._require(len(self.method_scores), "gene set of a size to score")
        return method_figure(self.method_scores)

    @styled
    def plot_densities(self) -> Figure:
        """The distribution of each array's probes, under each method."""
        return probe_figures.densities(self.densities)

    @styled
    def plot_ma(self, method: str = "none") -> Figure:
        """MA plots of pairs of arrays after `method`, which is one of `methods`."""
        self._require(len(self.pairwise), "pair of arrays")
        return probe_figures.ma_plots(self.drawn, self._known(method), self.samples)

    @styled
    def plot_ma_curves(self) -> Figure:
        """The smoothers of those MA plots, under every method."""
        self._require(len(self.pairwise), "pair of arrays")
        return probe_figures.ma_curves(self.drawn)

    @styled
    def plot_variance(self, scale: Literal["log2", "natural"] = "log2") -> Figure:
        """The ratio of two methods' variances within replicates, on that `scale`."""
        if scale not in ("log2", "natural"):
            raise InputError("scale", f"is {scale!r}", "Choose log2 or natural.")
        self._require(len(self.variance_ratios), "replicates under two methods")
        return variance_figures.ratios(self.drawn, self.variance_ratios, scale)

    @styled
    def plot_pairwise(self) -> Figure:
        """The differences that remain between two arrays, by intensity."""
        self._require(len(self.pairwise), "pair of arrays")
        return variance_figures.distances(self.pairwise)

    @styled
    def plot_spike_in(self, method: str | None = None) -> Figure:
        """The spikes' expression under `method`, by default the best; and all methods' slopes."""
        self._require(self.summary["spike_slope"].count(), "spike-ins")
        method = self._known(method or self.summary["method"][0])
        return bias_figures.spikes(self.spike_in_values, self.spike_in_slopes, method)

    @styled
    def plot_dilution(self) -> Figure:
        """The smoothed slope of expression on the amount of RNA, under each method."""
        self._require(len(self.dilution_curves), "dilution series")
        return bias_figures.dilution(self.dilution_curves)

    @styled
    def plot_baseline_densities(self) -> Figure:
        """The distribution of expression under each possible baseline."""
        self._require(len(self.baseline_densities), "two groups of replicates")
        return bias_figures.baseline_densities(self.baseline_densities)

    @styled
    def plot_baseline_ma(self) -> Figure:
        """The two groups of the baseline tables against each other, spikes marked."""
        self._require(len(self.baseline_ma), "two groups of replicates")
        groups = self.baseline_choice.groups if self.has("baseline_choice") else []
        return bias_figures.between_groups(self.baseline_ma, groups)

    def _known(self, method: str) -> str:
        if method not in self.methods:
            remedy = f"Choose from {', '.join(self.methods)}."
            raise InputError("method", f"{method!r} was not compared", remedy)
        return method

    def _require(self, count: int, what: str) -> None:
        if not count:
            raise InputError("The study", f"has no {what} to draw", "`not_computed` says why.")

    def _overview(self) -> Overview:
        title = "Normalizations compared"
        if not self.has("summary"):
            return Overview(title, ["They have not been compared. That takes CEL files."])
        ranks = self.summary[["method", "rank_variance", "rank_bias", "rank_pairwise", "verdict"]]
        lines = [f"The best first: {listed(list(ranks['method']))}."]
        return Overview(title, lines, ranks.dropna(axis=1, how="all"))
