"""What the comparison's jobs are told of the design. Arrays are known by their position."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

Doses = Sequence[float | None]  # one for each array


@dataclass(frozen=True)
class Setup:
    """For measuring one method. It holds no names of samples or groups, which may thus change."""

    groups: list[list[int]]  # of two or more replicates
    batches: list[list[int]]  # arrays that were normalized together
    spikes: Mapping[str, Doses]
    amounts: Doses  # of RNA
    series: list[list[int]]  # of the dilution; empty if there is none
    max_pairs: int
    seed: int


@dataclass(frozen=True)
class RankingSetup:
    methods: list[str]  # `none` comes first
    groups: list[str]  # the names of `Setup.groups`
    spikes: Mapping[str, Doses]
    omissions: list[tuple[str, str]]  # each analysis that the study does not allow, and why


@dataclass(frozen=True)
class BaselineSetup:
    samples: list[str]
    groups: dict[str, list[int]]  # of two or more replicates
    named: list[str]  # the two groups to use; if empty, those that differ most
    batches: list[list[int]]
    spikes: Mapping[str, Doses]
    seed: int
