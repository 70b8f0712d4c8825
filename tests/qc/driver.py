"""Runs quality control's steps in this process, as the workflow chains them."""

from itertools import pairwise

import numpy as np
import pandas as pd

from celweave.expression.median_polish import median_polish
from celweave.expression.normalize.batches import Batch
from celweave.expression.normalize.fitted import Options, fit, log2_levels
from celweave.expression.stored_levels import write_ingested
from celweave.expression.stored_probes import write_normalized
from celweave.formats.results import read_json, write_table
from celweave.qc.result import QualityControl
from celweave.qc.steps.flags import write_tables
from celweave.qc.steps.measures import measure_arrays
from celweave.qc.steps.model import fit_model
from celweave.qc.steps.section import write_quality_section
from celweave.qc.tables import Samples
from celweave.simulate.study import simulate_study
from celweave.store.expression import write_expression
from celweave.store.layout import StoredLayout, write_stored_layout
from tests.qc.studies import Arrays


def simulated_arrays(folder, n_arrays, n_probesets=300, **options):
    study = simulate_study(folder, "plain", 1, n_arrays, n_probesets, gzip=False, **options)
    return Arrays(sorted(study.cel_folder.iterdir()), study.layout)


def run_tables(folder, arrays, blocks=1, at_once=10**7, threads=1, method="quantile", **design):
    folder.mkdir()
    layout, n = arrays.layout, len(arrays.raw)
    samples = design.pop("samples", [f"s{i}" for i in range(n)])
    stored = {
        "layout": folder / "layout.h5",
        "ingested": [folder / "ingested.h5"],
        "normalized": folder / "normalized.h5",
    }
    cells = layout.cells(arrays.grid[1])
    chip = StoredLayout(layout.probesets, layout.offsets, cells, *arrays.grid)
    write_stored_layout(stored["layout"], chip)
    write_ingested(stored["ingested"][0], arrays.raw)
    model = fit(method, arrays.corrected, Options(), 1)
    levels = ((a, log2_levels(method, model, i, a)) for i, a in enumerate(arrays.corrected))
    places = [(0, i) for i in range(n)]
    write_normalized(stored["normalized"], method, places, [Batch(range(n), model)], levels)
    expression, genes = folder / "expression.h5", folder / "genes.tsv"
    polished = median_polish(arrays.values, layout.offsets)
    write_expression(expression, layout.probesets, samples, [polished])
    write_table(
        genes, pd.DataFrame({"gene": layout.probesets, "symbol": "", "control": layout.controls})
    )

    parts = [folder / f"model{i}.h5" for i in range(blocks)]
    cuts = np.linspace(0, len(layout.probesets), blocks + 1).astype(int).tolist()
    for part, probesets in zip(parts, pairwise(cuts), strict=True):
        fit_model(**stored, part=part, probesets=probesets, threads=threads)
    measures = folder / "measures.h5"
    measure_arrays(*stored.values(), parts, measures, method, at_once, threads)
    known = {"groups": [None] * n, "scan_dates": [None] * n} | design
    write_tables(measures, expression, genes, folder, Samples(samples, **known))
    return QualityControl(folder)


def run_section(qc):
    """Returns the section's page."""
    page = qc.folder / "page.json"
    write_quality_section(qc.folder, page, qc.folder / "figures", "quantile")
    return read_json(page)
