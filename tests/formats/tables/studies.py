"""Simulated matrices and sheets, and the calls that read them."""

import numpy as np
import pandas as pd

import celweave
from celweave.cli.main import main

GENES = [f"gene{i}" for i in range(200)]
HIT_COUNT = 40


def simulate_logs(effects, samples=None, seed=0):
    """The first `HIT_COUNT` genes rise by each sample's effect."""
    rng = np.random.default_rng(seed)
    values = rng.normal(8, 1.5, (len(GENES), 1)) + rng.normal(0, 0.3, (len(GENES), len(effects)))
    values[:HIT_COUNT] += effects
    samples = samples or [f"s{i}" for i in range(len(effects))]
    return pd.DataFrame(values.round(3), pd.Index(GENES, name="gene"), samples)


def make_sheet(matrix, **columns):
    return pd.DataFrame({"sample": matrix.columns, **columns})


def analyse_column(labels, effects=None, **options):
    matrix = simulate_logs(np.zeros(len(labels)) if effects is None else effects)
    return celweave.gene_traits(matrix, make_sheet(matrix, trait=labels), **options)


def get_names(result, role):
    return result.input_record.query("role == @role")["name"].tolist()


def count_hits(result):
    significant = result.genes.query("q < 0.05")["gene"]
    return len(set(significant) & set(GENES[:HIT_COUNT]))


def run_check(tmp_path, capsys, matrix, *flags):
    matrix.to_csv(tmp_path / "matrix.csv")
    main(["check", str(tmp_path / "matrix.csv"), "--out", str(tmp_path / "out"), *map(str, flags)])
    return capsys.readouterr().out


def name_replicates(*groups):
    return [f"{group}_{i}" for group in groups for i in range(1, 7)]


TWO_GROUPS = np.repeat([0, 2], 6)
