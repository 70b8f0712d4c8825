"""Simulated studies, and their modules by the default method."""

import numpy as np

from celweave.correlation.biweight.matrix import Correlator
from celweave.network.clustering.resampling import Resampling
from celweave.network.modules import find_modules
from celweave.settings.network import ModuleSettings


def modules_of(values, correlation="pearson", threads=1, **settings):
    r, resampling = Correlator(values, correlation).matrix(), Resampling(values.shape[1])
    return find_modules(r, values, ModuleSettings(**settings), resampling, threads, power=6)


def nested(samples, seed=1):
    """600 genes. Modules 1 and 2 have 150 each, and the first holds three submodules of 12."""
    rng = np.random.default_rng(seed)
    modules = np.repeat([1, 2, 0], [150, 150, 300])
    submodules = np.repeat([1, 2, 3, 0], [12, 12, 12, 564])
    values = rng.standard_normal((600, samples))
    for labels, strength in [(modules, 1.5), (submodules, 1.0)]:
        activities = rng.standard_normal((labels.max() + 1, samples))
        values += strength * (labels > 0)[:, None] * activities[labels]
    return values, modules, submodules
