"""What stands at the head of a report."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Cover:
    title: str
    facts: list[str]  # a few words each
    simulated: bool = False
    notice: str = ""  # stands before all results
    notes: list[str] = field(default_factory=list)  # on how the input was read
    absent: list[str] = field(default_factory=list)  # why a usual part is missing
