"""Where GEO keeps a series' arrays and a platform's annotation."""

import re
from collections import Counter
from contextlib import suppress
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlencode

from celweave.errors import InputError
from celweave.formats.annotation import symbol_column
from celweave.formats.compressed import read_bytes
from celweave.formats.limits import MB
from celweave.formats.sample_names import is_cel_name
from celweave.formats.series_matrix import GeoSample, read_samples
from celweave.formats.tables import Table
from celweave.formats.tidy_sheet import SheetRow
from celweave.formats.wording import counted, listed
from celweave.study.sources.cache import record_of, safe_name
from celweave.study.sources.download import MAX_ARCHIVE_BYTES, Downloader
from celweave.study.sources.failures import DownloadError, NotFound
from celweave.study.sources.remote import RemoteArray, RemoteStudy

_MAX_LISTING_BYTES = 16 * MB


def geo_path(kind: str, accession: str, *rest: str) -> str:
    """GEO groups its folders by the thousand: `series/GSE8nnn/GSE8397/...`."""
    return "/".join([kind, re.sub(r"\d{1,3}$", "nnn", accession), accession, *rest])


def list_series(web: Downloader, accession: str, folder: Path) -> RemoteStudy:
    def url(*parts: str) -> str:
        return web.url("geo_url", geo_path("series", accession, *parts))

    @cache
    def index() -> dict[str, int]:
        with suppress(NotFound):
            path = folder / "filelist.txt"
            return file_list(
                web.fetch(url("suppl", path.name), path, file_list, _MAX_LISTING_BYTES)
            )
        return {}

    samples: dict[str, GeoSample] = {}
    matrices, listing_failure = _matrix_names(web, url("matrix", ""), accession, folder)
    for name in matrices:
        try:
            path = web.fetch(url("matrix", name), folder / name, read_samples, MAX_ARCHIVE_BYTES)
        except NotFound as error:
            cause = f"GEO has no public series matrix for it ({error.subject})"
            raise listing_failure or InputError(accession, cause, "Check the accession.") from None
        samples |= {sample.accession: sample for sample in read_samples(path)}

    arrays, without = [], []
    for gsm, sample in samples.items():
        names = sample.cel_files or [n for n in index() if re.match(rf"{gsm}(?!\d)", n, re.I)]
        without += [] if names else [gsm]
        for name in names:
            row = SheetRow(
                safe_name(name), gsm if len(names) == 1 else "", sample.title, sample.traits
            )
            # The URL in the record may name a host and a path that are long gone.
            own = web.url("geo_url", geo_path("samples", gsm, "suppl", name))
            arrays.append(RemoteArray(row, sample.platform, own if sample.cel_files else None))
    if not arrays:
        remedy = f"Use the submitter's own values as the source: {path}"
        raise InputError(accession, "GEO has no CEL files for this series", remedy)
    if repeated := [n for n, count in Counter(a.row.file for a in arrays).items() if count > 1]:
        cause = f"several of its samples name the file {repeated[0]}"
        raise InputError(
            accession, cause, "Download the series, and give its folder as the source."
        )
    notes = [f"GEO has no CEL file for {counted(len(without), 'sample')}: {listed(without, 10)}."]
    archives = [url("suppl", f"{accession}_RAW.tar")]
    return RemoteStudy(arrays, archives, lambda name: index().get(name), notes if without else [])


def file_list(path: Path) -> dict[str, int]:
    """The size of each CEL file in a series' RAW.tar."""
    text = read_bytes(path, _MAX_LISTING_BYTES).decode(errors="replace")
    if not text.startswith("#Archive/File"):
        raise InputError(path, "it is not GEO's list of files", "Download it again.")
    rows = re.findall(r"^File\t([^\t\n]+)\t[^\t\n]*\t([0-9]{1,18})\t", text, re.MULTILINE)
    return {name: int(size) for name, size in rows if is_cel_name(name)}


def _matrix_names(
    web: Downloader, url: str, accession: str, folder: Path
) -> tuple[list[str], DownloadError | None]:
    """A series has one matrix for each platform, and only the folder's listing names them.

    A mirror may give no listings. Then the usual name is returned, with the reason if it is no 404.
    """

    def names(path: Path) -> list[str]:
        page = unquote(read_bytes(path, _MAX_LISTING_BYTES).decode(errors="replace"))
        found = re.findall(rf"{accession}(?:-GPL\d+)?_series_matrix(?:-\d+)?\.txt\.gz", page)
        # GEO closes the list of files, but neither the body nor the page.
        if not found or ("<pre" in page and "</pre>" not in page):
            raise InputError(path, "it is no whole listing of series matrices", "")
        return sorted(set(found))

    usual = f"{accession}_series_matrix.txt.gz"
    if not record_of(folder / usual) or record_of(folder / "matrices.html"):
        try:
            return names(web.fetch(url, folder / "matrices.html", names, _MAX_LISTING_BYTES)), None
        except DownloadError as error:
            return [usual], None if isinstance(error, NotFound) else error
    return [usual], None


def platform_table(web: Downloader, platform: str, folder: Path) -> Path | None:
    """GEO's curated annotation, or else the submitter's table, if it has gene symbols."""
    query = urlencode({"targ": "self", "acc": platform, "form": "text", "view": "data"})
    curated = f"{platform}.annot.gz"
    choices = {
        folder / curated: web.url("geo_url", geo_path("platforms", platform, "annot", curated)),
        folder / f"{platform}.soft": f"{web.url('geo_query_url', 'query/acc.cgi')}?{query}",
    }
    for path in sorted(choices, key=lambda path: not record_of(path)):
        with suppress(InputError):
            symbol_column(Table(web.fetch(choices[path], path, _verify_platform_table)))
            return path
    return None


def _verify_platform_table(path: Path) -> None:
    if not Table(path).from_geo:
        raise InputError(path, "it holds no platform table", "")
