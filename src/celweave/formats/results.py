"""The tables that celweave writes: UTF-8, tab-separated, TRUE and FALSE, NA if missing."""

from __future__ import annotations

import csv
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import orjson

from celweave.formats.formulas import escape_formula, unescape_formula
from celweave.parallel import spans

if TYPE_CHECKING:
    import pandas as pd

MATRIX_DECIMALS = 6
_CHUNK_ROWS = 50_000


def write_table(path: Path, table: pd.DataFrame, digits: int = 6) -> None:
    """Write the columns, without the index; numbers get `digits` significant digits."""
    text = cache(_cell)  # gene names repeat down a long table
    chunks = (table.iloc[rows] for rows in spans(len(table), _CHUNK_ROWS))
    cells = ([_cells(column, digits, text) for _, column in chunk.items()] for chunk in chunks)
    _write_cells(path, table.columns, cells)


def write_text(path: Path, columns: Mapping[str, Sequence[str]]) -> None:
    """Write columns of text, without the cost of importing pandas."""
    _write_cells(path, columns, [[map(_cell, column) for column in columns.values()]])


def read_text(path: Path) -> dict[str, list[str]]:
    with path.open(encoding="utf-8", newline="") as stream:
        columns = zip(*csv.reader(stream, delimiter="\t"), strict=True)
        return {
            unescape_formula(name): [unescape_formula(cell) for cell in cells]
            for name, *cells in columns
        }


def read_result(path: Path, text: Iterable[str] = ()) -> pd.DataFrame:
    """Read one of our tables. The `text` columns hold names, so `001` and `NA` stay as written."""
    import pandas as pd

    table = pd.read_csv(
        path,
        sep="\t",
        converters=dict.fromkeys(text, unescape_formula),
        keep_default_na=False,
        na_values={name: ["NA"] for name in _header(path) if name not in text},
        skip_blank_lines=False,
        low_memory=False,
    )
    return table.rename(columns=unescape_formula)


def write_matrix(
    path: Path,
    labels: Mapping[str, Sequence[str]],
    samples: Sequence[str],
    blocks: Iterable[np.ndarray],
) -> None:
    """Write label columns, then consecutive blocks of rows of numbers."""
    starts = ("\t".join(map(_cell, row)).encode() for row in zip(*labels.values(), strict=True))
    with path.open("wb") as stream:
        stream.write("\t".join(map(_cell, [*labels, *samples])).encode() + b"\n")
        for block in blocks:
            for rows in spans(len(block), max(1, 50_000 // len(samples))):
                lines = _number_lines(block[rows])
                stream.write(b"".join([b"%b\t%b\n" % (next(starts), line) for line in lines]))


def write_json(path: Path, content: Any) -> None:
    options = orjson.OPT_INDENT_2 | orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_APPEND_NEWLINE
    path.write_bytes(orjson.dumps(content, option=options))


def read_json(path: Path) -> Any:
    return orjson.loads(path.read_bytes())


def _write_cells(
    path: Path, header: Iterable[object], chunks: Iterable[Sequence[Iterable[str]]]
) -> None:
    """Each chunk holds the columns of some rows."""
    with path.open("w", encoding="utf-8", newline="") as stream:
        stream.write("\t".join(_cell(str(name)) for name in header) + "\n")
        for columns in chunks:
            stream.writelines("\t".join(row) + "\n" for row in zip(*columns, strict=True))


def _number_lines(values: np.ndarray) -> list[bytes]:
    # orjson prints floats some 20 times as fast as pandas, which would take longer than RMA.
    rounded = np.ascontiguousarray(values, dtype=np.float64).round(MATRIX_DECIMALS)
    text = orjson.dumps(rounded, option=orjson.OPT_SERIALIZE_NUMPY)
    if not np.isfinite(rounded).all():
        text = text.replace(b"null", b"NA")
    return text[2:-2].translate(bytes.maketrans(b",", b"\t")).split(b"]\t[")


def _header(path: Path) -> list[str]:
    import pandas as pd

    return list(pd.read_csv(path, sep="\t", nrows=0).columns)


_NEEDS_QUOTES = re.compile(r'["\t\r\n]')


def _cell(text: str) -> str:
    text = escape_formula(text)
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def _cells(column: pd.Series, digits: int, text: Callable[[str], str]) -> list[str]:
    number = f"%.{digits}g".__mod__

    def cell(value: object) -> str:
        if isinstance(value, str):
            return text(value)
        if isinstance(value, bool | np.bool_):  # R reads True as text
            return "TRUE" if value else "FALSE"
        return number(value + 0.0) if isinstance(value, float) else str(value)

    known = column.notna().to_numpy()
    cells = np.full(len(column), "NA", object)
    if column.dtype.kind == "f":  # adding 0 turns -0 into 0
        cells[known] = list(map(number, (column[known] + 0.0).tolist()))
    else:
        cells[known] = list(map(text if column.dtype == "str" else cell, column[known].tolist()))
    return cells.tolist()
