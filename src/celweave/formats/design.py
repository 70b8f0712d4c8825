"""What the sample sheet says about each array."""

from dataclasses import dataclass, field
from itertools import compress

from celweave.formats.input_record import InputItem


@dataclass(frozen=True)
class Design:
    """Every list but `notes` and `items` has one element per array. None is a missing value."""

    samples: list[str]
    excluded: list[bool]
    groups: list[str | None]
    categorical: dict[str, list[str | None]]
    numeric: dict[str, list[float | None]]
    spikes: dict[str, list[float | None]]  # concentrations, by probeset
    notes: list[str]
    # Every column as written, for a setting may name one that is otherwise passed over.
    cells: dict[str, list[str | None]] = field(default_factory=dict, compare=False)
    # The sheet's part of the input record. `included` drops it, since no step depends on it.
    items: list[InputItem] = field(default_factory=list, compare=False)

    def included(self) -> Design:
        """The same design without the excluded arrays."""

        def kept[Value](values: list[Value]) -> list[Value]:
            return list(compress(values, (not excluded for excluded in self.excluded)))

        return Design(
            kept(self.samples),
            kept(self.excluded),
            kept(self.groups),
            {name: kept(values) for name, values in self.categorical.items()},
            {name: kept(values) for name, values in self.numeric.items()},
            {name: kept(values) for name, values in self.spikes.items()},
            list(self.notes),
            {name: kept(values) for name, values in self.cells.items()},
        )
