"""The files of a combination. Rules take their names from here, so nothing heavy is imported."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from celweave.correlation.tables import Measure
from celweave.network.tables import NetworkTables
from celweave.settings.combine import CombineSettings
from celweave.settings.network import BuildSettings
from celweave.store.result import Part, Result, Table

if TYPE_CHECKING:
    from celweave.combination.study import Study

CONDITIONS = "conditions"  # the folder that holds all of these for `network.compare_by`
_PAIR, _SIDES = ["study", "tested_in"], ["study", "versus"]


@dataclass(frozen=True)
class Permutations:
    """How preservation is tested."""

    measure: Measure
    count: int
    seed: int


@dataclass(frozen=True)
class Comparison:
    """What the report is told."""

    column: str | None  # whose levels are compared; None for separate studies
    matched_on: str
    settings: CombineSettings
    network: BuildSettings


class _StudyFile(Part["Study"]):
    def read(self, file: Path) -> Study:
        from celweave.combination.stored import read_study

        return read_study(file)

    def write(self, file: Path, value: Study) -> None:
        from celweave.combination.stored import write_study

        write_study(file, value)


class CombinedTables(Result):
    """docs/combining.md describes the columns. The consensus is a `NetworkTables` beside these."""

    studies = Table("studies.tsv", text=["study"])
    samples = Table("samples.tsv", text=["sample", "study", "same_as"])
    preservation = Table("preservation.tsv", text=[*_PAIR, "kind"])
    submodule_preservation = Table("submodule_preservation.tsv", text=[*_PAIR, "kind"])
    overlap = Table("overlap.tsv", text=_PAIR)
    study_modules = Table("network/study_modules.tsv", text=["study"])
    study_traits = Table("network/study_traits.tsv", text=["study", "trait", "level"])
    changed_modules = Table("changes/modules.tsv", text=_SIDES)
    changed_submodules = Table("changes/submodules.tsv", text=_SIDES)
    changed_genes = Table("changes/genes.tsv", text=[*_SIDES, "gene", "symbol"])

    pooled = _StudyFile("work/consensus.h5")  # some samples of every study, with the modules

    # The parts that each step writes.
    PRESERVATION = (preservation, submodule_preservation, overlap)
    CONSENSUS = (studies, samples, study_modules, study_traits)
    CHANGES = (changed_modules, changed_submodules, changed_genes)


CONSENSUS_NETWORK = (
    *(NetworkTables.genes, NetworkTables.edges, NetworkTables.kme),
    *(NetworkTables.eigengenes, NetworkTables.submodule_eigengenes),
    *NetworkTables.NODES,
    *NetworkTables.TRAITS,
)
CONSENSUS_ENRICHMENT = (NetworkTables.enrichment, NetworkTables.score, NetworkTables.set_scores)
