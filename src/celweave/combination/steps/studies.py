"""The jobs that each study needs once, and the way in which the others read the studies."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from celweave.combination.edges import Null, study_null
from celweave.combination.stored import read_study
from celweave.combination.study import Study
from celweave.correlation.biweight.estimators import Estimator
from celweave.correlation.tables import Measure
from celweave.study.members import Member


@dataclass(frozen=True)
class Studies:
    """Reads one at a time, so that memory does not grow with their number."""

    members: list[Member]
    load: Callable[[int], Study]

    @classmethod
    def in_files(cls, members: list[Member], files: list[Path]) -> Studies:
        return cls(members, lambda position: read_study(files[position]))

    def whole(self, position: int) -> Study:
        """A sample that an earlier study holds gets the name that it has there."""
        study, same_as = self.load(position), self.members[position].same_as
        return replace(study, samples=[same_as.get(sample, sample) for sample in study.samples])

    def counted(self, position: int) -> Study:
        """Without the samples that an earlier study holds."""
        return self.load(position).without(self.members[position].same_as)

    def __iter__(self) -> Iterator[Study]:
        return map(self.counted, range(len(self.members)))


def calibrate(
    study: Path, null: Path, member: Member, measure: Measure, seed: int, threads: int = 1
) -> None:
    counted = Studies.in_files([member], [study]).counted(0)
    found = study_null(counted, Estimator(measure.estimator, measure.breakdown), seed, threads)
    np.savez(null, sizes=found.sizes, p=found.p)


def read_null(path: Path) -> Null:
    with np.load(path) as file:
        return Null(file["sizes"], file["p"])
