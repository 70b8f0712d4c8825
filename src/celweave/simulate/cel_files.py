"""Writes intensities as CEL files that other programs read too."""

import struct
from collections.abc import Sequence
from datetime import datetime
from functools import lru_cache
from pathlib import Path

import numpy as np
from isal import igzip
from numpy.typing import ArrayLike, NDArray

from celweave.formats.cel import binary, command_console

_CORNERS = ("UL", "UR", "LR", "LL")
_PARAMETERS = "Percentile:75;CellMargin:2;OutlierHigh:1.500;OutlierLow:1.004"

Grid = NDArray[np.float32]


def write_cel(
    path: str | Path,
    intensities: ArrayLike,
    format: str = "binary",
    chip: str | None = "Simulated",
    scan_date: str | None = "2020-01-01T12:00:00",
) -> None:
    """Write `intensities[y, x]` as "binary", "text" or "command_console".

    Every format keeps the float32 values exactly. A name that ends in .gz is gzipped.
    """
    encode = {"binary": _binary, "text": _text, "command_console": _command_console}[format]
    write_bytes(Path(path), encode(np.asarray(intensities, np.float32), chip, scan_date))


def write_bytes(path: Path, content: bytes) -> None:
    path.write_bytes(igzip.compress(content, mtime=0) if path.suffix == ".gz" else content)


def _deviations(grid: Grid) -> Grid:
    """Unused by RMA, but they make a file as hard to inflate and parse as a scanner's."""
    return np.round(np.nan_to_num(grid.ravel(), posinf=0, neginf=0) * _spread(grid.size), 1)


@lru_cache(maxsize=1)
def _spread(count: int) -> Grid:
    return np.random.default_rng(0).lognormal(np.log(0.17), 0.25, count).astype(np.float32)


@lru_cache(maxsize=1)
def _pixels(count: int) -> NDArray[np.int16]:
    sizes = np.array([25, 30, 20, 36, 16], np.int16)
    return np.random.default_rng(1).choice(sizes, count, p=[0.7, 0.12, 0.12, 0.03, 0.03])


def _dat_header(chip: str | None, scan_date: str | None) -> str:
    date = f"{datetime.fromisoformat(scan_date):%m/%d/%y %H:%M:%S}" if scan_date else ""
    scan = f"[0..65534]  simulated:CLS=4733 RWS=4733 XIN=3  YIN=3  VE=17        2.0 {date}   "
    return " \x14 ".join([scan, "", f"{chip}.1sq" if chip else "", *[""] * 8, "6"])


def _header_lines(grid: Grid, chip: str | None, scan_date: str | None) -> list[str]:
    rows, cols = grid.shape
    return [
        *(f"Cols={cols}", f"Rows={rows}", f"TotalX={cols}", f"TotalY={rows}"),
        *("OffsetX=0", "OffsetY=0", *(f"GridCorner{corner}=0 0" for corner in _CORNERS)),
        *("Axis-invertX=0", "AxisInvertY=0", "swapXY=0"),
        f"DatHeader={_dat_header(chip, scan_date)}",
        *("Algorithm=Percentile", f"AlgorithmParameters={_PARAMETERS}"),
    ]


def _binary(grid: Grid, chip: str | None, scan_date: str | None) -> bytes:
    cells = np.empty(grid.size, binary.CELL)
    cells["mean"], cells["deviation"] = grid.ravel(), _deviations(grid)
    cells["pixels"] = _pixels(grid.size)
    texts = ["\n".join([*_header_lines(grid, chip, scan_date), ""]), "Percentile", _PARAMETERS]
    return b"".join(
        [
            binary.MAGIC + struct.pack("<3i", *grid.shape, grid.size),
            *(struct.pack("<i", len(text)) + text for text in map(str.encode, texts)),
            struct.pack("<4i", 2, 0, 0, 0),  # margin, outliers, masks, subgrids
            cells.data,
        ]
    )


