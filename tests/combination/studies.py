"""Simulated studies that share their modules, in memory and as the least of a results folder."""

import json
from dataclasses import asdict

import numpy as np
import pandas as pd

from celweave.combination.changes import find_changes
from celweave.combination.consensus import consensus_modules
from celweave.combination.pooling import consensus_genes, gather
from celweave.combination.study import Study
from celweave.formats.design import Design
from celweave.settings.network import ModuleSettings
from celweave.simulate.network import assign_modules
from celweave.store.expression import write_expression


def planted(genes=400, modules=4):
    return assign_modules(genes, modules, 0.6, np.random.default_rng(0))


def simulate(labels, samples, seed):
    """Genes fit their modules alike in every study, at a level and scale of its own."""
    rng = np.random.default_rng(seed)
    closeness = np.where(labels > 0, np.random.default_rng(0).uniform(0.6, 0.95, len(labels)), 0)
    activities = rng.standard_normal((labels.max() + 1, samples))
    values = closeness[:, None] * activities[labels]
    values += np.sqrt(1 - closeness[:, None] ** 2) * rng.standard_normal(values.shape)
    return values * rng.uniform(0.3, 1, (len(labels), 1)) + rng.normal(8, 1, (len(labels), 1))


def gene_names(count):
    return [f"GENE{number:05}" for number in range(count)]


def study(name, values, labels):
    genes, samples = gene_names(len(values)), [f"{name}/S{i}" for i in range(values.shape[1])]
    return Study(name, genes, genes, samples, samples, values, labels >= 0, labels, 0 * labels)


def write_folder(folder, values, labels, symbols=None, ids=None, organism=None, numeric=None):
    """Only the files that a combination reads."""
    ids = ids or gene_names(len(values))
    samples, size = [f"S{i}" for i in range(values.shape[1])], values.shape[1]
    (folder / ".celweave/prepared").mkdir(parents=True)
    (folder / "network").mkdir()
    write_expression(folder / ".celweave/prepared/expression.h5", ids, samples, [values])
    design = Design(samples, [False] * size, [None] * size, {}, numeric or {}, {}, [])
    plan = {"design": asdict(design), "prepared": {"expression": "expression.h5"}}
    (folder / ".celweave/plan.json").write_text(json.dumps({"plan": plan}))
    matrix = {"role": "matrix", "path": "matrix.tsv", "sha256": str(values.sum())}
    provenance = {"simulated": True, "config": {"organism": organism}, "inputs": [matrix]}
    (folder / "provenance.json").write_text(json.dumps(provenance))
    genes = pd.DataFrame({"gene": ids, "symbol": symbols or ""})
    genes.assign(status="chosen").to_csv(folder / "network/genes.tsv", sep="\t", index=False)
    genes.assign(module=labels).to_csv(folder / "network/nodes.tsv", sep="\t", index=False)
    return folder


def parts_changed(values, seed, share=0.5, order=None):
    """The tests of two random parts of one study, with the modules of their own consensus."""
    genes, samples = values.shape
    order = np.random.default_rng(seed).permutation(samples) if order is None else order
    first, second = np.split(values[:, order], [round(share * samples)], axis=1)
    parts = [study("a", first, np.zeros(genes, int)), study("b", second, np.zeros(genes, int))]
    evidence = gather(parts, consensus_genes(parts, 1, None), samples)
    found = consensus_modules(evidence, ModuleSettings()).clusters
    subjects = list(range(samples))
    return find_changes((first, second), subjects, found.modules, found.submodules, seed)
