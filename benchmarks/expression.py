"""CEL files to the expression table through each interface, beside `affy::just.rma`."""

import shutil
import sys
from pathlib import Path

import pandas as pd

from benchmarks.harness import CELWEAVE, compare, heading, measure, measure_r, real_data, scratch
from benchmarks.studies import simulated
from celweave import read_cel

JUST_RMA = """
layout <- read.delim("{layout}", colClasses = c("character", "integer", "integer"))
cells <- split(layout$x + {cols} * layout$y + 1, layout$probeset)
chip <- list2env(lapply(cells, function(pm) cbind(pm = pm, mm = NA)))
rm(layout, cells)
result <- affy::just.rma(filenames = list.files("{cels}", full.names = TRUE), cdfname = "chip")
"""
WRITE = 'write.table(round(Biobase::exprs(result), 6), "affy.tsv", sep = "\\t", quote = FALSE)'
WHOLE = "a default run, to the report"
PYTHON = "import celweave, sys; celweave.rma(sys.argv[1], layout=sys.argv[2])"


def agreement(table: Path, affy: pd.DataFrame) -> str:
    ours = pd.read_csv(table, sep="\t", index_col=0).loc[affy.index]
    error = abs(ours.to_numpy() - affy.to_numpy())
    return f"{(error < 1e-4).mean():.3%} within 1e-4; at most {error.max():.0e}"


def race(name: str, cels: Path, layout: Path, goals: dict[str, float]) -> None:
    folder = scratch("expression")
    shutil.rmtree(folder / "out", ignore_errors=True)
    (folder / "config.yaml").write_text("normalization: {methods: quantile}")
    cols = read_cel(next(cels.iterdir())).header.cols
    code = JUST_RMA.format(layout=layout, cols=cols, cels=cels)
    in_memory, written = measure_r(code, folder), measure_r(code + WRITE, folder)
    affy = pd.read_csv(folder / "affy.tsv", sep="\t")
    inputs = [cels, "--layout", layout]
    workflow = ["run", *inputs, "--config", "config.yaml", "--out", "out", "--until", "expression"]
    for interface, command, table in [
        ("celweave rma", [CELWEAVE, "rma", *inputs, "-o", "ours.tsv"], "ours.tsv"),
        ("celweave.rma", [sys.executable, "-c", PYTHON, cels, layout], None),
        ("celweave run", [CELWEAVE, *workflow], "out/expression/quantile.tsv"),
    ]:
        ours = measure(command, folder)
        agrees = agreement(folder / table, affy) if table else "neither writes a table"
        peer = written if table else in_memory
        compare(f"{name}: `{interface}`", ours, "`just.rma`", peer, goals.get(interface), agrees)
    if WHOLE in goals:
        sheet = layout.with_name("samples.tsv")
        for _ in range(2):  # the first compiles the kernels
            shutil.rmtree(folder / "out")
            ours = measure([CELWEAVE, "run", *inputs, "--samples", sheet, "--out", "out"], folder)
        compare(f"{name}: {WHOLE}", ours, "`just.rma`", written, goals[WHOLE], "")


def main() -> None:
    text = simulated("u95", 24, "text")
    warm_up = ["rma", text[0], "--layout", text[1], "-o", "ours.tsv"]  # compiles the kernels
    measure([CELWEAVE, *warm_up], scratch("expression"))
    heading("CEL files to expression, whole process")
    race(
        "100 simulated Plus 2, binary",
        *simulated("plus2", 100),
        {"celweave rma": 5, "celweave run": 2},
    )
    race("24 simulated U95, text", *text, {"celweave rma": 2.5, "celweave run": 1.5, WHOLE: 0.2})
    if data := real_data():
        for name, study in [
            ("12 real HG-Focus, binary", "hgfocus"),
            ("6 real U95, text", "latin_square"),
        ]:
            race(name, data / study / "cel", data / study / "layout.tsv.gz", {})


if __name__ == "__main__":
    main()
