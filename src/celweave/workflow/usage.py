"""What a job used, for the last line of its log. From it a user can size a cluster's requests."""

import resource
import time
from contextlib import suppress
from pathlib import Path


class Usage:
    def __init__(self) -> None:
        with suppress(OSError):  # on Linux, forget the peak of this process's earlier jobs
            Path("/proc/self/clear_refs").write_text("5")
        self._started, self._cpu_before = time.monotonic(), time.process_time()

    def so_far(self) -> dict[str, float]:
        return {
            "seconds": round(time.monotonic() - self._started, 2),
            "cpu_seconds": round(time.process_time() - self._cpu_before, 2),
            "peak_mb": round(_peak_bytes() / 1e6),
        }


def _peak_bytes() -> int:
    status = Path("/proc/self/status")
    if status.exists():  # Linux's ru_maxrss is at least that of the process that started us
        return int(status.read_text().split("VmHWM:")[1].split()[0]) * 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
