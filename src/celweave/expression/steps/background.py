"""RMA's background correction of a block of arrays."""

from pathlib import Path

from celweave.expression.background import corrected_levels
from celweave.expression.stored_levels import StoredArrays, write_corrected
from celweave.parallel import imap


def correct(block: Path, corrected: Path, files: list[str], threads: int) -> None:
    rows = range(len(files))
    arrays = StoredArrays([block], None, [(0, row) for row in rows])
    write_corrected(corrected, imap(lambda i: corrected_levels(arrays[i], files[i]), rows, threads))
