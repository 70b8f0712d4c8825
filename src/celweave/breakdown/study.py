"""Owen's (2010) simulation study: the bias and efficiency of the biweight and of Pearson."""

from itertools import product

import numpy as np
import pandas as pd

from celweave.breakdown import trials
from celweave.breakdown.trials import PEARSON, biweights, relative_precision
from celweave.parallel import imap

CORRELATIONS = (0.3, 0.5, 0.8)
DISTRIBUTIONS = ("normal", "one_wild", "random20")
SIZES = (20, 50, 100, 500)
ESTIMATORS = (*biweights(0.1, 0.2, 0.4), PEARSON)


def simulate_estimates(
    repetitions: int, seed: int, own_size: int | None = None, threads: int = 1
) -> pd.DataFrame:
    """One row for each repetition of each setting, with a column for each estimator."""

    def simulate(setting: tuple[float, str, int]) -> pd.DataFrame:
        rho, distribution, n = setting
        # Past Owen's largest size, estimates are so precise that fewer repetitions do.
        count = max(20, repetitions * SIZES[-1] // max(n, SIZES[-1]))
        # A stream for each setting, so that none depends on which others run.
        rng = np.random.default_rng([seed, round(100 * rho), DISTRIBUTIONS.index(distribution), n])
        wild = {"normal": 0, "one_wild": 1, "random20": round(0.2 * n)}[distribution]
        clean = trials.normal_pairs(rng, count, n, rho)
        points = trials.contaminated(clean, trials.scattered_outliers(rng, count, wild))
        estimates = {estimator.name: estimator(points) for estimator in ESTIMATORS}
        return pd.DataFrame({"rho": rho, "distribution": distribution, "n": n, **estimates})

    sizes = sorted({*SIZES, own_size}) if own_size else SIZES
    settings = list(product(CORRELATIONS, DISTRIBUTIONS, sizes))
    return pd.concat(imap(simulate, settings, threads, "Owen's study"), ignore_index=True)


def summarize_estimates(estimates: pd.DataFrame) -> pd.DataFrame:
    """Her tables A.1 and A.2. As there, n = `all` pools her four sizes."""
    rows = []
    for (rho, distribution), setting in estimates.groupby(["rho", "distribution"]):
        pooled = ("all", setting[setting["n"].isin(SIZES)])
        for (n, part), estimator in product([pooled, *setting.groupby("n")], ESTIMATORS):
            r = part[estimator.name].to_numpy()
            precision, error = relative_precision(r, part[PEARSON.name].to_numpy())
            rows.append(
                {
                    "rho": rho,
                    "distribution": distribution,
                    "n": str(n),
                    "estimator": estimator.name,
                    "repetitions": len(r),
                    "mean": r.mean(),
                    "sd": r.std(ddof=1),
                    "bias": r.mean() - rho,
                    "bias_se": r.std(ddof=1) / np.sqrt(len(r)),
                    # Her table holds a ratio of standard deviations, whatever her text says.
                    "efficiency": np.sqrt(precision),
                    "efficiency_se": error / (2 * np.sqrt(precision)),
                }
            )
    return pd.DataFrame(rows)
