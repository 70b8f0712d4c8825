"""One study, or one condition of a study, as it is compared with others."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from celweave.design.roles import Adjustment, Dependence, Nuisance, StudyDesign, Variable, factor
from celweave.network.tables import NetworkTables


@dataclass(frozen=True)
class Study:
    name: str
    genes: list[str]  # each once, by the name on which studies are matched
    symbols: list[str]
    samples: list[str]  # as `study/sample`; one that several studies hold has the same in all
    subjects: list[str]  # of each sample, likewise
    values: np.ndarray  # genes x samples, as the study's network saw them
    expressed: np.ndarray
    modules: np.ndarray  # of each gene; 0 is none
    submodules: np.ndarray
    design: StudyDesign = field(default_factory=StudyDesign)
    unadjusted: np.ndarray | None = None  # where a batch or covariates were removed
    # What each module and submodule stands for, from number 1. Release 0.1 did not judge that.
    kinds: list[str] = field(default_factory=list)
    submodule_kinds: list[str] = field(default_factory=list)

    def rows(self, genes: Sequence[str]) -> np.ndarray:
        """The position of each gene; -1 for one that the study lacks."""
        return pd.Index(self.genes).get_indexer(genes)

    def aligned(self, genes: Sequence[str]) -> np.ndarray:
        """The values of these genes, with a row of NaN for one that the study lacks."""
        rows = self.rows(genes)
        return np.where(rows[:, None] >= 0, self.values[rows], np.nan)

    def without(self, samples: Collection[str]) -> Study:
        return self.only(np.flatnonzero(~pd.Index(self.samples).isin(samples)))

    def only(self, columns: np.ndarray) -> Study:
        if len(columns) == len(self.samples):
            return self
        return replace(
            self,
            samples=[self.samples[i] for i in columns],
            subjects=[self.subjects[i] for i in columns],
            values=self.values[:, columns],
            design=design_of(self.design, columns.tolist()),
            unadjusted=None if self.unadjusted is None else self.unadjusted[:, columns],
        )

    def with_kinds(self, network: NetworkTables) -> Study:
        """With the kinds that this network gives to its modules, if it gives any."""
        kinds, inner = (
            list(getattr(network, table).get("kind", [])) if network.has(table) else []
            for table in ("modules", "submodules")
        )
        return replace(self, kinds=kinds, submodule_kinds=inner)

    def at_most(self, count: int) -> Study:
        """A fixed random choice of the samples, where there are more."""
        return self.only(np.sort(np.random.default_rng(0).permutation(len(self.samples))[:count]))


def subject_numbers(subjects: Sequence[str | int]) -> list[int]:
    return pd.factorize(np.array(subjects, object))[0].tolist()


def design_of(design: StudyDesign, samples: list[int]) -> StudyDesign:
    """The design of some samples, without the columns that no longer vary."""

    def cut(*variables: Variable | None) -> list[Variable]:
        found = []
        for variable in filter(None, variables):
            values = [variable.values[i] for i in samples]
            if len(set(values) - {None}) > 1:
                make = factor if variable.levels else Variable
                found.append(make(variable.name, values))
        return found

    nuisance, adjustment = design.nuisance, design.adjustment
    block = next((v for v in cut(nuisance.block) if len(set(v.values)) < len(samples)), None)
    subjects = [design.dependence.subjects[i] for i in samples] if block else []
    batch, removed_batch = (next(iter(cut(v)), None) for v in (nuisance.batch, adjustment.batch))
    return StudyDesign(
        cut(*design.traits),
        Nuisance(block, batch, cut(*nuisance.covariates)),
        Adjustment(removed_batch, cut(*adjustment.covariates), cut(*adjustment.protected)),
        Dependence(
            subject_numbers(subjects),
            design.dependence.share,
            removed_within(design.dependence.removed, samples),
        ),
    )


def removed_within(removed: Sequence[Variable], samples: Sequence[int]) -> list[Variable]:
    """What an adjustment of all the samples has taken out of these.

    A batch's mean was taken out of its samples together. That leaves a minority of them nearly
    independent, so a level counts only if most of its samples are among these.
    """
    found = []
    for variable in removed:
        values = [variable.values[i] for i in samples]
        if variable.levels:
            here, in_all = Counter(values), Counter(variable.values)
            values = [level if 2 * here[level] > in_all[level] else None for level in values]
        if len(set(values)) > 1:
            found.append((factor if variable.levels else Variable)(variable.name, values))
    return found
