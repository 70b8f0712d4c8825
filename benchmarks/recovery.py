"""The simulated tables of docs/network.md and docs/modules.md. Nothing here is timed.

By default, how well each measure recovers planted edges. With --modules, how well each method
recovers planted modules. With --noise, how often noise gives an edge.
"""

import argparse
from collections.abc import Callable
from functools import partial

import numpy as np
from scipy import stats
from threadpoolctl import threadpool_limits

from benchmarks.harness import heading, row
from celweave.correlation.biweight.estimators import Estimator
from celweave.correlation.biweight.matrix import Correlator
from celweave.network.clustering.resampling import Resampling
from celweave.network.modules import find_modules
from celweave.network.significance import assess_pairs
from celweave.network.stability import adjusted_rand_index
from celweave.network.tree.power import default_power
from celweave.parallel import available_cores, imap
from celweave.settings.network import ModuleSettings
from celweave.simulate.network import simulate_expression

FDR, GENES, MODULES, SEEDS = 0.05, 1000, 5, 10
BIWEIGHT, PEARSON = Estimator("biweight", 0.2), Estimator("pearson", 0.2)
METHODS = {
    "graph": ModuleSettings(),
    "tree": ModuleSettings(method="tree"),
    "untested tree": ModuleSettings(method="tree", test_members=False),
}
SETTINGS = [(12, 0), (12, 0.05), (24, 0), (24, 0.05), (24, 0.1), (100, 0.05), (100, 0.1)]


def bicor_scores(values: np.ndarray) -> np.ndarray:
    """WGCNA's bicor is the cosine of these, gene against gene."""
    centred = values - np.median(values, axis=1, keepdims=True)
    u = centred / (9 * np.median(np.abs(centred), axis=1, keepdims=True))
    scores = centred * np.maximum(0, 1 - u**2) ** 2
    return scores / np.linalg.norm(scores, axis=1, keepdims=True)


def our_edges(values: np.ndarray, measure: Estimator, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """The correlations, and which pairs of the upper triangle celweave calls."""
    r = Correlator(values, measure.name, measure.breakdown).matrix()
    tests = assess_pairs(r, values, measure, FDR, seed)
    return r, tests.mask(r, slice(0, len(r)))[np.triu_indices(len(r), 1)]


def student_edges(r: np.ndarray, samples: int) -> np.ndarray:
    """As with WGCNA's bicorAndPvalue and corAndPvalue."""
    pairs = np.abs(r[np.triu_indices(len(r), 1)], dtype=float)
    p = stats.beta.sf(pairs**2, 0.5, (samples - 2) / 2)
    return stats.false_discovery_control(p) <= FDR


def edges_found(samples: int, outliers: float, seed: int) -> list[list[float]]:
    """For each measure: the edges' precision and recall."""
    values, planted = simulate_expression(GENES, samples, seed, MODULES, outliers)
    true = ((planted[:, None] == planted) & (planted > 0))[np.triu_indices(GENES, 1)]
    scores = bicor_scores(values).astype(np.float32)
    bicor = scores @ scores.T
    results = []
    for _, called in [
        our_edges(values, BIWEIGHT, seed),
        (bicor, student_edges(bicor, samples)),
        our_edges(values, PEARSON, seed),
    ]:
        false_share = (called & ~true).sum() / max(called.sum(), 1)
        results.append([1 - false_share, called[true].mean()])
    return results


def modules_found(samples: int, outliers: float, seed: int) -> list[list[float]]:
    """For each method: the adjusted Rand index, and the share of unrelated genes in a module."""
    values, planted = simulate_expression(GENES, samples, seed, MODULES, outliers)
    r, power, results = Correlator(values).matrix(), default_power(samples, signed=True), []
    for settings in METHODS.values():
        found = find_modules(r, values, settings, Resampling(samples), power=power).clusters.modules
        index = adjusted_rand_index(found[planted > 0], planted[planted > 0])
        results.append([index, np.mean(found[planted == 0] > 0)])
    return results


def recovery(title: str, study: Callable[..., list[list[float]]], names: list[str]) -> None:
    heading(f"{title}, {GENES:,} genes, mean of {SEEDS} seeds", "Samples", "Outliers", *names)
    for samples, outliers in SETTINGS:
        results = imap(partial(study, samples, outliers), range(SEEDS), available_cores())
        means = np.mean(list(results), axis=0)
        row(samples, f"{outliers:.0%}", *(f"{mean:.3f}" for mean in means.T.ravel()))


def noise(genes: int, seeds: int, sizes: list[int]) -> None:
    heading(f"Seeds of {seeds} with any edge, {genes:,} genes", "Samples", "Normal", "t, 3 df")
    for samples in sizes:
        hits = [0, 0]
        for seed in range(seeds):
            rng = np.random.default_rng([genes, samples, seed])
            shape = genes, samples
            for kind, values in enumerate([rng.standard_normal(shape), rng.standard_t(3, shape)]):
                hits[kind] += our_edges(values, BIWEIGHT, seed)[1].any()
        row(samples, *hits)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--noise", nargs=2, type=int, metavar=("GENES", "SEEDS"))
    parser.add_argument("--modules", action="store_true")
    parser.add_argument("--samples", nargs="+", type=int, default=[12, 24, 100])
    arguments = parser.parse_known_args()[0]
    with threadpool_limits(1):
        if arguments.noise:
            noise(*arguments.noise, arguments.samples)
        elif arguments.modules:
            names = [f"{kind}: {name}" for kind in ("Planted", "Unrelated") for name in METHODS]
            recovery("Planted modules", modules_found, names)
        else:
            measures = ("biweight", "bicor", "Pearson")
            names = [f"{kind}: {name}" for kind in ("Precision", "Recall") for name in measures]
            recovery("Planted edges", edges_found, names)


if __name__ == "__main__":
    main()
