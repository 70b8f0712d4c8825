"""Each analysis of a matrix through Python, the command line and plain Snakemake."""

import json
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

import celweave
from benchmarks.harness import CELWEAVE, heading, measure, real_data, row, scratch, shown
from benchmarks.jobs import rule_uses
from benchmarks.studies import GENES, SAMPLES, simulated_matrix
from celweave.files import remove

SNAKEMAKE = [Path(CELWEAVE).with_name("snakemake"), "--snakefile", celweave.snakefile()]
PYTHON = """
import json, sys, celweave, pandas as pd
function, matrix, sheet, settings = sys.argv[1:]
matrix, sheet = (pd.read_csv(path, sep="\\t", index_col=0) for path in (matrix, sheet))
getattr(celweave, function)(matrix, sheet, **json.loads(settings))
"""
FUNCTIONS = {"traits": "gene_traits", "network": "coexpression"}


@dataclass(frozen=True)
class Study:
    name: str
    matrix: Path
    sheet: Path
    conditions: str = ""  # the column of the sheet whose levels are compared, if any
    sets: dict[str, Any] = field(default_factory=dict)


def studies() -> list[Study]:
    matrix, sheet, sets = simulated_matrix()
    name = f"Simulated, {GENES:,} × {SAMPLES}"
    found = [Study(name, matrix, sheet, sets={"gene_sets": [str(sets)]})]
    if data := real_data():
        real = [
            ("Flu, 4,147 × 252, with subjects", "flu", "expression", "Condition"),
            ("Bladder, 22,283 × 57, with batches", "bladder", "expression", "cancer"),
            ("Counts, 52,580 × 129", "lcl", "counts", ""),
        ]
        folder = data / "matrices"
        found[:0] = [
            Study(name, folder / f"{key}_{kind}.tsv.gz", folder / f"{key}_samples.tsv", column)
            for name, key, kind, column in real
        ]
    return found


def race(work: str, study: Study, until: str, settings: dict[str, Any], folder: Path) -> None:
    """Each is a whole process, from the files. Only the two workflows write their results."""
    config = {"source": str(study.matrix), "samples": str(study.sheet), "out": "out"} | settings
    (folder / "config.json").write_text(json.dumps(config))
    files = [study.matrix, study.sheet]
    commands = [
        [sys.executable, "-c", PYTHON, FUNCTIONS[until], *files, json.dumps(settings)],
        [CELWEAVE, "run", "--config", "config.json", "--until", until],
        [*SNAKEMAKE, f"until_{until}", "--cores", "all", "--configfile", "config.json"],
    ]
    times = []
    for command in commands:
        remove(folder / "out")
        times.append(shown(measure(command, folder)))
    row(study.name, work, *times)


def renaming(study: Study, folder: Path) -> None:
    """A whole default run, and the same after one sample and one symbol have been renamed."""
    matrix, sheet = (pd.read_csv(path, sep="\t", dtype=str) for path in (study.matrix, study.sheet))
    remove(folder / "out")
    heading(f"{study.name}: a default run, to the report", "Run", "Time", "Of that, `correlate`")
    for run in ("The first", "After renaming a sample and a symbol"):
        matrix.to_csv(folder / "matrix.tsv", sep="\t", index=False)
        sheet.to_csv(folder / "samples.tsv", sep="\t", index=False)
        inputs = ["matrix.tsv", "--samples", "samples.tsv", "--gene-sets", *study.sets["gene_sets"]]
        seconds = measure([CELWEAVE, "run", *inputs, "--out", "out"], folder).seconds
        spent = rule_uses(folder / "out")["correlate"].seconds
        row(run, f"{seconds:.3g} s", f"{spent:.3g} s")
        matrix = matrix.rename(columns={sheet.loc[0, "sample"]: "renamed"})
        sheet.loc[0, "sample"] = matrix.loc[0, "symbol"] = "renamed"


def main() -> None:
    folder, all_studies = scratch("interfaces"), studies()
    measure([CELWEAVE, "example"], folder)  # compiles the kernels
    heading("Whole processes", "Study", "Work", "Python", "`celweave run`", "`snakemake`")
    for study in all_studies:
        race("Tests of genes", study, "traits", {}, folder)
        race("Network", study, "network", study.sets, folder)
        if study.conditions:
            conditions = {"network": {"compare_by": study.conditions}}
            race("Network and conditions", study, "network", conditions, folder)
    renaming(all_studies[-1], folder)


if __name__ == "__main__":
    main()
