"""Real and simulated studies, taken through quality control in memory."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from celweave.expression.background import correct_background
from celweave.expression.coded import CodedArray
from celweave.expression.encode import encode
from celweave.expression.median_polish import median_polish
from celweave.expression.normalize.fitted import Options, fit, log2_levels
from celweave.formats.cel.read import read_cel
from celweave.formats.layouts.read import read_layout
from celweave.qc.probes.assess import assess_arrays
from celweave.qc.probes.measures import gather, measure_array
from celweave.qc.probes.relative import fit_relative
from celweave.qc.probes.residuals import Chip
from celweave.qc.similarity import most_variable
from celweave.qc.tables import Samples
from celweave.simulate.study import simulate_study

EXPECTED_FLAG = {
    "scratch": "blemish",
    "bubble": "blemish",
    "degraded": "degradation",
    "mislabelled": "mislabelled",
}


class Arrays:
    """CEL files, background-corrected and quantile-normalized in memory."""

    def __init__(self, files: Sequence[Path], layout: Path) -> None:
        self.layout, header = read_layout(layout), read_cel(files[0]).header
        cells = self.layout.cells(header.cols)
        self.grid = header.rows, header.cols
        self.chip = Chip(self.layout.probesets, self.layout.offsets, cells, *self.grid)
        self.raw = [encode(read_cel(path).intensities[cells]) for path in files]
        self.corrected = [
            CodedArray(correct_background(a.levels, a.counts), a.counts, a.codes) for a in self.raw
        ]
        model = fit("quantile", self.corrected, Options(), 1)
        self.values = np.array(
            [log2_levels("quantile", model, i, a)[a.codes] for i, a in enumerate(self.corrected)]
        )

    def flags(self, groups: Sequence[str | None]) -> pd.DataFrame:
        """The table of arrays, as the workflow makes it."""
        model = fit_relative(self.values, self.layout.offsets)
        measured = (
            measure_array(self.chip, raw, values.copy(), model.typical, rle, nuse)
            for raw, values, rle, nuse in zip(
                self.raw, self.values, model.rle, model.nuse, strict=True
            )
        )
        expression = median_polish(self.values, self.layout.offsets)
        profiles = expression[most_variable(expression.var(axis=1), self.layout.controls)].T
        names = [str(i) for i in range(len(groups))]
        samples = Samples(names, list(groups), [None] * len(names))
        return assess_arrays(samples, profiles, gather(self.chip, measured)).arrays


def simulated_flags(
    design: str, n_arrays: int, seed: int, faults: dict[int, str], n_probesets: int = 2000
) -> pd.DataFrame:
    with tempfile.TemporaryDirectory() as folder:
        study = simulate_study(
            folder, design, seed, n_arrays, n_probesets, gzip=False, faults=faults, threads=1
        )
        sheet = pd.read_csv(study.samples, sep="\t")
        files = [study.cel_folder / name for name in sheet["file"]]
        return Arrays(files, study.layout).flags(sheet["group"].tolist())


def real_arrays(folder: Path) -> Arrays:
    return Arrays(sorted((folder / "cel").iterdir()), folder / "layout.tsv.gz")
