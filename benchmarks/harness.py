"""Times whole processes, and prints each result beside its peer and its goal."""

import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from tests.peers import r_environment

CELWEAVE = str(Path(sys.executable).with_name("celweave"))


@dataclass(frozen=True)
class Measurement:
    seconds: float
    peak_mb: float | None = None  # of all its processes together
    output: str = ""


def scratch(name: str) -> Path:
    """A folder for inputs, which are kept between runs since they are slow to simulate."""
    root = os.environ.get("CELWEAVE_BENCH_DIR") or Path(tempfile.gettempdir()) / "celweave-bench"
    folder = Path(root) / name
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def real_data() -> Path | None:
    folder = os.environ.get("CELWEAVE_TEST_DATA")
    return Path(folder).resolve() if folder else None


def measure(
    command: Sequence[object], cwd: Path | None = None, env: Mapping[str, str] | None = None
) -> Measurement:
    """Wall time and peak resident memory of a command and its children."""
    peak = 0
    finished = threading.Event()

    def watch(root: psutil.Process) -> None:
        nonlocal peak
        while not finished.wait(0.05):
            with suppress(psutil.Error):
                family = [root, *root.children(recursive=True)]
                peak = max(peak, sum(process.memory_info().rss for process in family))

    start = time.perf_counter()
    with psutil.Popen(
        [str(word) for word in command],
        cwd=cwd,
        env=env,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        threading.Thread(target=watch, args=(process,), daemon=True).start()
        output, errors = process.communicate()
    seconds = time.perf_counter() - start
    finished.set()
    if process.returncode:
        raise RuntimeError(f"{command} failed:\n{errors[-3000:]}")
    return Measurement(seconds, peak / 1e6, output)


def measure_r(code: str, folder: Path, blas: str = "reference", threads: int = 2) -> Measurement:
    """Give a peer the BLAS on which it is fastest, and one thread if it can use no more."""
    (folder / "peer.R").write_text(code)
    return measure(["Rscript", "peer.R"], folder, r_environment(blas, threads))


def best_of(call: Callable[[], object], repeats: int = 3) -> Measurement:
    """The best wall time of a call in this process."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return Measurement(min(times))


def heading(title: str, *columns: str) -> None:
    """Start a Markdown table; with no columns, one for `compare`."""
    columns = columns or ("Work", "celweave", "Peer", "Faster", "Memory", "Goal", "Agreement")
    print(f"\n### {title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def verdict(goal: str, met: bool) -> str:
    return f"{goal}: {'met' if met else 'MISSED'}"


def compare(
    work: str,
    ours: Measurement,
    peer_name: str,
    peer: Measurement,
    goal: float | None = None,
    agreement: str = "",
) -> None:
    """One row: both times, their ratio against the goal, and how far the outputs agree."""
    ratio = peer.seconds / ours.seconds
    memory = f"{ours.peak_mb / peer.peak_mb:.2f}×" if ours.peak_mb and peer.peak_mb else ""
    met = verdict(f"{goal:g}×", ratio >= goal) if goal else ""
    row(work, shown(ours), f"{peer_name}: {shown(peer)}", f"{ratio:,.1f}×", memory, met, agreement)


def shown(measurement: Measurement) -> str:
    memory = f", {measurement.peak_mb:,.0f} MB" if measurement.peak_mb else ""
    return f"{measurement.seconds:.3g} s{memory}"
