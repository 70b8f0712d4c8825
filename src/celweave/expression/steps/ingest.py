"""CEL files to the intensities of their perfect-match probes."""

from pathlib import Path

from celweave.errors import InputError
from celweave.expression.coded import CodedArray
from celweave.expression.encode import encode
from celweave.expression.stored_levels import write_ingested
from celweave.files import sha256
from celweave.formats.cel.read import read_cel
from celweave.parallel import imap
from celweave.store.layout import read_stored_layout


def ingest(layout: Path, block: Path, files: list[str], checksums: list[str], threads: int) -> None:
    """`checksums` are those that the files had when they were checked."""
    cells = read_stored_layout(layout).cells

    def read(index: int) -> CodedArray:
        path = Path(files[index])
        cel = read_cel(path)
        if sha256(path) != checksums[index]:
            raise InputError(path, "changed after the run began", "Run again.")
        return encode(cel.intensities[cells])

    write_ingested(block, list(imap(read, range(len(files)), threads, "Reading CEL files")))
