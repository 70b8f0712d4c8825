"""Finds the `Table` declaration of a result file, which says which columns hold names."""

from collections.abc import Iterator
from functools import cache
from importlib import import_module
from pathlib import Path

from celweave.store.input_record import InputRecordTable
from celweave.store.result import Result, Table


def find_table(path: Path) -> Table | None:
    """The declaration whose path is the longest suffix of `path`."""
    matches = [table for table in _list_tables() if path.match(table.path)]
    return max(matches, key=lambda table: len(table.path), default=None)


@cache
def _list_tables() -> list[Table]:
    """Each stage declares its files in its `tables.py`."""
    stages = [path.parent.name for path in Path(__file__).parents[1].glob("*/tables.py")]
    return [
        InputRecordTable.input_record,
        *(table for stage in sorted(stages) for table in _iterate_stage_tables(stage)),
    ]


def _iterate_stage_tables(stage: str) -> Iterator[Table]:
    for member in vars(import_module(f"celweave.{stage}.tables")).values():
        if isinstance(member, type) and issubclass(member, Result):
            yield from (part for part in vars(member).values() if isinstance(part, Table))
