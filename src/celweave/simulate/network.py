"""Simulated expression with planted co-expression modules."""

import numpy as np

MODULE_SHARE = 0.6  # of the genes; the rest vary on their own


def simulate_expression(
    n_genes: int, n_samples: int, seed: int = 1, n_modules: int = 8, outlier_share: float = 0.0
) -> tuple[np.ndarray, np.ndarray]:
    """Log2 values, genes x samples, and each gene's module (0 for none, 1 for the largest).

    `outlier_share` of the values are moved by 4 to 8 of their gene's standard deviations.
    """
    rng = np.random.default_rng(seed)
    modules = assign_modules(n_genes, n_modules, MODULE_SHARE, rng)
    values = follow_activities(modules, rng.standard_normal((n_modules, n_samples)), rng)
    wild = rng.choice(values.size, round(outlier_share * values.size), replace=False)
    values.flat[wild] += rng.choice([-1, 1], len(wild)) * rng.uniform(4, 8, len(wild))
    values *= rng.lognormal(np.log(0.5), 0.3, (n_genes, 1))
    values += rng.normal(8, 1.5, (n_genes, 1))
    return values, modules


def assign_modules(
    n_genes: int, n_modules: int, share: float, rng: np.random.Generator
) -> np.ndarray:
    """Module labels in random order. The largest module is five times the smallest."""
    weights = np.geomspace(5, 1, n_modules)
    sizes = (share * n_genes * weights / weights.sum()).astype(int)
    labels = np.repeat(np.arange(n_modules + 1), [n_genes - sizes.sum(), *sizes])
    return rng.permutation(labels)


def follow_activities(
    modules: np.ndarray, activities: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Genes of unit variance that follow their module's activity, from loosely to closely."""
    closeness = np.where(modules > 0, rng.uniform(0.6, 0.97, len(modules)), 0)
    values = rng.standard_normal((len(modules), activities.shape[1]))
    values *= np.sqrt(1 - closeness**2)[:, None]
    for module, activity in enumerate(activities, 1):
        members = modules == module
        values[members] += np.outer(closeness[members], activity)
    return values
