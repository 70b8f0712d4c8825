"""The normalizations by name. Planning a run reads this, so it imports nothing heavy.

A method's module has `fit(arrays, options, threads) -> model` and
`map_levels(model, index, array) -> levels`, both on the linear scale. One that couples arrays also
has `adjust(model, block, threads)`, which changes log2 values in place.
"""

from dataclasses import dataclass

from celweave.errors import InputError, did_you_mean


@dataclass(frozen=True)
class Method:
    module: str
    uses_subset: bool = False  # fits curves to the log intensities of the invariant set
    uses_baseline: bool = False
    uses_scaling_probes: bool = False
    couples_arrays: bool = False  # a probe's result depends on its values in the other arrays


_HERE = "celweave.expression.normalize"
METHODS = {
    "quantile": Method(f"{_HERE}.quantile"),
    "cyclic_loess": Method(f"{_HERE}.cyclic_loess", uses_subset=True, couples_arrays=True),
    "contrast": Method(f"{_HERE}.contrast", uses_subset=True),
    "scaling": Method(f"{_HERE}.scaling", uses_baseline=True, uses_scaling_probes=True),
    "nonlinear": Method(f"{_HERE}.nonlinear", uses_subset=True, uses_baseline=True),
    "none": Method(f"{_HERE}.none"),
}
BASELINES = ("median_array", "probewise_mean", "probewise_median")


def find_method(name: str) -> Method:
    if name not in METHODS:
        remedy = f"{did_you_mean(str(name), METHODS)}Choose one of {', '.join(METHODS)}."
        raise InputError("method", f"there is no normalization named {name!r}", remedy)
    return METHODS[name]
