"""Default runs from start to report, and the commands that should answer at once."""

import os
import shutil
from collections.abc import Sequence
from pathlib import Path

from benchmarks.harness import CELWEAVE, heading, measure, real_data, row, scratch, verdict
from benchmarks.jobs import Use, run_watched
from benchmarks.studies import simulated


def timed(work: str, seconds: float, goal: float | None = None) -> None:
    row(work, f"{seconds:.3g} s", verdict(f"{goal:g} s", seconds <= goal) if goal else "")


def commands(folder: Path) -> None:
    timed("`celweave --help`", measure([CELWEAVE, "--help"]).seconds, 0.3)
    shutil.rmtree(folder / "kernels", ignore_errors=True)
    env = os.environ | {"NUMBA_CACHE_DIR": str(folder / "kernels")}
    for work, goal in [("first `celweave example`, compiling", None), ("`celweave example`", 60)]:
        shutil.rmtree(folder / "example", ignore_errors=True)
        timed(work, measure([CELWEAVE, "example"], folder, env).seconds, goal)
    timed(
        "the same again, with nothing to do", measure([CELWEAVE, "example"], folder, env).seconds, 3
    )
    os.environ["NUMBA_CACHE_DIR"] = env["NUMBA_CACHE_DIR"]


def studies() -> list[tuple[str, Sequence[object], float | None]]:
    cels, layout = simulated("plus2", 100)
    sheet = layout.with_name("samples.tsv")
    found: list[tuple[str, Sequence[object], float | None]] = []
    if data := real_data():
        for name, study, samples, goal in [
            ("12 real HG-Focus arrays", data / "hgfocus", "pdata.txt", 60),
            ("6 real U95 arrays", data / "latin_square", "sampleinfo.txt", None),
        ]:
            flags = [
                study / "cel",
                "--layout",
                study / "layout.tsv.gz",
                "--samples",
                study / samples,
            ]
            found.append((name, flags, goal))
        liver = [
            data / "matrices" / f"liver_{part}" for part in ("expression.tsv.gz", "traits.tsv")
        ]
        found.append(("real liver matrix, 3,600 x 134", [liver[0], "--samples", liver[1]], None))
    return [
        *found,
        ("100 simulated Plus 2 arrays", [cels, "--layout", layout, "--samples", sheet], None),
    ]


def main() -> None:
    folder = scratch("whole-runs")
    heading("Whole runs with default settings", "Work", "Time", "Goal")
    commands(folder)
    shown = {}
    for name, flags, goal in studies():
        seconds, shared = run_watched(flags, folder / "out", apart=False)
        timed(name, seconds, goal)
        if "HG-Focus" in name or "Plus 2" in name:
            shown[name] = shared, run_watched(flags, folder / "out")[1]

    heading("Each rule's share of the jobs' CPU time; its peak and declared MB", "Rule", *shown)
    for rule in shared:
        row(f"`{rule}`", *(share_and_peak(rule, *runs) for runs in shown.values()))


def share_and_peak(rule: str, shared: dict[str, Use], apart: dict[str, Use]) -> str:
    share = shared[rule].cpu_seconds / sum(use.cpu_seconds for use in shared.values())
    peak, declared = apart[rule].peak_mb, apart[rule].declared_mb
    return f"{share:.0%}; {peak:,.0f} of {declared:,.0f}" + " EXCEEDED" * (peak > declared)


if __name__ == "__main__":
    main()
