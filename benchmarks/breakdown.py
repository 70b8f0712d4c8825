"""Owen's study: its time against R's biwt, and the tables and figures of docs/breakdown.md."""

import argparse
import shutil
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from benchmarks.harness import Measurement, best_of, compare, heading, measure_r, row, scratch
from celweave.breakdown import limits as breakdown_limits
from celweave.breakdown.report import figures
from celweave.breakdown.study import (
    CORRELATIONS,
    DISTRIBUTIONS,
    ESTIMATORS,
    SIZES,
    simulate_estimates,
    summarize_estimates,
)
from celweave.breakdown.trials import (
    contaminated,
    normal_pairs,
    scattered_outliers,
)
from celweave.report.saving import save_figure
from celweave.report.style import new_figure, styled

HER_REPETITIONS = 500
PEER = """
suppressMessages(library(biwt))
words <- strsplit(readLines("pairs.txt"), " ")
pairs <- lapply(words, function(v) matrix(as.numeric(v), 2, byrow=TRUE))
fit <- function(x, r) {
  start <- list(center=apply(x, 1, median), cov=diag(apply(x, 1, mad)^2))
  tryCatch(cov2cor(biwt.est(x, r, start)$biwt.sig)[1, 2], error=function(e) NA)
}
time <- system.time(r <- sapply(pairs, function(x) sapply(c(0.1, 0.2, 0.4), fit, x=x)))
cat(time[["elapsed"]], ifelse(is.na(r), "nan", r))
"""


def against_biwt(repetitions: int) -> None:
    """R fits a few repetitions of each of her settings; its time is scaled to all of them."""
    rng = np.random.default_rng(1)
    sets = [
        contaminated(
            normal_pairs(rng, repetitions, n, rho), scattered_outliers(rng, repetitions, m)
        )
        for rho, n in product(CORRELATIONS, SIZES)
        for m in (0, 1, n // 5)
    ]
    folder = scratch("breakdown")
    lines = (" ".join(map(str, pair.ravel())) for points in sets for pair in points.swapaxes(0, 1))
    (folder / "pairs.txt").write_text("\n".join(lines) + "\n")
    seconds, *theirs = map(float, measure_r(PEER, folder).output.split())
    biweights = ESTIMATORS[:3]
    ours = np.concatenate([np.transpose([fit(points) for fit in biweights]) for points in sets])
    agreement = f"{np.mean(np.abs(ours.ravel() - theirs) < 1e-3):.1%} of fits within 0.001"

    heading("Owen's study (simulated), on one core")
    whole = best_of(lambda: summarize_estimates(simulate_estimates(HER_REPETITIONS, seed=1)))
    peer = Measurement(seconds * HER_REPETITIONS / repetitions)
    name = f"biwt, scaled from {repetitions} repetitions"
    compare("54,000 biweight fits", whole, name, peer, agreement=agreement)


def print_study(study: pd.DataFrame) -> None:
    cells = study[study["rho"] == 0.8].set_index(["distribution", "n", "estimator"])
    names = [label for label, _, _ in figures.ESTIMATORS.values()]
    heading("Bias (efficiency) at a correlation of 0.8, simulated", "Data", "Samples", *names)
    for distribution, n in product(DISTRIBUTIONS, ("20", "500")):
        found = [cells.loc[(distribution, n, name)] for name in figures.ESTIMATORS]
        texts = (f"{cell['bias']:.3f} ({cell['efficiency']:.2f})" for cell in found)
        row(figures.DISTRIBUTIONS[distribution], n, *texts)


def print_limits(limits: pd.DataFrame) -> None:
    sizes = breakdown_limits.SIZES
    heading(
        "Limits by sample size, simulated", "Measure", "Breakdown", *(f"n = {n}" for n in sizes)
    )
    measures = {
        "scattered_share": "Scattered outliers withstood",
        "clustered_share": "Clustered outliers withstood",
        "precision": "Precision on clean data",
    }
    for (column, label), (breakdown, part) in product(
        measures.items(), limits.groupby("breakdown")
    ):
        row(label, breakdown, *(f"{value:.0%}" for value in part[column]))


def functions_figure() -> Figure:
    """Her figures 2.1 to 2.3."""
    u = np.linspace(-1.5, 1.5, 301)
    inside = np.maximum(1 - u**2, 0)
    curves = {"Loss": (1 - inside**3) / 6, "Influence": u * inside**2, "Weight": inside**2}
    figure, axes = new_figure(1, 3, height=2.0)
    for panel, (title, curve) in zip(axes, curves.items(), strict=True):
        panel.plot(u, curve)
        panel.set(title=title, xlabel="Distance over the tuning constant")
    return figure


@styled
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repetitions", type=int, default=5000)
    parser.add_argument("--peer-repetitions", type=int, default=5)
    parser.add_argument("--images", type=Path, help="a folder for the figures, such as docs/images")
    arguments = parser.parse_args()

    against_biwt(arguments.peer_repetitions)
    study = summarize_estimates(simulate_estimates(arguments.repetitions, seed=1))
    limits = breakdown_limits.simulate_limits(arguments.repetitions, seed=1)
    print_study(study)
    print_limits(limits)
    if not arguments.images:
        return
    drawn = {
        "functions": functions_figure(),
        "bias": figures.bias_figure(study),
        "estimates": figures.estimates_figure(simulate_estimates(HER_REPETITIONS, 1), "random20"),
        "limits": figures.limits_figure(limits),
    }
    folder = scratch("breakdown")
    for name, figure in drawn.items():
        save_figure(figure, folder, name)
        shutil.copy(folder / f"{name}.png", arguments.images / f"breakdown_{name}.png")


if __name__ == "__main__":
    main()
