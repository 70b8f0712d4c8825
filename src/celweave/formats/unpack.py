"""Copies chosen members out of a tar or zip archive, within limits and inside one folder."""

import errno
import re
import shutil
import stat
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import IO, Any, NamedTuple, cast

from celweave.errors import InputError
from celweave.formats.compressed import open_decompressed, read_start
from celweave.formats.limits import MAX_ARCHIVE_MEMBERS, MB, check_count, expansion_limit
from celweave.formats.malformed import NOT_A_BOMB, Malformed, naming, refuse_placeholder

ZIP = b"PK\x03\x04"
_BY_HAND = "Unpack the archive yourself, and give the folder."


class _Member(NamedTuple):
    name: str
    size: int
    is_link: bool
    open: Callable[[], Any]


def is_clutter(name: str) -> bool:
    """Hidden files, and the resource forks that macOS adds."""
    return name.startswith(".") or name == "__MACOSX"


def unpack(archive: Path, folder: Path, wanted: Callable[[str], bool], member_limit: int) -> None:
    """Write the members whose base names are `wanted` to `folder`, with their sub-folders."""
    folder.mkdir(exist_ok=True)
    start = read_start(archive, 512)
    allowed = expansion_limit(archive.stat().st_size)
    members = _zip_members(archive) if start.startswith(b"PK") else _tar_members(archive, allowed)
    with naming(archive), closing(cast(Any, members)):
        refuse_placeholder(start)
        try:
            for count, member in enumerate(members, 1):
                check_count(count, MAX_ARCHIVE_MEMBERS, "members")
                # Without roots, drives and "..", a name cannot lead out of the folder.
                path = re.sub(r"^[A-Za-z]:", "", member.name)
                parts = [part for part in re.split(r"[/\\]", path) if part not in ("", ".", "..")]
                if not parts or any(map(is_clutter, parts)) or not wanted(parts[-1]):
                    continue
                if member.size > min(member_limit, allowed):
                    cause = f"its member {member.name!r} unpacks to {member.size:,} bytes"
                    raise Malformed(f"{cause}, which is past the limit", NOT_A_BOMB)
                allowed -= member.size
                _write(member, folder.joinpath(*parts))
        except (NotImplementedError, RuntimeError) as error:  # how zipfile reports passwords too
            raise Malformed(f"the archive cannot be unpacked ({error})", _BY_HAND) from None
        except Malformed, InputError, MemoryError:
            raise
        except Exception as error:  # each compression method has an exception class of its own
            # Damage too can be an OSError: bad bzip2 data has no number, a seek before 0 EINVAL.
            if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):
                raise
            raise Malformed(f"the archive is damaged or cut short ({error})") from None


def _write(member: _Member, target: Path) -> None:
    if member.is_link:
        raise Malformed(f"its member {member.name!r} is a link, not a file", _BY_HAND)
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        copy = target.open("xb")
    except FileExistsError, NotADirectoryError:
        raise Malformed(f"it holds {member.name!r} more than once", _BY_HAND) from None
    except (OSError, ValueError) as error:
        cause = f"its member {member.name[:200]!r} cannot be written ({type(error).__name__})"
        raise Malformed(cause, _BY_HAND) from None
    with copy, member.open() as content:
        shutil.copyfileobj(content, copy, MB)


def _zip_members(path: Path) -> Iterator[_Member]:
    with zipfile.ZipFile(path) as archive:
        for info in archive.infolist():
            if not info.filename.endswith("/"):
                is_link = stat.S_ISLNK(info.external_attr >> 16)
                yield _Member(info.filename, info.file_size, is_link, partial(archive.open, info))


def _tar_members(path: Path, limit: int) -> Iterator[_Member]:
    with open_decompressed(path) as content:
        stream = _TarStream(content, limit)
        # Names become samples' names, so a byte that is not UTF-8 is replaced.
        names: dict[str, Any] = {"encoding": "utf-8", "errors": "replace"}
        with tarfile.open(fileobj=cast(IO[bytes], stream), mode="r:", **names) as archive:
            for info in archive:
                if info.size < 0:
                    raise Malformed("the archive is damaged: a member has a negative size")
                if not info.isdir():
                    opener = partial(archive.extractfile, info)
                    yield _Member(info.name, info.size, not info.isfile(), opener)
        # tarfile takes a missing or damaged header for the end, and would drop the rest.
        if stream.last_read != bytes(tarfile.BLOCKSIZE):
            raise Malformed("the archive is damaged or cut short: it has no end marker")
        while stream.read(MB):  # a compressed archive's checksum comes last
            pass


class _TarStream:
    """A stream for tarfile, which refuses the huge reads that a damaged header asks for."""

    def __init__(self, content: IO[bytes], limit: int) -> None:
        self.content, self.limit, self.last_read = content, limit, b""
        self.tell, self.seekable = content.tell, content.seekable

    def read(self, size: int) -> bytes:
        if not 0 <= size <= 4 * MB:
            raise Malformed("the archive is damaged: a member's header is too long")
        self._check(self.tell() + size)
        self.last_read = self.content.read(size)
        return self.last_read

    def seek(self, position: int) -> int:
        self._check(position)
        return self.content.seek(position)

    def _check(self, position: int) -> None:
        if position > self.limit:
            raise Malformed(f"it unpacks past the limit of {self.limit // MB:,} MB", NOT_A_BOMB)
