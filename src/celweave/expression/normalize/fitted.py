"""Fits any normalization to all arrays, then applies it to one array or one block of probes."""

from collections.abc import Sequence
from dataclasses import replace
from importlib import import_module
from types import ModuleType

import numpy as np
from threadpoolctl import threadpool_limits

from celweave.expression.coded import ProbeArray
from celweave.expression.normalize.invariant_set import invariant_set
from celweave.expression.normalize.options import Model, Options
from celweave.settings.methods import find_method


def fit(method: str, arrays: Sequence[ProbeArray], options: Options, threads: int = 1) -> Model:
    """Learn a small model. `arrays` may read each array on demand: few are held at once."""
    if not find_method(method).uses_subset:
        return module_of(method).fit(arrays, options, threads)
    if options.subset is None:
        options = replace(options, subset=invariant_set(arrays, threads))
    with threadpool_limits(1):  # BLAS's own threads would fight ours, and change the rounding
        return module_of(method).fit(arrays, options, threads)


def map_levels(method: str, model: Model, index: int, array: ProbeArray) -> np.ndarray:
    """The normalized value of each level of array number `index`, before `adjust`."""
    return module_of(method).map_levels(model, index, array)


def log2_levels(method: str, model: Model, index: int, array: ProbeArray) -> np.ndarray:
    return np.log2(map_levels(method, model, index, array))


def couples_arrays(method: str) -> bool:
    """Whether the method's `adjust` must finish its values, with all the arrays at hand."""
    return find_method(method).couples_arrays


def module_of(method: str) -> ModuleType:
    return import_module(find_method(method).module)
