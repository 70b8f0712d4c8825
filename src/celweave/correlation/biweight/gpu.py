"""The fast path on an NVIDIA GPU: hands tiles to `gpu_kernel` and brings them back."""

from collections import deque
from contextlib import suppress
from importlib import import_module
from math import ceil
from threading import Lock
from typing import Any

import numpy as np

from celweave.correlation.biweight.panels import to_panels
from celweave.correlation.biweight.tiles import TILE
from celweave.correlation.biweight.tuning import tuning_constant
from celweave.errors import InputError

TILE_WIDTH = 8 * TILE  # two million pairs in a launch
_ROWS_PER_BLOCK = 4
_LAUNCHING = Lock()


def check_gpu() -> None:
    """Refuse if there is no GPU to use."""
    remedy = "Run pip install '.[gpu]' in celweave's clone, or use the device cpu."
    try:
        from celweave.correlation.biweight.gpu_kernel import cuda
    except ImportError as error:
        raise InputError("device", "gpu needs numba-cuda, which is missing", remedy) from error
    if not cuda.is_available():
        remedy = "Run on a machine with an NVIDIA GPU and its driver, or use the device cpu."
        raise InputError("device", "gpu was asked for, and no CUDA device answers", remedy)
    if nvrtc := _compiler():
        require_new_enough(cuda.get_current_device().compute_capability, nvrtc.get_supported_ccs())


def require_new_enough(card: tuple[int, int], supported: list[tuple[int, int]]) -> None:
    """Both are compute capabilities. CUDA 13 starts at 7.5, and so has dropped the V100."""
    if tuple(card) < min(supported):
        has, needs = (".".join(map(str, version)) for version in (card, min(supported)))
        raise InputError(
            "device",
            f"the card has compute capability {has}, and the installed CUDA needs {needs}",
            "In a new environment, run pip install '.[gpu-cu12]' in celweave's clone; with conda, "
            "set conda_cuda to 12. Or use the device cpu.",
        )


def _compiler() -> Any:
    """None in numba's simulator, and where numba-cuda is not installed."""
    with suppress(ImportError):
        nvrtc = import_module("numba.cuda.cudadrv.nvrtc")
        return nvrtc if hasattr(nvrtc, "get_supported_ccs") else None
    return None


class GpuSolver:
    """Correlations between rows of scores. NaN is a pair that is left to the exact solver."""

    height = TILE

    def __init__(self, scores: np.ndarray, breakdown: float) -> None:
        check_gpu()
        from celweave.correlation.biweight import gpu_kernel

        self.kernel, self.cuda, self.samples = gpu_kernel, gpu_kernel.cuda, scores.shape[1]
        self.panels = self.cuda.to_device(to_panels(scores, gpu_kernel.WARP).ravel())
        self.cuda.synchronize()  # before other streams read the panels
        self.settings = np.float32(tuning_constant(breakdown) ** -2), np.float32(1 - breakdown)
        # A stream and its buffers for each thread at work, so that copies overlap with kernels.
        self.idle: deque[tuple[Any, Any, np.ndarray]] = deque()

    def block(self, rows: slice, columns: slice) -> np.ndarray:
        shape = rows.stop - rows.start, columns.stop - columns.start
        size = shape[0] * shape[1]
        stream, on_device, on_host = channel = self._channel()
        self.launch(rows, columns, on_device, stream)
        on_device[:size].copy_to_host(on_host[:size], stream=stream)
        stream.synchronize()
        r = np.array(on_host[:size]).reshape(shape)
        self.idle.append(channel)
        return r

    def launch(self, rows: slice, columns: slice, out: Any, stream: Any = 0) -> None:
        """Start on a block, which lands row by row in the flat device array `out`."""
        height, width = rows.stop - rows.start, columns.stop - columns.start
        if height * width > len(out):
            raise ValueError("the block is larger than a tile")
        threads = min(width, self.kernel.WARP), min(height, _ROWS_PER_BLOCK)
        grid = ceil(width / threads[0]), ceil(height / threads[1])
        bounds = rows.start, columns.start, height, width
        with _LAUNCHING:  # the first launch compiles
            self.kernel.solve[grid, threads, stream](
                self.panels, self.samples, *bounds, *self.settings, out
            )

    def _channel(self) -> tuple[Any, Any, np.ndarray]:
        try:
            return self.idle.pop()
        except IndexError:
            size, cuda = TILE * TILE_WIDTH, self.cuda
            buffers = cuda.device_array(size, np.float32), cuda.pinned_array(size, np.float32)
            return cuda.stream(), *buffers
