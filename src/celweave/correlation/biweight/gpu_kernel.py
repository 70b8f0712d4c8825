"""One GPU thread takes one pair through `arithmetic`."""

import warnings
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numba import cuda

from celweave.correlation.biweight import arithmetic
from celweave.correlation.biweight.arithmetic import RUNNING, STATE
from celweave.correlation.biweight.tracing import compile_for

WARP = 32  # genes in a panel, so that neighbouring threads read neighbouring values

# The tile in the matrix's last corner is small, and users can do nothing about that.
warnings.filterwarnings("ignore", ".*Grid size .* low occupancy")


def _on_device(function: Callable[..., Any]) -> Any:
    if getattr(numba.config, "ENABLE_CUDASIM", False):  # kernels run as Python
        quiet = np.errstate(all="ignore")(function)
        return lambda arguments: tuple(map(np.float32, quiet(*arguments)))
    # Only numba-cuda has all of these, and not the CUDA target that comes with numba.
    from numba.cuda import extending, types
    from numba.cuda.types import float32  # type: ignore[attr-defined, unused-ignore]

    return compile_for(function, float32, types, extending.intrinsic)


_survey, _start = _on_device(arithmetic.survey), _on_device(arithmetic.start)
_transform, _weigh = _on_device(arithmetic.transform), _on_device(arithmetic.weigh)
_accumulate, _advance = _on_device(arithmetic.accumulate), _on_device(arithmetic.advance)
_reweigh, _accelerate = _on_device(arithmetic.reweigh), _on_device(arithmetic.accelerate)
_forecast = _on_device(arithmetic.forecast)


@cuda.jit
def solve(
    panels: np.ndarray,
    samples: int,
    top: int,
    left: int,
    height: int,
    width: int,
    scale: float,
    kept: float,
    out: np.ndarray,
) -> None:
    column, row = cuda.grid(2)  # type: ignore[call-arg, var-annotated, unused-ignore]
    if row >= height or column >= width:
        return
    # The earlier gene is always x, so a pair has one value wherever it is asked for.
    i, j = min(top + row, left + column), max(top + row, left + column)
    length = samples * WARP
    x, y = panels[i // WARP * length + i % WARP :], panels[j // WARP * length + j % WARP :]
    zero = np.float32(0)
    # A `for` over a range would cost as many integer instructions as the sums take.
    totals, at = (zero, zero, zero, zero), 0
    while at < length:
        totals = _survey((totals, x[np.uint64(at)], y[np.uint64(at)], scale))
        at += WARP
    state, outcome = _start((totals, scale, kept)), np.float32(RUNNING)
    while outcome == RUNNING:
        sums, at = (zero, zero, zero, zero, zero, zero, zero), 0
        while at < length:
            point = _transform((x[np.uint64(at)], y[np.uint64(at)], state))
            sums = _accumulate((sums, _weigh((point,))))
            at += WARP
        reweighed = _reweigh((state, sums))
        accelerated = _accelerate((state, reweighed))
        new = _advance((state, accelerated, _forecast((state, reweighed, accelerated))))
        state, outcome = new[:STATE], new[STATE]
    out[row * width + column] = outcome
