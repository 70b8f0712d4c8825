"""Parsers work on bytes and give the cause of a fault; their callers add the file's name."""

from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import contextmanager

from celweave.errors import InputError

COPY_AGAIN = "Download or copy the file again."
NOT_A_BOMB = "Check that it is the right file, and not a damaged one or a compression bomb."


class Malformed(Exception):
    def __init__(self, cause: str, remedy: str = COPY_AGAIN) -> None:
        super().__init__(cause)
        self.cause, self.remedy = cause, remedy


@contextmanager
def naming(file: object) -> Iterator[None]:
    """Turn a parser's complaint into an `InputError` about `file`."""
    try:
        yield
    except Malformed as fault:
        raise InputError(file, fault.cause, fault.remedy) from None


def refuse_placeholder(start: bytes) -> None:
    """Name what failed downloads leave behind, given the first bytes of a file."""
    if not start:
        raise Malformed("the file is empty")
    opening = start[:1024].removeprefix(BOM_UTF8).lstrip().lower()
    if opening.startswith((b"<!doctype", b"<html", b"<head", b"<?xml", b"<!--")):
        raise Malformed("it is a web page (HTML or XML), as a failed download leaves")
    if opening.startswith(b"version https://git-lfs"):
        raise Malformed("it is a Git LFS pointer", "Run `git lfs pull` to get the real file.")
