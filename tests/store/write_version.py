"""Writes a small simulated file of each kind: `python -m tests.store.write_version FOLDER`.

Run it once for each new format version. Never rewrite an older version's folder.
"""

import sys
from pathlib import Path

import numpy as np

from celweave.combination.stored import write_study
from celweave.combination.study import Study
from celweave.correlation import stored as correlation
from celweave.design.roles import Dependence, StudyDesign, factor
from celweave.expression import stored_levels as levels
from celweave.expression import stored_probes as probes
from celweave.expression.encode import encode
from celweave.expression.normalize.batches import Batch
from celweave.qc.probes import stored as quality
from celweave.store import expression, gene_sets, layout, measurements

GENES, SAMPLES = ["001", "gène"], ["a", "NA", "c"]
VALUES = np.array([[1.5, 2, np.nan], [4, 5, 6]])
INTENSITIES = np.array([[8, 2, 8, 4], [1, 16, 2, 2]], np.float32)
R = np.array([[1, -0.25], [-0.25, 1]], np.float32)
SETS = gene_sets.GeneSets(
    *(GENES, np.array([0, -1]), ["TP53"], ["GO:1"], ["réparation"]),
    *(np.array([0, 1]), np.array([0]), np.array([True]), ["simulated"]),
)
BATCH = factor("batch", ["x", None, "y"])
STUDY = Study(
    *("first", GENES, ["TP53", ""], SAMPLES, ["m1", "m1", "m2"], VALUES),
    *(np.array([True, False]), np.array([1, 0]), np.array([2, 0])),
    design=StudyDesign([BATCH], dependence=Dependence([0, 0, 1], 0.5, [BATCH])),
)


def write_all(folder):
    arrays = [encode(row) for row in INTENSITIES]
    tiles = [((slice(0, 2), slice(0, 2)), R)]
    chip = layout.StoredLayout(GENES, np.array([0, 1, 4]), np.array([5, 0, 3, 1]), 2, 3)
    tables = [(array, np.log2(array.levels)) for array in reversed(arrays)]
    batch = Batch([0, 1], {"target": np.arange(4.0)})
    expression.write_expression(folder / "expression.h5", GENES, SAMPLES, [VALUES])
    layout.write_stored_layout(folder / "layout.h5", chip)
    levels.write_ingested(folder / "ingested.h5", arrays)
    levels.write_corrected(folder / "corrected.h5", [array.levels / 2 for array in arrays])
    probes.write_subsets(folder / "subsets.h5", [np.array([0, 3])])
    probes.write_normalized(folder / "normalized.h5", "quantile", [[0, 1], [0, 0]], [batch], tables)
    correlation.write_correlation(folder / "correlation.h5", GENES, tiles, {"samples": 3})
    correlation.write_part(folder / "correlation-part.h5", tiles)
    quality.write_model(folder / "qc-model.h5", R, 2 * R, np.arange(4.0))
    measurements.write_measurements(folder / "measurements.h5", {"values": VALUES})
    gene_sets.write_gene_sets(folder / "gene-sets.h5", SETS)
    write_study(folder / "study.h5", STUDY)


if __name__ == "__main__":
    write_all(Path(sys.argv[1]))
