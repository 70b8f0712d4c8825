"""Where BioStudies keeps an ArrayExpress study's arrays."""

import json
import re
from pathlib import Path

from celweave.errors import InputError
from celweave.formats.compressed import read_bytes
from celweave.formats.limits import MB
from celweave.formats.sdrf import SdrfArray, parse_arrays
from celweave.formats.tables import Table
from celweave.formats.tidy_sheet import SheetRow
from celweave.study.sources.cache import safe_name
from celweave.study.sources.download import Downloader, Verify
from celweave.study.sources.failures import NotFound
from celweave.study.sources.remote import RemoteArray, RemoteStudy

# ArrayExpress's designs carry no gene symbols, so the commonest fall back on GEO's table.
GEO_PLATFORMS = {
    "A-AFFY-1": "GPL8300",
    "A-AFFY-2": "GPL198",
    "A-AFFY-33": "GPL96",
    "A-AFFY-34": "GPL97",
    "A-AFFY-43": "GPL1355",
    "A-AFFY-44": "GPL570",
    "A-AFFY-45": "GPL1261",
}
_MAX_STUDY_BYTES = 128 * MB

Files = dict[str, tuple[str, int | None]]  # path and size, by the name in the cache


def list_study(web: Downloader, accession: str, folder: Path) -> RemoteStudy:
    def url(name: str) -> str:
        return web.url("biostudies_url", f"files/{accession}/{files.get(name, [name])[0]}")

    try:
        about = web.url("biostudies_url", f"api/v1/studies/{accession}")
        files = study_files(web.fetch(about, folder / "study.json", study_files, _MAX_STUDY_BYTES))
    except NotFound as error:
        cause = f"BioStudies has no such public study ({error.subject})"
        raise InputError(accession, cause, "Check the accession.") from None

    def size(name: str) -> int | None:
        return files[name][1] if name in files else None

    found: dict[str, SdrfArray] = {}
    refusals = []
    for name in [n for n in files if n.endswith("sdrf.txt")] or [f"{accession}.sdrf.txt"]:
        path = web.fetch(url(name), folder / name, _sdrf_check(size(name) or 0))
        try:
            found |= {safe_name(array.file): array for array in parse_arrays(Table(path))}
        except InputError as error:  # a study's other SDRF may be for sequencing
            refusals.append(error)
    if not found:
        raise refusals[0]

    listed = [name for name in files if re.search(r"\.raw\.\d+\.zip$", name)]
    named = dict.fromkeys(
        safe_name(a.archive) for a in found.values() if a.archive.endswith(".zip")
    )
    arrays = [
        RemoteArray(
            SheetRow(name, "", array.name, array.traits),
            array.design,
            url(name) if name in files or not listed else None,
        )
        for name, array in found.items()
    ]
    return RemoteStudy(arrays, [url(name) for name in listed or named], size)


def _sdrf_check(listed_size: int) -> Verify:
    """Cut at any place, a text table is still a table: only the listed size tells.

    That size may be out of date, so a shorter file passes if it comes twice and ends a line.
    """
    seen: list[bytes] = []

    def verify(path: Path) -> None:
        content = bytes(read_bytes(path, _MAX_STUDY_BYTES))
        whole = len(content) >= listed_size or (content in seen and content.endswith(b"\n"))
        seen.append(content)
        if not whole or Table(path).find("Source Name", "Array Data File") is None:
            raise InputError(path, "it is not a whole SDRF", "")

    return verify


def study_files(path: Path) -> Files:
    """Every file of a study's JSON, in whichever section or table it stands."""
    try:
        study = json.loads(read_bytes(path, _MAX_STUDY_BYTES))
    except ValueError, RecursionError:
        study = None
    if not isinstance(study, dict) or "accno" not in study:
        raise InputError(path, "it is not a BioStudies study", "Download it again.")
    files: Files = {}
    waiting: list[object] = [study]
    for item in waiting:  # grows as it is read
        if isinstance(item, dict):
            place, size = item.get("path"), item.get("size")
            if isinstance(place, str):
                files[safe_name(place)] = place, size if isinstance(size, int) else None
            waiting.extend(item.values())
        elif isinstance(item, list):
            waiting.extend(item)
    return files
