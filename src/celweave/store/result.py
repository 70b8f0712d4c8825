"""A stage's result: named parts, each held in memory or read from its file when first used.

Rules take their file names from these classes, so nothing heavy may be imported up here.
"""

from __future__ import annotations

import shutil
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, overload

from celweave.errors import InputError
from celweave.files import with_home
from celweave.records import from_builtins, to_builtins
from celweave.store.snapshot import Snapshot

if TYPE_CHECKING:
    import pandas as pd


class Part[Value](ABC):
    """One file of a result, declared as an attribute of its class."""

    identifies_study = False  # whether the file is an expression matrix

    def __init__(self, path: str) -> None:
        self.path = path  # within the results folder

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    @overload
    def __get__(self, result: None, owner: type) -> Self: ...
    @overload
    def __get__(self, result: Result, owner: type) -> Value: ...
    def __get__(self, result: Result | None, owner: type) -> Self | Value:
        if result is None:
            return self
        if self.name not in result.held:
            if not (result.folder and result.has(self.name)):
                early = "The run may have stopped early, or its" if result.folder else "Its"
                remedy = f"{early} settings left this out."
                raise InputError(result.folder or "The result", f"has no {self.path}", remedy)
            value = self.read(result.folder / self.path)
            result.check_unchanged()  # a run may have started since `has`
            result.held[self.name] = value
        return result.held[self.name]

    def __set__(self, result: Result, value: Value) -> None:
        result.held[self.name] = value

    @abstractmethod
    def read(self, file: Path) -> Value: ...

    @abstractmethod
    def write(self, file: Path, value: Value) -> None: ...


class Table(Part["pd.DataFrame"]):
    """A table whose `text` columns hold names, and whose numbers get `digits` digits."""

    def __init__(self, path: str, text: Sequence[str] = (), digits: int = 6) -> None:
        super().__init__(path)
        self.text, self.digits = text, digits

    def read(self, file: Path) -> pd.DataFrame:
        from celweave.formats.results import read_result

        return read_result(file, self.text)

    def write(self, file: Path, value: pd.DataFrame) -> None:
        from celweave.formats.results import write_table

        write_table(file, value, self.digits)


class Matrix(Table):
    """A wide table: its `text` columns come first, and then numbers, to 6 decimals."""

    def write(self, file: Path, value: pd.DataFrame) -> None:
        from celweave.formats.results import write_matrix

        labels, numbers = value.iloc[:, : len(self.text)], value.iloc[:, len(self.text) :]
        if numbers.empty:
            return super().write(file, value)
        columns = {str(name): column.astype(str).tolist() for name, column in labels.items()}
        write_matrix(file, columns, list(numbers.columns), [numbers.to_numpy(float)])


class Record[Value](Part[Value]):
    """A dataclass, kept as JSON."""

    def __init__(self, path: str, kind: type[Value]) -> None:
        super().__init__(path)
        self.kind = kind

    def read(self, file: Path) -> Value:
        from celweave.formats.results import read_json

        return from_builtins(self.kind, read_json(file))

    def write(self, file: Path, value: Value) -> None:
        from celweave.formats.results import write_json

        write_json(file, to_builtins(value))


class KeptPlan[Value](Record[Value]):
    """The fields of the run's plan that `kind` names. Only the workflow writes that file."""

    def __init__(self, kind: type[Value]) -> None:
        super().__init__(".celweave/plan.json", kind)

    def read(self, file: Path) -> Value:
        from celweave.formats.results import read_json

        return from_builtins(self.kind, read_json(file)["plan"])


class Result:
    """The parts that lie in the results `folder`, and those that have been assigned."""

    _snapshot: Snapshot | None = None
    _optional_directories: tuple[str, ...] = ()  # of nested results that `with_inner` may omit

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder
        self.held: dict[str, Any] = {}

    def has(self, name: str) -> bool:
        if name in self.held:
            return True
        self.check_unchanged()
        return bool(self.folder and (self.folder / getattr(type(self), name).path).exists())

    def check_unchanged(self) -> None:
        """Raise an `InputError` if another run has written to `folder` since `celweave.load`."""
        if self._snapshot:
            self._snapshot.check_unchanged()

    def _bind_snapshot(self, snapshot: Snapshot) -> None:
        """Restrict this result and the nested ones to the run that `snapshot` identifies."""
        self._snapshot = snapshot
        for member in vars(self).values():
            if isinstance(member, Result):
                member._bind_snapshot(snapshot)

    def save(self, folder: str | Path, *parts: Part[Any], replace: bool = False) -> None:
        """Write the result to `folder`, laid out as a run would. `celweave.load` opens it again.

        Args:
            folder: A new or empty directory, or one that holds a saved network of the same study.
            *parts: For a workflow step, the parts to write to its staging directory, unchecked.
            replace: Also replace a saved result of another study, or one with other parts.

        Raises:
            InputError: If `folder` holds a run, or a file that you made or edited.
        """
        directory = with_home(folder)
        if parts:
            for part in parts:
                (directory / part.path).parent.mkdir(parents=True, exist_ok=True)
                part.write(directory / part.path, getattr(self, part.name))
            return
        from celweave.store.saving import save_directory

        declared = self._list_declared_parts()
        files = {name: (r, part) for name, r, part in declared if r.has(part.name)}
        optional_patterns = [
            str(subdirectory / name / "**")
            for result, subdirectory in self.with_inner(Path())
            for name in result._optional_directories
        ]
        expression_name = next((name for name in files if files[name][1].identifies_study), None)

        def write_files(staging_directory: Path) -> None:
            for name, (result, part) in files.items():
                file = staging_directory / name
                file.parent.mkdir(parents=True, exist_ok=True)
                if not result.folder or isinstance(part, Table | Record):
                    part.write(file, getattr(result, part.name))
                else:  # a large matrix, which is not loaded
                    shutil.copyfile(result.folder / part.path, file)
            self.check_unchanged()

        patterns = [*(name for name, _, _ in declared), *optional_patterns]
        save_directory(directory, write_files, files, patterns, expression_name, replace)
        if self._snapshot and self._snapshot.directory.resolve() == directory.resolve():
            self._snapshot.refresh()

    def with_inner(self, folder: Path) -> list[tuple[Result, Path]]:
        """This result and those that it holds, each with the folder in which to save it."""
        return [(self, folder)]

    def _list_declared_parts(self) -> list[tuple[str, Result, Part[Any]]]:
        """Every part that this result and the nested ones can have, with its relative path."""
        return [
            (str(subdirectory / part.path), result, part)
            for result, subdirectory in self.with_inner(Path())
            for name in dir(type(result))
            if isinstance(part := getattr(type(result), name), Part)
            and not name.startswith("_")  # those describe a run
        ]