def _text(grid: Grid, chip: str | None, scan_date: str | None) -> bytes:
    rows, cols = grid.shape
    padded = np.array([f"{number:3d}" for number in range(max(rows, cols, 100))], object)
    x, y = np.tile(padded[:cols], rows), np.repeat(padded[:rows], cols)
    means, deviations = _decimals(grid.ravel()), _decimals(_deviations(grid))
    columns = x, y, means, deviations, padded[_pixels(grid.size)]
    lines = [
        *("[CEL]", "Version=3", "", "[HEADER]", *_header_lines(grid, chip, scan_date), ""),
        *("[INTENSITY]", f"NumberCells={grid.size}", "CellHeader=X\tY\tMEAN\tSTDV\tNPIXELS"),
        *map("\t".join, zip(*columns, strict=True)),
        *("", "[MASKS]", "NumberCells=0", "CellHeader=X\tY"),
        *("", "[OUTLIERS]", "NumberCells=0", "CellHeader=X\tY"),
        *("", "[MODIFIED]", "NumberCells=0", "CellHeader=X\tY\tORIGMEAN", ""),
    ]
    return "\r\n".join(lines).encode()


def _decimals(values: Grid) -> NDArray[np.object_]:
    levels, codes = np.unique(values, return_inverse=True)
    return levels.astype(str).astype(object)[codes]


def _command_console(grid: Grid, chip: str | None, scan_date: str | None) -> bytes:
    scan = {
        "affymetrix-dat-header": _dat_header(chip, scan_date),
        "affymetrix-scan-date": scan_date or "",
    }
    own = {
        "affymetrix-algorithm-name": "Percentile",
        "affymetrix-array-type": chip or "",
        "affymetrix-cel-rows": grid.shape[0],
        "affymetrix-cel-cols": grid.shape[1],
        **{f"affymetrix-algorithm-param-Grid{c}{axis}": 0.0 for c in _CORNERS for axis in "XY"},
        "affymetrix-algorithm-param-Percentile": 75,
        "affymetrix-algorithm-param-CellMargin": 2,
        "affymetrix-algorithm-param-OutlierHigh": 1.5,
        "affymetrix-algorithm-param-OutlierLow": 1.004,
    }
    parent = _generic_header(b"affymetrix-calvin-scan-acquisition", scan, [])
    header = _generic_header(command_console.INTENSITY, own, [parent])
    group_start = 10 + len(header)
    group_name = _wide("Default Group")
    position = first_set = group_start + 12 + len(group_name)

    floats, shorts = (command_console.FLOAT_COLUMN, 4), (2, 2)
    sets = [
        ("Intensity", ["Intensity"], floats, grid.astype(">f4")),
        ("StdDev", ["StdDev"], floats, _deviations(grid).astype(">f4")),
        ("Pixel", ["Pixel"], shorts, _pixels(grid.size).astype(">i2")),
        ("Outlier", ["X", "Y"], shorts, np.empty(0)),
        ("Mask", ["X", "Y"], shorts, np.empty(0)),
    ]
    parts = []
    for name, columns, kind, values in sets:
        described = _wide(name) + _list([])
        described += _list([_wide(column) + struct.pack(">bi", *kind) for column in columns])
        start = position + 8 + len(described) + 4
        position = start + values.nbytes
        parts += [struct.pack(">II", start, position), described, struct.pack(">I", values.size)]
        parts.append(values.tobytes())
    opening = command_console.MAGIC + struct.pack(">iI", 1, group_start)
    group = struct.pack(">IIi", 0, first_set, len(sets)) + group_name
    return b"".join([opening, header, group, *parts])


def _generic_header(kind: bytes, parameters: dict, parents: Sequence[bytes]) -> bytes:
    listed = _list([_wide(name) + _parameter(value) for name, value in parameters.items()])
    identity = _string(kind) + _string(b"simulated") + _wide("") + _wide("en-US")
    return identity + listed + _list(parents)


def _parameter(value: str | int | float) -> bytes:
    if isinstance(value, str):
        return _string(value.encode("utf-16-be")) + _wide("text/plain")
    code, mime = ("i", "integer-32") if isinstance(value, int) else ("f", "float")
    return _string(struct.pack(f">{code}12x", value)) + _wide(f"text/x-calvin-{mime}")


def _list(items: Sequence[bytes]) -> bytes:
    return struct.pack(">i", len(items)) + b"".join(items)


def _string(value: bytes) -> bytes:
    return struct.pack(">i", len(value)) + value


def _wide(text: str) -> bytes:
    encoded = text.encode("utf-16-be")
    return struct.pack(">i", len(encoded) // 2) + encoded
