"""Test the consensus's modules and genes for change between the studies."""

from collections.abc import Iterator
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd

from celweave.combination.changes import find_changes
from celweave.combination.choices import SAMPLES_OF_OTHERS
from celweave.combination.fdr import q_among
from celweave.combination.steps.studies import Studies
from celweave.combination.stored import read_study
from celweave.combination.study import Study, subject_numbers
from celweave.combination.tables import CombinedTables
from celweave.study.members import OTHERS, Member


def write_changes(
    to: Path,
    root: str,
    studies: list[Path],
    pooled: Path,
    members: list[Member],
    in_pairs: bool,
    fdr: float,
    seed: int,
    threads: int = 1,
) -> None:
    result = CombinedTables()
    result.pooled = read_study(pooled)
    add_changes(result, Studies.in_files(members, studies), in_pairs, fdr, seed, threads)
    result.save(to / root, *CombinedTables.CHANGES)


def add_changes(
    result: CombinedTables, studies: Studies, in_pairs: bool, fdr: float, seed: int, threads: int
) -> None:
    """Unless `in_pairs`, each is set against all others, and only changed genes are listed."""
    pooled, parts, tests = result.pooled, [], np.zeros(3, int)
    names = pd.DataFrame({"gene": pooled.genes, "symbol": pooled.symbols})
    parents = pd.Series(pooled.modules).groupby(pooled.submodules).first()
    for study, versus, other in _comparisons(studies, pooled, in_pairs):
        sides = study.aligned(pooled.genes), other.aligned(pooled.genes)
        subjects = subject_numbers(study.subjects + other.subjects)
        shares = study.design.dependence.share, other.design.dependence.share
        found = find_changes(
            sides, subjects, pooled.modules, pooled.submodules, seed, threads, shares
        )
        genes = names.join(found.genes, how="inner")
        inner = found.submodules.reset_index(names="submodule")
        tables = [
            found.modules.reset_index(names="module"),
            inner.assign(module=inner["submodule"].map(parents)),
            genes if in_pairs else genes[genes["p"] <= fdr],
        ]
        tests += len(found.modules), len(inner), len(genes)
        parts.append([_labelled(table, study.name, versus) for table in tables])
    # One rate for all the comparisons, or enough of them would always show some change.
    for part, frames, count in zip(result.CHANGES, zip(*parts, strict=True), tests, strict=True):
        table = pd.concat(frames, ignore_index=True)
        q = q_among(table["p"].to_numpy(float), count)
        setattr(result, part.name, table.assign(q=q, changed=q <= fdr))
    if not in_pairs:
        result.changed_genes = result.changed_genes.query("changed").reset_index(drop=True)


def _comparisons(
    studies: Studies, pooled: Study, in_pairs: bool
) -> Iterator[tuple[Study, str, Study]]:
    if in_pairs:
        for pair in combinations(range(len(studies.members)), 2):
            first, second = map(studies.counted, pair)
            yield first, second.name, second
    else:
        for study in studies:
            yield study, OTHERS, pooled.without(study.samples).at_most(SAMPLES_OF_OTHERS)


def _labelled(table: pd.DataFrame, study: str, versus: str) -> pd.DataFrame:
    table = table.assign(study=study, versus=versus)
    table = table.sort_values("z", key=abs, ascending=False, kind="stable")
    order = ["study", "versus", "gene", "symbol", "module", "submodule", "genes"]
    return table.filter([*order, "kme", "kme_versus", "z", "p"])
