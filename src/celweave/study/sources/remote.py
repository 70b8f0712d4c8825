"""A public study as its archive lists it, before any array is downloaded."""

from collections.abc import Callable
from dataclasses import dataclass, field

from celweave.formats.tidy_sheet import SheetRow


@dataclass(frozen=True)
class RemoteArray:
    row: SheetRow  # its `file` is the name in the cache
    platform: str  # a GPL accession or an array design: a hint of the chip, no more
    url: str | None  # None if it comes only inside an archive


@dataclass(frozen=True)
class RemoteStudy:
    arrays: list[RemoteArray]
    archives: list[str]  # URLs of tar or zip files, for arrays that cannot be had singly
    listed_size: Callable[[str], int | None]  # a file's size by the archive's own index
    notes: list[str] = field(default_factory=list)
