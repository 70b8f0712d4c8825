"""A layout as a table of probeset, x and y."""

from pathlib import Path

import numpy as np

from celweave.formats.cells import is_summary
from celweave.formats.layouts.model import Layout, build_layout
from celweave.formats.malformed import Malformed
from celweave.formats.tables import Table

# The other spellings are those of the vendor's and Bioconductor's probe tables.
_COLUMNS = {
    "probeset": ("probeset", "probe set name", "probe set id"),
    "x": ("x", "probe x"),
    "y": ("y", "probe y"),
}
_REMEDY = "A layout table has one row for each PM probe, with its probeset, x and y (from 0)."


def read_layout_table(path: Path, name: str) -> Layout:
    table = Table(path)
    probeset, *axes = (_column(table, wanted) for wanted in _COLUMNS)
    mark = table.decimal_mark(axes)
    index: dict[str, int] = {}
    owners, cells = [np.empty(0, np.intp)], [np.empty((2, 0))]
    for block in table.blocks(whole_rows=True):
        names, lengths = block.lines.runs(block.kept, probeset)
        found = [index.setdefault(text, len(index)) for text in table.tidy(names)]
        owners.append(np.repeat(np.array(found, np.intp), lengths))
        cells.append(np.array([table.numbers(block, [axis], mark)[:, 0] for axis in axes]))
    probesets, owner, places = list(index), np.concatenate(owners), np.concatenate(cells, axis=1)
    if probesets and is_summary(probesets[owner[-1]]):
        owner, places = owner[:-1], places[:, :-1]
    with np.errstate(invalid="ignore"):
        whole = places.astype(np.int64)
    if (bad := (whole != places).any(axis=0)).any():
        x, y = places[:, bad.argmax()]
        cause = f"a probe of {probesets[owner[bad.argmax()]]!r} has an x or y"
        raise Malformed(f"{cause} that is not a whole number ({x:g}, {y:g})", _REMEDY)
    return build_layout(name, probesets, owner, *whole)


def _column(table: Table, wanted: str) -> int:
    if (position := table.find(*_COLUMNS[wanted])) is not None:
        return position
    found = ", ".join(repr(label[:30]) for label in table.columns[:8])
    raise Malformed(
        f"it is no known kind of layout: read as a table, it has no column {wanted!r} ({found})",
        _REMEDY,
    )
