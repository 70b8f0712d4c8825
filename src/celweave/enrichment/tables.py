"""The enrichment's files. Rules take their names from here, so nothing heavy is imported."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from celweave.store.result import Record, Result, Table

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class EnrichmentSummary:
    sources: list[str]  # each file or release of GO, in words
    has_go: bool
    nodes: int
    background: int  # the network's annotated genes
    tested_sets: int
    tested_groups: int  # modules and submodules


class EnrichmentTables(Result):
    """docs/gene-sets.md describes the columns."""

    enrichment = Table("network/enrichment.tsv", text=["set", "name", "genes", "lead"])
    score = Table("network/score.tsv")
    set_scores = Table("network/set_scores.tsv", text=["set", "name"])

    # Only runs from CEL files have normalizations to compare.
    method_scores = Table("evaluation/network_scores.tsv")

    # Users may delete work/.
    enrichment_summary = Record("work/network/enrichment.json", EnrichmentSummary)

    ENRICHMENT = (enrichment, score, set_scores, enrichment_summary)  # what its one job writes


def top_sets(enrichment: pd.DataFrame, level: str) -> dict[int, str]:
    """The label of each "module" or "submodule" that has one."""
    rows = enrichment[(enrichment["submodule"] > 0) == (level == "submodule")]
    first = rows.drop_duplicates(level)
    return dict(zip(first[level], first["name"], strict=True))
