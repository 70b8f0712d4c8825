"""Peak against declared memory of each job, on matrices that are large in one dimension each."""

import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.harness import heading, row, scratch, verdict
from benchmarks.jobs import run_watched
from celweave.files import atomic
from celweave.formats.results import write_matrix, write_table
from celweave.simulate.network import simulate_expression
from celweave.workflow.resources import MAX_THREADS


@dataclass(frozen=True)
class Scenario:
    title: str
    gene_count: int
    sample_count: int
    module_count: int = 10
    missing_fraction: float = 0
    subject_count: int = 0
    batch_count: int = 0
    numeric_column_count: int = 1
    factor_level_counts: tuple[int, ...] = ()
    gene_set_count: int = 0


SCENARIOS = {
    "subjects": Scenario("1,000 subjects × 2", 2000, 2000, subject_count=1000),
    "samples": Scenario("5,000 samples", 2000, 5000, batch_count=10),
    "sets": Scenario("100,000 gene sets", 10_000, 100, module_count=100, gene_set_count=100_000),
    "columns": Scenario("300 sheet columns", 5000, 200, numeric_column_count=300),
    "levels": Scenario(
        "500 subjects, 50 batches, factors of 25 to 100 levels, 1% missing",
        400,
        1000,
        module_count=4,
        missing_fraction=0.01,
        subject_count=500,
        batch_count=50,
        factor_level_counts=(25, 100),
    ),
}


def write_inputs(scenario: Scenario, directory: Path) -> None:
    """Write matrix.tsv, samples.tsv and, if the scenario has gene sets, sets.gmt."""
    rng, sample_count = np.random.default_rng(1), scenario.sample_count
    values, modules = simulate_expression(
        scenario.gene_count, sample_count, n_modules=scenario.module_count, outlier_share=0.002
    )
    genes = np.array([f"GENE{index}" for index in range(scenario.gene_count)])
    indices = np.arange(sample_count)
    sheet = {"sample": [f"sample{index}" for index in indices]}
    sheet["group"] = np.where(indices % 2, "treated", "control")
    values[modules == 1] += indices % 2
    if scenario.subject_count:
        sheet["subject"] = [f"p{i * scenario.subject_count // sample_count}" for i in indices]
    if scenario.batch_count:
        sheet["batch"] = [f"b{i * scenario.batch_count // sample_count}" for i in indices]
    for column in range(scenario.numeric_column_count):
        profile = values[modules == 1 + column % scenario.module_count].mean(axis=0)
        sheet[f"trait{column}"] = profile + rng.normal(0, 0.5, sample_count)
    for column, level_count in enumerate(scenario.factor_level_counts):
        sheet[f"factor{column}"] = [f"L{code}" for code in rng.permutation(indices % level_count)]
    if scenario.missing_fraction:
        values[rng.random(values.shape) < scenario.missing_fraction] = np.nan
    write_matrix(directory / "matrix.tsv", {"gene": list(genes)}, sheet["sample"], [values])
    write_table(directory / "samples.tsv", pd.DataFrame(sheet))
    if not scenario.gene_set_count:
        return
    with (directory / "sets.gmt").open("w") as file:
        for index in range(scenario.gene_set_count):
            # Every tenth set is enriched in a module.
            pool = (
                genes if index % 10 else genes[modules == 1 + index // 10 % scenario.module_count]
            )
            members = rng.choice(pool, rng.integers(15, 200))
            print(f"set{index}", f"simulated set {index}", *members, sep="\t", file=file)


def measure_scenario(name: str, scenario: Scenario) -> None:
    """Print a row for the job that comes closest to its declaration, and for any that exceed it."""
    directory = scratch("memory") / name
    if not directory.exists():
        with atomic(directory) as staging_directory:
            staging_directory.mkdir(exist_ok=True)
            write_inputs(scenario, staging_directory)
    flags = [directory / "matrix.tsv", "--samples", directory / "samples.tsv"]
    flags += ["--cores", MAX_THREADS]  # so that each job has the threads that a cluster gives it
    if scenario.gene_set_count:
        flags += ["--gene-sets", directory / "sets.gmt"]
    _, rules = run_watched(flags, scratch("memory") / f"{name}-results")
    ratios = {rule: use.peak_mb / use.declared_mb for rule, use in rules.items()}
    for rule, use in rules.items():
        if ratios[rule] >= min(1, max(ratios.values())):
            shape = f"{scenario.gene_count:,} × {scenario.sample_count:,}"
            declared = verdict(f"{use.declared_mb:,.0f} MB", ratios[rule] <= 1)
            row(scenario.title, shape, f"`{rule}`", f"{use.peak_mb:,.0f} MB", declared)


def main() -> None:
    heading("Declared memory", "Study", "Genes × samples", "Rule", "Peak", "Declared")
    for name in sys.argv[1:] or SCENARIOS:
        measure_scenario(name, SCENARIOS[name])


if __name__ == "__main__":
    main()
