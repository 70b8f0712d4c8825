"""An expression matrix as a part of a result. Rules import this, so it stays light."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from celweave.store.result import Part

if TYPE_CHECKING:
    from celweave.store.expression import Expression


class Values(Part["Expression"]):
    identifies_study = True

    def read(self, file: Path) -> Expression:
        from celweave.store.expression import read_expression

        return read_expression(file)

    def write(self, file: Path, value: Expression) -> None:
        from celweave.store.expression import write_expression

        write_expression(file, value.genes, value.samples, [value.values])
