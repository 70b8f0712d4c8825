"""`celweave.read_cel`."""

from os import PathLike
from pathlib import Path

from celweave.formats.cel import read
from celweave.formats.cel.model import Cel


def read_cel(path: str | PathLike[str]) -> Cel:
    """Read one CEL file: text, binary or Command Console, compressed or not.

    Args:
        path: The file. Its format is told from its bytes, not from its name.

    Returns:
        The `header`, with `format`, `rows`, `cols`, `chip` and `scan_date`; and the `intensities`,
        a float32 vector in which the cell (x, y), counted from 0, is at `x + y * cols`.

    Raises:
        InputError: If the file is missing, damaged, or not of an expression array.
    """
    return read.read_cel(Path(path).expanduser())
