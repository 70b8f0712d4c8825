"""Checks that a download is the kind of file that was asked for, and whole."""

from pathlib import Path

from celweave.errors import InputError
from celweave.formats.cel.read import check_expression_array, read_cel, read_cel_header
from celweave.formats.compressed import GZIP, open_decompressed, read_start
from celweave.formats.limits import MB, expansion_limit
from celweave.formats.malformed import COPY_AGAIN, naming, refuse_placeholder


def verify_stream(path: Path) -> None:
    """Not a web page; and if compressed, whole and true to its checksum."""
    with naming(path):
        refuse_placeholder(read_start(path, 1024))
    left = expansion_limit(path.stat().st_size)
    with open_decompressed(path) as stream:
        while piece := stream.read(MB):
            left -= len(piece)
            if left < 0:
                raise InputError(path, "it expands past the limit", COPY_AGAIN)


def verify_gzip(path: Path) -> None:
    verify_stream(path)
    with path.open("rb") as stream:
        if stream.read(2) != GZIP:
            raise InputError(path, "it is not a gzip file", COPY_AGAIN)


def verify_cel(path: Path) -> None:
    header = read_cel_header(path)
    try:
        check_expression_array(header, path)
    except InputError:  # no fault of the download: the run says what is wrong with it
        return verify_stream(path)
    read_cel(path)
