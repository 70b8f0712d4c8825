"""The simulations behind the choice of breakdown, as Python users get them."""

from celweave.breakdown.report import figures
from celweave.breakdown.tables import BreakdownTables
from celweave.errors import InputError
from celweave.report.display import Displayed, Figure, Overview, styled


class Breakdown(BreakdownTables, Displayed):
    """How many outliers each estimator withstands, and at what cost, by simulation.

    These DataFrames are the files `evaluation/breakdown_*.tsv`:

    - `advice`: the estimators at this study's size, and the share of its pairs that exceed each.
    - `limits`: the outliers withstood and the precision, by sample size.
    - `study`, `estimates`: the bias and efficiency in Owen's (2010) design, and each repetition.
    """

    @property
    def samples(self) -> int:
        """The study's own size, which is the only one at which Pearson's limits are simulated."""
        return int(self.limits.loc[self.limits["estimator"] == "pearson", "n"].item())

    @styled
    def plot_limits(self) -> Figure:
        """The outliers withstood and the precision by sample size, with this study's marked."""
        return figures.limits_figure(self.limits, self.samples)

    @styled
    def plot_bias(self) -> Figure:
        """Each estimator's bias with no outlier, with one and with 20%."""
        return figures.bias_figure(self.study)

    @styled
    def plot_estimates(self, distribution: str = "random20") -> Figure:
        """The estimators against each other, on "normal", "one_wild" or "random20" data."""
        if distribution not in figures.DISTRIBUTIONS:
            remedy = f"Choose one of {', '.join(figures.DISTRIBUTIONS)}."
            raise InputError("distribution", f"{distribution!r} is not known", remedy)
        return figures.estimates_figure(self.estimates, distribution)

    def _overview(self) -> Overview:
        lines = []
        if self.has("limits"):
            lines.append(f"The outliers that each estimator withstands at {self.samples:,} samples")
        return Overview("Breakdown (simulated)", lines, self.advice if self.has("advice") else None)
