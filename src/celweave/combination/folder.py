"""A finished results folder, of this or an earlier release, read as one study."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from celweave.adjustment.combat import adjust
from celweave.combination.matching import GeneNames
from celweave.combination.study import Study
from celweave.design.resolve import resolve_design
from celweave.design.roles import StudyDesign
from celweave.errors import InputError
from celweave.expression.collapse import choose_rows, row_statistic
from celweave.expression.result import StudyExpression
from celweave.formats.design import Design
from celweave.formats.results import read_json
from celweave.network import genes as status
from celweave.network.tables import NetworkTables
from celweave.settings.design import NONE, DesignSettings
from celweave.store.gene_sets import GeneSets, read_gene_sets
from celweave.store.result import KeptPlan, Result
from celweave.study.genes.organisms import find_organism, organism_of_ensembl_ids

_UNUSABLE = [status.CONTROL, status.TOO_MANY_MISSING, status.NO_SPREAD]
_CHIPS = {"human": "hg|hu|.*human", "mouse": "mg|mo|mu|.*mouse", "rat": "rg|ra|rn|.*_rat"}


@dataclass(frozen=True)
class _Plan:
    design: Design
    prepared: dict[str, str]
    chip: str | None = None
    roles: StudyDesign | None = None  # release 0.1 had none


class StudyFolder(Result):
    folder: Path
    _kept = KeptPlan(_Plan)

    @cached_property
    def provenance(self) -> dict[str, Any]:
        return read_json(self.folder / "provenance.json")

    @property
    def scans(self) -> list[str]:
        """The checksum of each sample's CEL file; none for a matrix."""
        return [file["sha256"] for file in self.provenance["inputs"] if file["role"] == "cel"]

    def gene_names(self) -> GeneNames:
        genes = NetworkTables(self.folder).genes
        ids = genes["gene"].tolist()
        return GeneNames(ids, genes["symbol"].tolist(), self._organism(ids))

    def study(self, name: str, keys: list[str]) -> Study:
        """One row for each of the `keys` of its rows: a node if there is one, and the brightest."""
        network, matrix = NetworkTables(self.folder), StudyExpression(self.folder).matrix()
        genes, values = network.genes, matrix.to_numpy()
        if list(matrix.index) != genes["gene"].tolist():
            cause = "has a network of other genes than its expression"
            raise InputError(self.folder, cause, "Run it again to the end.")
        nodes = network.nodes.set_index("gene").reindex(columns=["module", "submodule"])
        labels = nodes.reindex(genes["gene"]).fillna(0).to_numpy(np.int64)
        usable = np.where(genes["status"].isin(_UNUSABLE), "", np.array(keys, object))
        rank = pd.Series(row_statistic(values)).rank(pct=True) + genes["status"].eq(status.CHOSEN)
        rows = choose_rows(usable.tolist(), rank.to_numpy())

        design, samples = self._design(), [f"{name}/{sample}" for sample in matrix.columns]
        subjects = [f"{name}/subject {number}" for number in design.dependence.subjects]
        is_adjusted = bool(design.adjustment.removed)
        return Study(
            name,
            usable[rows].tolist(),
            genes["symbol"].iloc[rows].tolist(),
            samples,
            subjects or samples,
            (adjust(values, design.adjustment) if is_adjusted else values)[rows],
            genes["status"].ne(status.NOT_EXPRESSED).to_numpy()[rows],
            labels[rows, 0],
            labels[rows, 1],
            design=replace(design, statement=[], warnings=[]),
            unadjusted=values[rows] if is_adjusted else None,
        ).with_kinds(network)

    def gene_sets(self, keys: list[str], wanted: list[str]) -> GeneSets | None:
        """The sets that its run had, for the `wanted` genes. `keys` names each of its rows."""
        if not (self.has("_kept") and (name := self._kept.prepared.get("gene_sets"))):
            return None
        sets = read_gene_sets(self.folder / ".celweave/prepared" / name)
        key_of = dict(zip(self.gene_names().ids, keys, strict=True))
        pairs = zip(sets.rows, sets.gene_of_row.tolist(), strict=True)
        places = {key_of.get(row): gene for row, gene in pairs if gene >= 0}
        return replace(sets, rows=wanted, gene_of_row=np.array([places.get(g, -1) for g in wanted]))

    def _design(self) -> StudyDesign:
        if not self.has("_kept"):
            return StudyDesign()
        plan = self._kept
        # The network of release 0.1 saw the values as they were, batches and all.
        return plan.roles or resolve_design(plan.design, DesignSettings(batch=NONE))

    def _organism(self, ids: list[str]) -> str:
        chip = (self._kept.chip if self.has("_kept") else None) or ""
        named = [self.provenance["config"].get("organism") or ""]
        named += [name for name, start in _CHIPS.items() if re.match(start, chip, re.IGNORECASE)]
        found = [*map(find_organism, named), organism_of_ensembl_ids(ids)]
        return next((organism.names[0] for organism in found if organism), "")
