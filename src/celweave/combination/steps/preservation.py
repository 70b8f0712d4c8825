"""Test the modules of two studies in each other, and join the tables of all such pairs."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from celweave.combination.choices import SAMPLES_OF_OTHERS
from celweave.combination.overlap import overlaps
from celweave.combination.preservation import preservation
from celweave.combination.steps.studies import Studies
from celweave.combination.study import Study
from celweave.combination.tables import CombinedTables, Permutations
from celweave.numerics.standardize import by_median
from celweave.study.members import CONSENSUS, FEWEST_SAMPLES, Member


def compare_pair(
    to: Path,
    place: str,
    studies: list[Path],
    members: list[Member],
    test: Permutations,
    threads: int,
) -> None:
    """The second of the `studies` may be the consensus."""
    pair = Studies.in_files(members, studies)
    found = both_ways(pair.whole(0), pair.whole(1), test, threads)
    found.save(to / place, *CombinedTables.PRESERVATION)


def join_pairs(folder: Path, to: Path, root: str, places: list[str]) -> None:
    whole = joined(CombinedTables(folder / place) for place in places)
    whole.save(to / root, *CombinedTables.PRESERVATION)


def both_ways(first: Study, second: Study, test: Permutations, threads: int) -> CombinedTables:
    return joined(_one_way(*pair, test, threads) for pair in [(first, second), (second, first)])


def joined(parts: Iterable[CombinedTables]) -> CombinedTables:
    whole, parts = CombinedTables(), list(parts)
    for table in CombinedTables.PRESERVATION:
        frames = [getattr(part, table.name) for part in parts]
        filled = [frame for frame in frames if len(frame)] or frames[:1]
        setattr(whole, table.name, pd.concat(filled, ignore_index=True))
    return whole


def _one_way(reference: Study, other: Study, test: Permutations, threads: int) -> CombinedTables:
    """A sample that helped to define a module is no test of it."""
    if reference.name == CONSENSUS:
        reference, tested = _apart(reference, other), other
    elif other.name == CONSENSUS:
        tested = _apart(other, reference)
    else:
        tested = other.without(reference.samples)
    rows = tested.rows(reference.genes)
    own = np.flatnonzero(rows >= 0)
    if len(tested.samples) < FEWEST_SAMPLES:
        own = own[:0]
    own = own[by_median(reference.values[own]).usable & by_median(tested.values[rows[own]]).usable]
    there = rows[own]
    labels = [reference.modules[own], reference.submodules[own]]
    found = preservation(reference.values[own], tested.values[there], labels, test, threads)
    shared = [
        overlaps(labels[0], other.modules[there]),
        overlaps(labels[1], other.submodules[there]),
    ]

    result, names = CombinedTables(), {"study": reference.name, "tested_in": other.name}
    modules, inner = (
        _table(table, best, count, names)
        for table, best, count in zip(
            found, shared, (reference.modules.max(), reference.submodules.max()), strict=True
        )
    )
    for table, kinds in (modules, reference.kinds), (inner, reference.submodule_kinds):
        table["kind"] = pd.Series(kinds, dtype=str).reindex(table.index, fill_value="")
    parents = dict(zip(reference.submodules, reference.modules, strict=True))
    inner.insert(2, "submodule", inner["module"])
    result.preservation = modules
    result.submodule_preservation = inner.assign(module=inner["submodule"].map(parents))
    result.overlap = _named(shared[0].rename(columns={"first": "module", "second": "match"}), names)
    return result


def _apart(pooled: Study, study: Study) -> Study:
    return pooled.without(study.samples).at_most(SAMPLES_OF_OTHERS)


def _table(
    found: pd.DataFrame, shared: pd.DataFrame, sets: int, names: dict[str, str]
) -> pd.DataFrame:
    """A row for every set, also for one that has no gene in the other study."""
    best = shared.drop_duplicates("first").set_index("first")
    table = found.join(best[["second", "overlap", "jaccard"]]).reindex(range(1, sets + 1))
    counts = dict.fromkeys(["genes", "second", "overlap"], int)
    table = table.fillna(dict.fromkeys([*counts, "jaccard"], 0)).astype(counts)
    return _named(table.rename(columns={"second": "best_match"}).reset_index(names="module"), names)


def _named(table: pd.DataFrame, names: dict[str, str]) -> pd.DataFrame:
    table.insert(0, "study", names["study"])
    table.insert(2, "tested_in", names["tested_in"])
    return table
