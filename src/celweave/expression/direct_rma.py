"""CEL files to expression in one process, with the workflow's checks and its methods."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from celweave.errors import InputError, Problems
from celweave.expression.background import corrected_levels
from celweave.expression.coded import CodedArray
from celweave.expression.encode import encode
from celweave.expression.normalize.options import Options, probes_of
from celweave.expression.rma import summarize
from celweave.expression.tables import Normalization
from celweave.formats.cel.read import read_cel
from celweave.settings.methods import find_method
from celweave.settings.run import Settings
from celweave.store.expression import Expression
from celweave.study.arrays import check_arrays
from celweave.study.locate import StudyFiles
from celweave.study.named_settings import batches
from celweave.study.scans import Scan, sample_cells


def direct_rma(study: StudyFiles, config: Settings, method: str, threads: int) -> Expression:
    find_method(method)
    if study.matrix:
        raise InputError(study.matrix, "is not a folder or archive", "RMA needs CEL files.")
    corrected: dict[Path, CodedArray] = {}

    def scan(path: Path, cells: np.ndarray | None) -> Scan:
        cel = read_cel(path)
        if cells is not None:
            array = encode(cel.intensities[cells])
            corrected[path] = replace(array, levels=corrected_levels(array, path))
        return Scan(sample_cells(cel))

    problems = Problems()
    checked = check_arrays(study, config, scan, threads, problems)
    problems.raise_any()
    assert checked

    layout, design, settings = checked.layout, checked.design.included(), config.normalization
    kept = zip(checked.files, checked.design.excluded, strict=True)
    arrays = [corrected[path] for path, excluded in kept if not excluded]
    chosen = Normalization.of(method, settings, design.samples)
    scaling_probes = probes_of(chosen.scaling_probesets, layout.probesets, layout.offsets)
    options = Options(chosen.baseline, scaling_probes=scaling_probes)
    groups = batches(design, settings.within)
    values = summarize(arrays, layout.offsets, method, options, threads, batches=groups)
    return Expression(layout.probesets, design.samples, values)
