"""Brings a public study's CEL files into the cache: those of the wanted chips, if it can tell."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from secrets import token_hex
from tempfile import TemporaryDirectory
from urllib.parse import unquote

from celweave.errors import InputError
from celweave.formats.archives import files_below
from celweave.formats.cel.read import read_cel_header
from celweave.formats.chip_names import check_chip_choice, is_wanted_chip
from celweave.formats.limits import MAX_CEL_BYTES
from celweave.formats.sample_names import is_cel_name, sample_name
from celweave.formats.unpack import unpack
from celweave.study.sources.cache import admit, load, record_of, safe_name, save
from celweave.study.sources.download import MAX_ARCHIVE_BYTES, Downloader
from celweave.study.sources.failures import BadAtSource, NotFound
from celweave.study.sources.remote import RemoteArray, RemoteStudy
from celweave.study.sources.verify import verify_cel

_HEADER_BYTES = 32_768


class StudyArrays:
    def __init__(self, web: Downloader, study: RemoteStudy, folder: Path) -> None:
        self.web, self.study, self.folder = web, study, folder
        self.damaged: dict[str, str] = {}  # the cause, by file name
        self._unopened = list(study.archives)

    def path(self, array: RemoteArray) -> Path:
        return self.folder / "cel" / array.row.file

    def choose(self, chips: Sequence[str], accession: str) -> list[RemoteArray]:
        """A platform does not settle the chip, so read the start of each file."""
        arrays = self.study.arrays
        if not chips and len({array.platform for array in arrays}) == 1:
            return arrays
        known = load(self.folder / "chips.json")
        unknown = [array for array in arrays if array.row.file not in known]
        peeked = self.web.map(self._chip, unknown, "Reading CEL headers")
        self.download([array for array, chip in zip(unknown, peeked, strict=True) if not chip])
        for array, chip in zip(unknown, peeked, strict=True):
            known[array.row.file] = chip or _chip_of(self.path(array))
        if unknown:
            save(self.folder / "chips.json", known)
        check_chip_choice((known[array.row.file] for array in arrays), chips, accession)
        return [array for array in arrays if is_wanted_chip(known[array.row.file], chips)]

    def download(self, arrays: Sequence[RemoteArray]) -> None:
        """Single files first: they resume and fail one at a time. Then archives, for the rest."""
        self.web.map(self._download, self._missing(arrays), "Downloading CEL files")
        while self._missing(arrays) and self._unopened:
            with suppress(NotFound):
                self._open_archive(self._unopened.pop(0))
        for array in self._missing(arrays):
            if self.study.listed_size(array.row.file) == 0:  # it was submitted so
                self.damaged[array.row.file] = "the file is empty"
        if missing := [array.row.file for array in self._missing(arrays)]:
            raise NotFound(
                self.folder.name,
                f"the archive lists {len(missing)} CEL files that it does not have: {missing[:5]}",
                f"Try again later, or give those that came as the source: {self.folder / 'cel'}",
            )

    def _missing(self, arrays: Sequence[RemoteArray]) -> list[RemoteArray]:
        return [a for a in arrays if a.row.file not in self.damaged and not record_of(self.path(a))]

    def _chip(self, array: RemoteArray) -> str | None:
        if record_of(self.path(array)) or not array.url:
            return _chip_of(self.path(array))
        with suppress(NotFound), self._scratch() as scratch:
            (scratch / "start").write_bytes(self.web.peek(array.url, _HEADER_BYTES))
            return _chip_of(scratch / "start")
        return None

    def _download(self, array: RemoteArray) -> None:
        try:
            if array.url:
                self.web.fetch(array.url, self.path(array), verify_cel, MAX_CEL_BYTES)
        except NotFound:
            pass
        except BadAtSource as error:
            if error.size != self.study.listed_size(array.row.file):
                raise
            self.damaged[array.row.file] = error.cause  # it was submitted so

    def _open_archive(self, url: str) -> None:
        archive = self.folder / safe_name(unquote(url))
        tries: list[tuple[dict[str, Path], dict[str, str]]] = []
        with self._scratch() as scratch:

            def verify(path: Path) -> None:
                sound, damaged = self._unpack(path, scratch / token_hex(4))
                again = bool(tries) and tries[-1][1] == damaged
                tries.append((sound, damaged))
                if damaged and not again:  # a tar has no checksum: only a second copy can tell
                    raise InputError(path, f"its member {next(iter(damaged))} is damaged", "")

            self.web.fetch(url, archive, verify, MAX_ARCHIVE_BYTES)
            if not tries:  # it was cached by a run that was stopped, or that is unpacking it too
                with suppress(InputError, FileNotFoundError):
                    verify(archive)
            for sound, damaged in tries[-1:]:
                self.damaged |= damaged
                for name, member in sound.items():
                    admit(member, self.folder / "cel" / name, url)
        archive.unlink(missing_ok=True)  # its record stays

    def _unpack(self, archive: Path, to: Path) -> tuple[dict[str, Path], dict[str, str]]:
        """The sound members, and what is wrong with the others, by their names in the study."""
        unpack(archive, to, is_cel_name, MAX_CEL_BYTES)
        # A member is gzipped, or not, whatever the record calls it.
        names = {sample_name(a.row.file).casefold(): a.row.file for a in self.study.arrays}
        sound, damaged = {}, {}
        for member in files_below(to):
            if name := names.get(sample_name(safe_name(member.name)).casefold()):
                try:
                    verify_cel(member)
                    sound[name] = member
                except InputError as error:
                    damaged[name] = error.cause
        return sound, damaged

    @contextmanager
    def _scratch(self) -> Iterator[Path]:
        with TemporaryDirectory(prefix=".scratch-", dir=self.folder) as scratch:
            yield Path(scratch)


def _chip_of(path: Path) -> str | None:
    with suppress(InputError):
        return read_cel_header(path).chip
    return None
