"""Reads files that may be compressed (gzip, bzip2, xz), never past a stated size."""

import bz2
import io
import lzma
import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from isal import igzip, igzip_lib

from celweave.errors import InputError
from celweave.formats.limits import MB, expansion_limit
from celweave.formats.malformed import COPY_AGAIN, NOT_A_BOMB

GZIP = b"\x1f\x8b"
_OPENERS: dict[re.Pattern[bytes], Any] = {
    re.compile(GZIP): igzip.open,  # two to three times as fast as zlib
    re.compile(rb"BZh[1-9]1AY&SY"): bz2.open,
    re.compile(rb"\xfd7zXZ\x00"): lzma.open,
}
_DAMAGE: tuple[Any, ...] = (OSError, igzip_lib.IsalError, lzma.LZMAError)
_LAYERS = 2  # browsers and mirrors sometimes gzip a file that is gzipped already
_MAGIC_BYTES = 10
_PIECE_BYTES = 2**16
_KEPT_UNMEASURED = 24 * MB
_USUAL_EXPANSION = 40


class _UnbufferedReader(io.RawIOBase):
    """Reads from a decompressor without filling its buffer of `io.DEFAULT_BUFFER_SIZE` bytes."""

    def __init__(self, stream: io.BufferedIOBase) -> None:
        self._stream = stream

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._stream.read1(len(buffer))
        buffer[: len(data)] = data
        return len(data)


@contextmanager
def open_decompressed(path: Path, read_ahead: bool = True) -> Iterator[BinaryIO]:
    """A stream of the file's content. Faults in opening or inflating it become `InputError`.

    With `read_ahead=False`, only the requested bytes are decompressed, and the stream cannot seek.
    """
    with ExitStack() as stack:
        try:
            stream: Any = stack.enter_context(path.open("rb"))
        except OSError as error:
            raise _unreadable(path, error) from None
        try:
            for _ in range(_LAYERS):
                if opener := _opener(stream.peek(_MAGIC_BYTES)):
                    stream = stack.enter_context(opener(stream))
                    if not read_ahead:
                        stream = io.BufferedReader(_UnbufferedReader(stream), _MAGIC_BYTES)
            yield stream
        except EOFError:
            raise InputError(path, "the compressed file is cut short", COPY_AGAIN) from None
        except _DAMAGE as error:
            if getattr(error, "errno", None):  # from the system, such as a full disk
                raise
            cause = f"the compressed data are damaged ({error})"
            raise InputError(path, cause, COPY_AGAIN) from None


def read_start(path: Path, size: int) -> bytes:
    """The first `size` bytes of the content, or fewer. The file may be a partial download."""
    with open_decompressed(path, read_ahead=False) as stream:
        return stream.read(size)


def read_bytes(path: Path, limit: int) -> bytes:
    """The whole content. More than `limit` bytes, or a compression bomb, is refused."""
    with open_decompressed(path) as stream:
        file_size = path.stat().st_size
        if file_size > limit:
            raise _too_large(path, limit)
        limit = min(limit, expansion_limit(file_size))
        pieces = [stream.read(min(limit, _expected_size(path, file_size)))]
        size = kept = len(pieces[0])
        # Unexpectedly large content is at first only measured, so that a bomb takes no memory.
        while piece := stream.read(_PIECE_BYTES):
            size += len(piece)
            if size > limit:
                raise _too_large(path, limit)
            if size <= _KEPT_UNMEASURED:
                pieces.append(piece)
                kept = size
    return b"".join(pieces) if kept == size else read_start(path, size)


def _expected_size(path: Path, file_size: int) -> int:
    """A gzip file ends with the size of its content, and one read of that size is fastest."""
    if not file_size:  # a pipe, which can be opened only once
        return 0
    with path.open("rb") as stream:
        if stream.read(len(GZIP)) != GZIP:
            return file_size
        stream.seek(-4, os.SEEK_END)
        return min(int.from_bytes(stream.read(), "little"), _USUAL_EXPANSION * file_size)


def _opener(start: bytes) -> Any:
    return next((opener for magic, opener in _OPENERS.items() if magic.match(start)), None)


def _too_large(path: Path, limit: int) -> InputError:
    return InputError(
        path,
        f"its content is larger than the limit of {limit / MB:,.0f} MB for such a file",
        NOT_A_BOMB,
    )


def _unreadable(path: Path, error: OSError) -> InputError:
    cause = f"the file cannot be read ({error.strerror})"
    return InputError(path, cause, "Check the path and its permissions.")
