"""A pipe can be read only once, and inputs are read and checksummed several times."""

from pathlib import Path

from celweave.errors import InputError
from celweave.files import atomic
from celweave.formats.limits import MAX_TABLE_BYTES, MB


def is_stream(name: str) -> bool:
    """Whether a path, such as /dev/stdin, gives other content to each process that opens it."""
    return name.startswith(("/dev/fd/", "/dev/stdin", "/proc/")) or Path(name).is_fifo()


def as_file(path: Path, copy: Path) -> Path:
    """`path` itself or, if it is a pipe such as `<(...)` or /dev/stdin, a `copy` of its content."""
    if not (path.is_fifo() or path.is_char_device()):
        return path
    with path.open("rb") as pipe, atomic(copy) as partial, partial.open("wb") as file:
        while piece := pipe.read(MB):
            file.write(piece)
            if file.tell() > MAX_TABLE_BYTES:
                cause = f"The pipe gives more than {MAX_TABLE_BYTES // MB:,} MB"
                raise InputError(path, cause, "Save its content, and give that file.")
        if not file.tell():
            raise InputError(
                path, "Nothing came through the pipe", "Check the command that feeds it."
            )
    return copy
