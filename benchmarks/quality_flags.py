"""How often quality control flags clean simulated studies, and finds a planted fault."""

import sys
from collections.abc import Sequence

import numpy as np

from benchmarks.harness import heading, row
from tests.qc.studies import EXPECTED_FLAG, simulated_flags

# Design, arrays, and whether its groups hold different RNA, so that a wrong label can show.
STUDIES = [
    ("plain", 4, True),
    ("plain", 6, True),
    ("plain", 12, True),
    ("example", 36, True),
    ("dilution", 75, True),
    ("triplicates", 6, False),
]


def main(repetitions: int = 100, first_seed: int = 1001) -> None:
    """Each fault is planted on one array of a fifth as many studies, in turn."""
    heading(
        "Flags in simulated studies",
        "Design",
        "Arrays",
        "Clean studies with a flag",
        "Clean arrays flagged",
        *(f"Found: {fault}" for fault in EXPECTED_FLAG),
        "Others flagged beside a fault",
    )
    seeds = range(first_seed, first_seed + repetitions)
    for design, n, differing in STUDIES:
        clean = np.array([simulated_flags(design, n, seed, {})["flagged"] for seed in seeds])
        found, bystanders = [], []
        for fault, flag in EXPECTED_FLAG.items():
            if fault == "mislabelled" and not differing:
                found.append("same RNA")
                continue
            hits = []
            for seed in seeds[::5]:
                table = simulated_flags(design, n, seed, {seed % n: fault})
                hits.append(flag in table["flags"][seed % n])
                bystanders.extend(table["flagged"].drop(seed % n))
            found.append(_share(hits))
        row(design, n, _share(clean.any(axis=1)), _share(clean), *found, _share(bystanders))


def _share(outcomes: Sequence[bool] | np.ndarray) -> str:
    return f"{np.sum(outcomes):,} of {np.size(outcomes):,}"


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
