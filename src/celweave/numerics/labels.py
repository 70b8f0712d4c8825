"""Groups samples by a label. Planning a run reads this, so it imports nothing heavy."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from typing import Any


def positions_by_label(labels: Iterable[Hashable]) -> dict[Any, list[int]]:
    """Where each label occurs, in the order in which the labels first appear."""
    found = defaultdict(list)
    for position, label in enumerate(labels):
        found[label].append(position)
    return dict(found)
