"""500 modules against all of human GO, beside limma's goana; and real modules' labels."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd

import celweave
from benchmarks import harness
from celweave.enrichment.background import background_of
from celweave.enrichment.labels import enrich
from celweave.formats.annotation_package import read_package
from celweave.settings.resolve import check
from celweave.settings.run import Settings
from celweave.study.genes.annotate import annotate
from celweave.study.locate import StudyFiles

MODULES, GENES, GOAL_SECONDS, SHUFFLES = 500, 18_000, 3, 200
GOANA = """
suppressMessages({library(limma); library(org.Hs.eg.db); library(GO.db)})
nodes <- read.delim("modules.tsv", colClasses = "character")
found <- goana(split(nodes$gene, nodes$module), universe = nodes$gene, species = "Hs")
"""


def human_package() -> str:
    code = 'cat(find.package("org.Hs.eg.db"))'
    return subprocess.check_output(["Rscript", "-e", code], text=True)


def label(table: Path, organism: str) -> pd.DataFrame:
    """All that a run does for these modules: reads the packages, matches the genes, and tests."""
    nodes = pd.read_csv(table, sep="\t", dtype={"gene": str})
    genes, modules = nodes["gene"].tolist(), nodes["module"].to_numpy()
    sets = annotate(genes, StudyFiles(), Settings(organism=organism)).gene_sets
    assert sets
    return enrich(sets, background_of(sets, genes), modules, np.zeros_like(modules))[0]


def simulate_modules(table: Path, organism: str) -> None:
    """Each module takes up to half of its genes from one GO term, and the rest at random."""
    human, random = read_package(Path(organism)), np.random.default_rng(1)
    entrez = {places[0]: name for name, places in human.genes_of.items() if name.isdigit()}
    terms = [np.fromstring(genes, int, sep=",") for genes in human.go_genes.values()]
    genes = random.permutation(np.unique(np.concatenate(terms)))[:GENES]
    modules, size = pd.Series(0, genes), GENES // MODULES
    terms = [term for term in terms if size <= len(term) <= 300]
    for module, term in enumerate(random.choice(len(terms), MODULES, replace=False), 1):
        free = modules.index[(modules == 0) & modules.index.isin(terms[term])]
        modules[free[: size // 2]] = module
    missing = size - np.bincount(modules, minlength=MODULES + 1)[1:]
    modules[modules == 0] = random.permutation(np.repeat(np.arange(1, MODULES + 1), missing))
    nodes = pd.DataFrame({"gene": [entrez[gene] for gene in genes], "module": modules.to_numpy()})
    nodes.to_csv(table, sep="\t", index=False)


def speed(organism: str) -> None:
    table = harness.scratch("enrichment") / "modules.tsv"
    if not table.exists():
        simulate_modules(table, organism)
    found = label(table, organism)  # also warms the cache
    ours = harness.measure([sys.executable, "-m", "benchmarks.enrichment", table, organism])
    peer = harness.measure_r(GOANA, table.parent)
    harness.heading(f"{MODULES} simulated modules of {GENES:,} genes against human GO")
    labelled = f"{found['module'].nunique()} labelled"
    harness.compare("A whole process, from a warm cache", ours, "goana", peer, agreement=labelled)
    print(f"\n{harness.verdict(f'Under {GOAL_SECONDS} s', ours.seconds < GOAL_SECONDS)}")


def real_labels(data: Path, organism: str) -> None:
    mouse = [data / f"gene_sets/mouse_go_{part}.gmt.gz" for part in ("bp", "cc")]
    studies = {
        "golub": {"annotation": data / "annotation/hu6800.tsv.gz", "organism": organism},
        "liver": {"annotation": data / "annotation/liver.tsv.gz", "gene_sets": mouse},
    }
    for name, settings in studies.items():
        network = celweave.coexpression(data / f"matrices/{name}_expression.tsv.gz", **settings)
        harness.heading(f"Labels on {name}", "Module", "Genes", "Kind", "Hubs", "Label")
        for row in network.modules.itertuples():
            hubs = network.hubs.query(f"module == {row.module} and symbol != ''")["symbol"].head(5)
            harness.row(row.module, row.genes, row.kind, ", ".join(hubs), row.top_set)
        score = network.score.iloc[0]
        print(f"\nScore {score['auroc']:.3f}, by chance {score['chance']:.3f}.")
        alarms = false_alarms(network.nodes, settings)
        print(f"With shuffled symbols, {alarms} of {SHUFFLES} seeds give any set.")


def false_alarms(nodes: pd.DataFrame, given: dict[str, object]) -> int:
    settings = check(given)
    study = StudyFiles(annotation=Path(settings.annotation))
    sets = annotate(nodes["gene"].tolist(), study, settings).gene_sets
    background, alarms = background_of(sets, nodes["gene"]), 0
    for seed in range(SHUFFLES):
        shuffled = nodes.sample(frac=1, random_state=seed)[["module", "submodule"]]
        alarms += len(enrich(sets, background, *shuffled.to_numpy().T)[0]) > 0
    return alarms


if __name__ == "__main__":
    if sys.argv[1:]:
        label(Path(sys.argv[1]), sys.argv[2])
    else:
        speed(human_package())
        if data := harness.real_data():
            real_labels(data, human_package())
