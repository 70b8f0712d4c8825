"""How the correlation is split into jobs, and what each is expected to need."""

from math import ceil

from celweave.correlation.biweight.tiles import TILE
from celweave.settings.network import NetworkSettings

_BASE_MB, _THREAD_MB = 450, 25
_GPU_BASE_MB, _GPU_THREAD_MB = 1950, 120  # with the driver, the compiler and wider tiles
_PAIRS_WRITTEN_PER_SECOND = 5e7


class CorrelationPlan:
    """Times are CPU seconds, from formulas that were fitted to measured runs."""

    def __init__(self, genes: int, samples: int, settings: NetworkSettings, job_pairs: int) -> None:
        pairs, side = genes * (genes - 1) // 2, ceil(genes / TILE)
        self.on_gpu = settings.correlation == "biweight" and settings.device == "gpu"
        self.gpu_resources = {"gpu": 1} if self.on_gpu else {}
        self.expression_mb = genes * samples / 2e4  # about six copies
        # Shares are jobs ahead of the one that writes the matrix. A GPU or a matrix product
        # outruns the disk, so for them shares would only double the writing.
        if settings.correlation == "biweight" and not self.on_gpu:
            jobs = min(ceil(pairs / job_pairs), side * (side + 1) // 2)
            computing = pairs * (samples + 70) * max(1, 10 * settings.breakdown - 1) / 1e9
        else:
            jobs, computing = 1, pairs * (samples + 100) / 1e10
        self.shares = jobs if jobs > 1 else 0
        self.share_seconds = computing / max(1, jobs)
        self.matrix_seconds = pairs / _PAIRS_WRITTEN_PER_SECOND + (0 if self.shares else computing)
        self.flagging_seconds = (pairs + 5e7) * (samples + 100) / 1e10

    def megabytes(self, threads: int, gpu: bool = False) -> float:
        base, per_thread = (_GPU_BASE_MB, _GPU_THREAD_MB) if gpu else (_BASE_MB, _THREAD_MB)
        return base + per_thread * threads + self.expression_mb
