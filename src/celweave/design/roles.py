"""The part that each column of the sample sheet plays. The plan holds these, so they stay light."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Variable:
    """A column: numbers, or the labels of a factor. None is a missing value."""

    name: str
    values: list[Any]
    levels: list[str] = field(default_factory=list)  # of a factor, with its reference first


@dataclass(frozen=True)
class Nuisance:
    """What every test takes into account."""

    block: Variable | None = None
    batch: Variable | None = None
    covariates: list[Variable] = field(default_factory=list)

    @property
    def variables(self) -> list[Variable]:
        return [*filter(None, [self.block, self.batch]), *self.covariates]


@dataclass(frozen=True)
class Adjustment:
    """What is removed from the values that the network sees, and what must stay in them."""

    batch: Variable | None = None
    covariates: list[Variable] = field(default_factory=list)
    protected: list[Variable] = field(default_factory=list)

    @property
    def removed(self) -> list[Variable]:
        return [*filter(None, [self.batch]), *self.covariates]


@dataclass(frozen=True)
class Dependence:
    """Why the samples say less about a correlation than as many independent ones would."""

    subjects: list[int] = field(default_factory=list)  # of each sample; empty with no block
    share: float = 1.0  # of the samples' worth that the adjustment leaves
    removed: list[Variable] = field(default_factory=list)  # by the adjustment


INDEPENDENT = Dependence()


@dataclass(frozen=True)
class StudyDesign:
    traits: list[Variable] = field(default_factory=list)  # those that can be tested
    nuisance: Nuisance = field(default_factory=Nuisance)
    adjustment: Adjustment = field(default_factory=Adjustment)
    dependence: Dependence = field(default_factory=Dependence)
    statement: list[str] = field(default_factory=list)  # all of the above, in words
    warnings: list[str] = field(default_factory=list)
    untested: dict[str, str] = field(default_factory=dict)  # the reason, by column

    @property
    def numeric(self) -> dict[str, list[float | None]]:
        return {trait.name: trait.values for trait in self.traits if not trait.levels}

    @property
    def categorical(self) -> dict[str, list[str | None]]:
        return {trait.name: trait.values for trait in self.traits if trait.levels}

    @property
    def notes(self) -> list[str]:
        """All that there is to say, unless the samples are simply independent."""
        return [*self.statement, *self.warnings] if self.nuisance.variables else []


def factor(name: str, labels: list[str | None], reference: str | None = None) -> Variable:
    """Levels are in alphabetical order, after the `reference`."""
    levels = {label for label in labels if label is not None}
    return Variable(name, labels, sorted(levels, key=lambda level: (level != reference, level)))
