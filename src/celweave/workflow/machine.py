"""What this machine can hold and run."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

from celweave.network.resources import check_memory
from celweave.study.plan import Plan


def machine_memory_mb() -> int:
    return min([psutil.virtual_memory().total, *memory_limits(Path("/"))]) // 10**6


def memory_limits(root: Path) -> Iterator[int]:
    """The bytes allowed by this process's control group and by each group above it."""
    with suppress(FileNotFoundError):  # not on Linux
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controllers, group = line.split(":", 2)
            if controllers and "memory" not in controllers.split(","):
                continue
            # Version 1 mounts each controller apart; version 2 names none.
            name = "memory.limit_in_bytes" if controllers else "memory.max"
            own = Path(group.lstrip("/"))
            for folder in (own, *own.parents):
                with suppress(OSError, ValueError):  # a container hides some, and "max" is no limit
                    yield int((root / "sys/fs/cgroup" / controllers / folder / name).read_text())


def check_memory_for(plan: Plan) -> None:
    if plan.has_network and plan.config.network.holds_matrix:
        check_memory(plan.network_genes, len(plan.samples), machine_memory_mb())


def check_gpu_for(plan: Plan) -> None:
    network = plan.config.network
    if plan.has_network and (network.device, network.correlation) == ("gpu", "biweight"):
        from celweave.correlation.biweight.gpu import check_gpu

        check_gpu()
