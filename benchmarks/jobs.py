"""A run's time and memory rule by rule, from the last line of each job's log."""

import json
import shutil
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from benchmarks.harness import CELWEAVE, measure


@dataclass
class Use:
    jobs: int = 0
    seconds: float = 0  # summed over jobs, which may have run side by side
    cpu_seconds: float = 0
    peak_mb: float = 0
    declared_mb: float = 0


def run_watched(
    flags: Sequence[object], out: Path, apart: bool = True
) -> tuple[float, dict[str, Use]]:
    """Run `celweave run` afresh. Return its wall time, and what each rule used.

    `apart` gives each job a process of its own, as on a cluster. Otherwise a job's peak includes
    what earlier jobs left in its worker.
    """
    shutil.rmtree(out, ignore_errors=True)
    for_snakemake = ["--", "--quiet", "all"] if apart else []
    seconds = measure([CELWEAVE, "run", *flags, "--out", out, *for_snakemake]).seconds
    return seconds, rule_uses(out)


def rule_uses(out: Path) -> dict[str, Use]:
    rules: dict[str, Use] = defaultdict(Use)
    for log in sorted((out / "work/logs").rglob("*.log"), key=lambda path: path.stat().st_mtime):
        job = json.loads(log.read_text().splitlines()[-1])
        use = rules[job["rule"]]
        use.jobs += 1
        use.seconds += job["seconds"]
        use.cpu_seconds += job["cpu_seconds"]
        if job["peak_mb"] > use.peak_mb:
            use.peak_mb, use.declared_mb = job["peak_mb"], job["declared_mb"]
    return rules
