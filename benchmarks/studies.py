"""Simulated studies of real chips' sizes, written once and kept."""

from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.harness import scratch
from celweave.files import atomic
from celweave.formats.results import write_matrix, write_table
from celweave.simulate.network import simulate_expression
from celweave.simulate.study import simulate_study

CHIPS = {
    "plus2": {"n_probesets": 54_675, "probes_per_set": 11, "grid": (1164, 1164)},
    "u95": {"n_probesets": 12_625, "probes_per_set": 16, "grid": (640, 640)},
}
GENES, SAMPLES, MODULES, NUMBERS = 20_000, 200, 40, 10


def simulated(chip: str, arrays: int, cel_format: str = "binary") -> tuple[Path, Path]:
    """The folder of gzipped CEL files, and the layout table."""
    folder = scratch("studies") / f"{chip}-{arrays}-{cel_format}"
    if not folder.exists():
        with atomic(folder) as partial:
            simulate_study(partial, "plain", 7, arrays, cel_format=cel_format, **CHIPS[chip])
    return folder / "cel", folder / "layout.tsv"


def simulated_matrix() -> tuple[Path, Path, Path]:
    """A matrix with symbols, a sheet of 11 traits, and gene sets, so that every analysis runs."""
    folder = scratch("studies") / "matrix"
    if not folder.exists():
        with atomic(folder) as partial:
            partial.mkdir(exist_ok=True)
            _write_matrix_study(partial)
    return folder / "matrix.tsv", folder / "samples.tsv", folder / "sets.gmt"


def _write_matrix_study(folder: Path) -> None:
    values, planted = simulate_expression(GENES, SAMPLES, n_modules=MODULES, outlier_share=0.002)
    rng = np.random.default_rng(1)
    genes, symbols = ([f"{kind}{i}" for i in range(GENES)] for kind in ("gene", "SYM"))
    sheet = pd.DataFrame({"sample": [f"sample{j}" for j in range(SAMPLES)]})
    write_matrix(
        folder / "matrix.tsv", {"gene": genes, "symbol": symbols}, list(sheet["sample"]), [values]
    )
    for module in range(1, NUMBERS + 1):
        sheet[f"trait{module}"] = values[planted == module].mean(axis=0) + rng.normal(
            0, 0.3, SAMPLES
        )
    sheet["tissue"] = rng.choice(["liver", "lung", "brain"], SAMPLES)
    write_table(folder / "samples.tsv", sheet)
    sets = [rng.choice(np.array(symbols)[planted == 1 + i % MODULES], 60) for i in range(600)]
    lines = [
        "\t".join([f"set{i}", f"simulated set {i}", *members]) for i, members in enumerate(sets)
    ]
    (folder / "sets.gmt").write_text("\n".join(lines))
