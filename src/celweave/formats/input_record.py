"""The input record: the role of each column, sample and level, or the reason for excluding it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields

from celweave.formats.wording import counted, listed

INPUT_RECORD = "input_record.tsv"
EXCLUDED = "excluded"
MATRIX_COLUMN, MATRIX_ROW, SAMPLE = "matrix column", "matrix row", "sample"
SHEET_COLUMN, SHEET_ROW, LEVEL = "sheet column", "sheet row", "level"
# A cohort's sheet can have thousands of rows for other samples. All other kinds are named in full.
_MAX_NAMED_ROW_COUNT = 10


@dataclass(frozen=True)
class InputItem:
    kind: str
    name: str
    role: str  # what it is used as, or EXCLUDED
    reason: str = ""
    column: str = ""  # of the sheet, for a level


def exclude_item(kind: str, name: str, reason: str, column: str = "") -> InputItem:
    return InputItem(kind, name, EXCLUDED, reason, column)


def tabulate_items(items: Sequence[InputItem]) -> dict[str, list[str]]:
    """The columns of `INPUT_RECORD`."""
    return {
        field.name: [getattr(item, field.name) for item in items] for field in fields(InputItem)
    }


def format_exclusions(items: Iterable[InputItem]) -> list[str]:
    """One sentence for each combination of kind and reason, which names the excluded items."""
    groups: dict[tuple[str, str], list[str]] = defaultdict(list)
    for item in items:
        if item.role == EXCLUDED:
            label = f"{item.name!r} in {item.column}" if item.column else item.name
            groups[item.kind, item.reason].append(label)
    return [
        f"Excluded {counted(len(names), kind)} ({reason}): "
        f"{listed(names, _MAX_NAMED_ROW_COUNT if kind == SHEET_ROW else None)}."
        for (kind, reason), names in groups.items()
    ]
