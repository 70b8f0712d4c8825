"""Runs the named benchmarks, or all the timed ones, each in a process of its own."""

import subprocess
import sys

TIMED = (
    "readers",
    "tables",
    "normalization",
    "expression",
    "quality",
    "biweight",
    "network",
    "modules",
    "design",
    "enrichment",
    "combination",
    "report",
    "interfaces",
    "whole_runs",
    "scale",
    "memory",
)

failed = [
    name
    for name in sys.argv[1:] or TIMED
    if subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=False).returncode
]
sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)
