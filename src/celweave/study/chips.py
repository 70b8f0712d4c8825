"""Which chip type a study is about, from the headers of its CEL files."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from celweave.errors import InputError
from celweave.formats.cel.model import CelHeader
from celweave.formats.chip_names import check_chip_choice, is_wanted_chip


def choose_chip(
    headers: Mapping[Path, CelHeader], wanted: Sequence[str], source: str
) -> list[Path]:
    """The files of the wanted chips; with none wanted, all must be of one chip."""
    grids_differ = len({(header.cols, header.rows) for header in headers.values()}) > 1
    check_chip_choice((header.chip for header in headers.values()), wanted, source, grids_differ)
    chosen = [path for path, header in headers.items() if is_wanted_chip(header.chip, wanted)]
    grids = {(headers[path].cols, headers[path].rows): path for path in chosen}
    if len(grids) > 1:
        sizes = ", ".join(f"{cols} x {rows} ({path.name})" for (cols, rows), path in grids.items())
        cause = f"its arrays have different grids: {sizes}"
        raise InputError(source, cause, "Analyse each chip type apart, or exclude the odd arrays.")
    return chosen
