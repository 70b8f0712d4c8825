"""Source packages from Bioconductor's annotation data. Offline once they are cached."""

import glob
import hashlib
import re
from pathlib import Path
from tempfile import TemporaryDirectory

from celweave.errors import InputError
from celweave.formats.compressed import read_bytes
from celweave.formats.limits import MAX_DATABASE_BYTES, MB
from celweave.settings.downloads import DownloadsSettings
from celweave.study.sources.cache import cache_root, record_of, writing_to

_CONTRIB = "data/annotation/src/contrib"
_MAX_INDEX_BYTES = 16 * MB


class Bioconductor:
    def __init__(self, downloads: DownloadsSettings, folder: str, optional: bool = False) -> None:
        """Packages are kept in this `folder` of the cache."""
        self.downloads, self.optional = downloads, optional
        self.folder = cache_root(downloads) / folder
        self._index: dict[str, dict[str, str]] = {}  # not cached, since each release has a new one

    def cached(self, *names: str) -> Path | None:
        for name in filter(re.compile(r"[\w.]+").fullmatch, names):
            for path in sorted(self.folder.glob(f"{glob.escape(name)}_*.tar.gz")):
                if record_of(path):
                    return path
        return None

    def package(self, *names: str) -> Path | None:
        """The first of these packages that is cached, or else that Bioconductor has."""
        with writing_to(self.folder):
            return self.cached(*names) or self._download(names)

    def _download(self, names: tuple[str, ...]) -> Path | None:
        from celweave.study.sources.download import Downloader
        from celweave.study.sources.verify import verify_gzip

        web = Downloader(self.downloads, self.optional)
        if not self._index:
            with TemporaryDirectory() as scratch:
                url = web.url("bioconductor_url", f"{_CONTRIB}/PACKAGES")
                index = web.fetch(url, Path(scratch, "PACKAGES"), package_index, _MAX_INDEX_BYTES)
                self._index = package_index(index)
        entry = next((self._index[name] for name in names if name in self._index), None)
        if entry is None:
            return None

        def verify(path: Path) -> None:
            verify_gzip(path)
            with path.open("rb") as stream:
                md5 = hashlib.file_digest(stream, lambda: hashlib.md5(usedforsecurity=False))
            if md5.hexdigest() != entry.get("MD5sum", md5.hexdigest()):
                raise InputError(path, "its MD5 checksum is not the one in the index", "")

        name = f"{entry['Package']}_{entry['Version']}.tar.gz"
        url = web.url("bioconductor_url", f"{_CONTRIB}/{name}")
        return web.fetch(url, self.folder / name, verify, MAX_DATABASE_BYTES)


def package_index(path: Path) -> dict[str, dict[str, str]]:
    """The fields of each package in a repository's PACKAGES file."""
    text = read_bytes(path, _MAX_INDEX_BYTES).decode(errors="replace")
    entries = (
        dict(re.findall(r"^(\w+): *(\S+)", part, re.M)) for part in re.split(r"\n\r?\n", text)
    )
    index = {
        entry["Package"]: entry
        for entry in entries
        if "Package" in entry and re.fullmatch(r"[0-9][0-9.-]{0,30}", entry.get("Version", ""))
    }
    if not index:
        raise InputError(path, "it is not an index of R packages", "Download it again.")
    return index
