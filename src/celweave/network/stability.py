"""How far the network changes from one normalization to another."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from celweave.correlation.biweight.estimators import Estimator
from celweave.correlation.biweight.matrix import Correlator
from celweave.correlation.biweight.paired import paired
from celweave.design.roles import Dependence
from celweave.network.clustering.resampling import Resampling
from celweave.network.modules import find_modules
from celweave.network.null import Effort
from celweave.network.rows import map_rows
from celweave.network.significance import assess_pairs
from celweave.network.tree.adjacency import soft_threshold
from celweave.network.tree.power import choose_power
from celweave.settings.network import PairSettings, StabilitySettings

STRONGEST_SHARE = 0.01
AGREEMENT = ["correlation_agreement", "edge_jaccard", "strongest_jaccard", "module_ari"]
_PARTNERS = 8  # of each gene, among the random pairs
_HISTOGRAM_MIDDLES = np.linspace(-0.975, 0.975, 40)


@dataclass(frozen=True)
class SmallNetwork:
    """Pairs are listed as in the upper triangle, row by row."""

    r: np.ndarray  # less their mean
    significant: np.ndarray
    strongest: np.ndarray
    labels: np.ndarray | None
    power: float | None
    random: np.ndarray  # correlations of random pairs among genes of any spread


def small_network(
    values: np.ndarray,
    random_genes: np.ndarray,
    settings: StabilitySettings,
    dependence: Dependence,
    power: float | None,
) -> SmallNetwork:
    """A network of few enough genes to hold in memory. The tree chooses a `power` if need be."""
    pairs, modules = settings.pairs, settings.modules
    matrix = Correlator(values, pairs.correlation, pairs.breakdown).matrix()
    genes, samples = values.shape
    measure = Estimator(pairs.correlation, pairs.breakdown)
    tests = assess_pairs(
        matrix, values, measure, pairs.fdr, settings.seed, 1, Effort.QUICK, dependence
    )
    passing = np.concatenate(map_rows(tests.mask, matrix, genes, 1, ""))
    upper = ~np.tri(genes, dtype=bool)
    r = np.nan_to_num(matrix[upper])
    strength, count = np.abs(r), max(1, int(STRONGEST_SHARE * len(r)))
    strongest = strength >= np.partition(strength, -count)[-count]
    labels = None
    if modules.modules:
        if power is None and modules.method == "tree":
            power, _ = choose_power(modules, soft_threshold(matrix, genes, modules.signed), samples)
        labels = find_modules(
            matrix, values, modules, Resampling(samples, dependence), power=power, divide=False
        ).clusters.modules
    random = _random_pairs(random_genes, pairs)
    return SmallNetwork(r - r.mean(dtype=float), passing[upper], strongest, labels, power, random)


def summary(networks: dict[str, SmallNetwork], reference: str, genes: int) -> pd.DataFrame:
    """A row for each method, against the `reference` method."""
    return pd.DataFrame(
        {
            "method": method,
            "reference": reference,
            "genes": genes,
            "power": network.power,
            "edges": int(network.significant.sum()),
            "modules": None if network.labels is None else int(network.labels.max()),
            **dict(zip(AGREEMENT, compare(network, networks[reference]), strict=True)),
            "random_pairs_mean": network.random.mean(dtype=float),
            "random_pairs_median": float(np.median(network.random)),
            "random_pairs_sd": network.random.std(dtype=float),
        }
        for method, network in networks.items()
    )


def agreement(networks: dict[str, SmallNetwork]) -> pd.DataFrame:
    """A row for each pair of methods."""
    rows = [
        [first, second, *compare(networks[first], networks[second])]
        for first, second in combinations(networks, 2)
    ]
    return pd.DataFrame(rows, columns=["method", "other", *AGREEMENT])


def compare(a: SmallNetwork, b: SmallNetwork) -> list[float]:
    """The values of `AGREEMENT`; NaN where there is nothing to compare."""
    x, y = a.r, b.r
    scale = np.sqrt((x @ x) * (y @ y))
    modules = np.nan
    if a.labels is not None and b.labels is not None and (a.labels.any() or b.labels.any()):
        modules = adjusted_rand_index(a.labels, b.labels)
    return [
        x @ y / scale if scale else np.nan,
        _jaccard(a.significant, b.significant),
        _jaccard(a.strongest, b.strongest),
        modules,
    ]


def adjusted_rand_index(a: np.ndarray, b: np.ndarray) -> float:
    """1 for the same partition, about 0 for unrelated ones. Labels are whole numbers from 0."""

    def pairs(labels: np.ndarray) -> float:
        sizes = np.unique(labels, return_counts=True)[1]
        return float(sizes @ (sizes - 1) / 2)

    expected = pairs(a) * pairs(b) / (len(a) * (len(a) - 1) / 2)
    most = (pairs(a) + pairs(b)) / 2
    return (pairs(a * (b.max() + 1) + b) - expected) / (most - expected) if most > expected else 1.0


def random_histograms(networks: dict[str, SmallNetwork]) -> pd.DataFrame:
    """For each method, the share of its random pairs at each correlation."""
    table = pd.DataFrame({"correlation": _HISTOGRAM_MIDDLES})
    for method, network in networks.items():
        counts, _ = np.histogram(network.random, len(table), (-1, 1))
        table[method] = counts / max(1, len(network.random))
    return table


def _random_pairs(values: np.ndarray, pairs: PairSettings) -> np.ndarray:
    """Correlations of each row with the next few, for rows that are in random order."""
    shifts = range(1, min(_PARTNERS, len(values) // 2) + 1)
    r = [paired(values, np.roll(values, s, 0), pairs.correlation, pairs.breakdown) for s in shifts]
    found = np.concatenate(r)
    return found[np.isfinite(found)]


def _jaccard(a: np.ndarray, b: np.ndarray) -> float:
    either = np.count_nonzero(a | b)
    return np.count_nonzero(a & b) / either if either else np.nan
