"""100 and 1,000 simulated Plus 2 arrays through RMA and QC, and a dry run of 10,000."""

import re
import shutil
from pathlib import Path

from benchmarks.harness import CELWEAVE, heading, measure, row, scratch, verdict
from benchmarks.jobs import run_watched
from benchmarks.studies import simulated


def disk_mb(folder: Path) -> float:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 1e6


def growth(folder: Path) -> None:
    (folder / "config.yaml").write_text("normalization: {methods: quantile}")
    runs = {}
    heading("RMA and QC as the study grows", "Arrays", "Time", "Disk per array", "Largest job")
    for arrays in (100, 1000):
        cels, layout = simulated("plus2", arrays)
        out = folder / "out"
        flags = [cels, "--layout", layout, "--samples", layout.with_name("samples.tsv")]
        seconds, rules = runs[arrays] = run_watched(
            [*flags, "--config", folder / "config.yaml", "--until", "qc"], out
        )
        largest = max(use.peak_mb for use in rules.values())
        memory = verdict(f"{largest:,.0f} MB; 2 GB", largest <= 2000)
        row(f"{arrays:,}", f"{seconds:.1f} s", f"{disk_mb(out) / arrays:.2f} MB", memory)
    ratio = runs[1000][0] / runs[100][0]
    print(f"\nTime grows {ratio:.1f}-fold ({verdict('12', ratio <= 12)}).")

    heading("Rules at 1,000 arrays", "Rule", "Jobs", "Time", "Peak", "Declared")
    for name, use in runs[1000][1].items():
        declared = verdict(f"{use.declared_mb:,.0f} MB", use.peak_mb <= use.declared_mb)
        row(f"`{name}`", use.jobs, f"{use.seconds:.1f} s", f"{use.peak_mb:,.0f} MB", declared)


def dry_run(folder: Path) -> None:
    cels, layout = simulated("plus2", 100)
    files, many = sorted(cels.iterdir()), folder / "ten-thousand"
    many.mkdir(exist_ok=True)
    for number in range(len(list(many.iterdir())), 10_000):  # a dry run reads only the headers
        (many / f"a{number:05}.CEL.gz").symlink_to(files[number % 100])
    shutil.rmtree(folder / "dry", ignore_errors=True)
    run = measure([CELWEAVE, "run", many, "--layout", layout, "--out", "dry", "--", "-n"], folder)
    jobs = int(re.findall(r"^total +(\d+)", run.output, re.M)[0])
    heading("Dry run of 10,000 Plus 2 arrays, default settings", "Time", "Jobs")
    row(
        verdict(f"{run.seconds:.1f} s; 30 s", run.seconds < 30),
        verdict(f"{jobs:,}; 2,000", jobs < 2000),
    )


def main() -> None:
    growth(scratch("scale"))
    dry_run(scratch("scale"))


if __name__ == "__main__":
    main()
