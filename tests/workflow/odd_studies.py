"""Small simulated matrices with the oddities of real ones, each with a sheet and settings."""

import numpy as np
import pandas as pd

from celweave.simulate.network import follow_activities

SETTINGS = {
    "genes": [2, 10, "all"],
    "correlation": ["pearson", "spearman"],
    "breakdown": [0.05, 0.5],
    "fdr": [1e-6, 0.9],
    "edges_per_gene": [1, 1000],
    "signed": [False],
    "power": [1, 2.5, 50],
    "modules": [False],
    "min_module_size": [2, 3, 5],
    "deep_split": [0, 4],
    "merge_height": [0, 1],
    "flag_difference": [0.01, 2],
}


def odd_study(seed):
    """The matrix, the sheet or None, and the network's settings."""
    rng = np.random.default_rng(seed)
    genes = rng.choice([1, 2, 3, 5, 12, 40, 120, 250], p=np.array([1, 2, 2, 2, 3, 6, 10, 6]) / 32)
    samples = rng.choice([3, 8, 8, 9, 9, 12, 12, 12, 20, 20, 35, 70])
    modules = rng.choice([0, 1, 2, 4, 45])
    labels = rng.integers(modules + 1, size=genes)
    values = 8 + follow_activities(labels, rng.standard_normal((modules, samples)), rng)
    for oddity in ODDITIES:
        if rng.random() < 0.15:
            oddity(values, rng)
    matrix = pd.DataFrame(values).add_prefix("g", axis=0).add_prefix("s").rename_axis("gene")
    sheet = _sheet(matrix, rng) if rng.random() < 0.7 else None
    if rng.random() < 0.3:
        matrix.insert(0, "symbol", rng.choice(["", "A", "B /// C", *matrix.index], genes))
    chosen = [key for key in SETTINGS if rng.random() < (0.6 if key == "min_module_size" else 0.2)]
    return matrix, sheet, {key: SETTINGS[key][rng.integers(len(SETTINGS[key]))] for key in chosen}


def _sheet(matrix, rng):
    samples = matrix.shape[1]
    columns = {
        "weight": np.where(rng.random(samples) < 0.2, np.nan, rng.normal(30, 3, samples)),
        "dose": rng.integers(2, size=samples),
        "marker": matrix.iloc[0].to_numpy(),
        "constant": 1,
        "group": rng.choice(["a", "b", "c", ""], samples),
        "batch": np.arange(samples) % rng.integers(1, 4),
        "subject": [f"p{i // 2}" for i in range(samples)],
        "exclude": rng.random(samples) < 0.1,
    }
    kept = {name: column for name, column in columns.items() if rng.random() < 0.4}
    return pd.DataFrame(kept, matrix.columns.rename("sample"))


def _some(values, rng):
    """A mask of a few, many or all genes."""
    return rng.random(len(values)) < rng.choice([0.1, 0.5, 1], p=[0.5, 0.35, 0.15])


def ties(values, rng):
    values[:] = values.round(rng.integers(2))


def floor(values, rng):
    np.maximum(values, rng.choice([7, 7.8]), out=values)


def constant_genes(values, rng):
    values[_some(values, rng)] = 5


def copied_genes(values, rng):
    values[_some(values, rng)] = values[0] * rng.choice([1, -1])


def copied_samples(values, rng):
    values[:, : rng.integers(2, values.shape[1])] = values[:, :1]


def wild_sample(values, rng):
    values[_some(values, rng), -1] += 12


def two_groups(values, rng):
    values[_some(values, rng), : values.shape[1] // 2] += 5


def linear_scale(values, rng):
    values[:] = (2**values).round(rng.choice([0, 3]))


def extreme_values(values, rng):
    values[rng.random(values.shape) < 0.01] = rng.choice([-np.inf, 0, -9999, 1e300])


def tiny_spread(values, rng):
    values[_some(values, rng)] *= rng.choice([1e-8, 1e-200])


def scattered_gaps(values, rng):
    values[rng.random(values.shape) < rng.choice([0.06, 0.3, 0.5])] = np.nan


def disjoint_gaps(values, rng):
    half = values.shape[1] // 2
    values[::2, :half] = values[1::2, -half:] = np.nan


def empty_sample(values, rng):
    values[rng.integers(2) :, 1] = np.nan


ODDITIES = [
    *(ties, floor, constant_genes, copied_genes, copied_samples, wild_sample, two_groups),
    *(linear_scale, extreme_values, tiny_spread),
    *(scattered_gaps, scattered_gaps, disjoint_gaps, empty_sample),
]


def make_tissue_matrix(seed):
    """Six samples each of two tissues. Only the tissue effect is the same for every `seed`."""
    effect = np.outer(np.random.default_rng(0).normal(0, 1.8, 200), np.repeat([0, 1], 6))
    rng = np.random.default_rng(seed)
    values = effect + rng.normal(9, 1, (200, 1)) + rng.normal(0, 0.25, effect.shape)
    return pd.DataFrame(values).add_prefix("s").add_prefix("g", axis=0)
