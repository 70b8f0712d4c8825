"""From an accession to files in the cache. Once they are there, this is quick and offline."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from celweave.errors import InputError
from celweave.files import digest
from celweave.formats.accession import canonical, is_accession
from celweave.formats.chip_names import chip_key
from celweave.settings.downloads import DownloadsSettings
from celweave.study.sources.cache import cache_root, load, record_of, save, writing_to


@dataclass(frozen=True)
class FetchedStudy:
    cel_files: list[Path]
    sheet: Path
    annotation: Path | None
    organism: str  # of most samples, as the archive names it
    urls: dict[str, str]  # by path
    notes: list[str]


def fetch_study(
    accession: str, downloads: DownloadsSettings, chips: Sequence[str] = ()
) -> FetchedStudy:
    """The arrays of `chips`, which may be left out if the study has one chip type."""
    if not is_accession(accession):
        raise InputError(accession, "is not an accession", "Write it as GSE1234 or E-MTAB-1234.")
    accession, root = canonical(accession), cache_root(downloads)
    choice = digest(sorted(set(map(chip_key, chips))))[:8] if chips else "all"
    manifest = root / accession / f"study-{choice}.json"
    if study := _cached(root, manifest):
        return study

    from celweave.study.sources.collect import collect_study

    with writing_to(root):
        sheet = manifest.with_name(f"samples-{choice}.tsv")
        files, annotation, organism, notes = collect_study(accession, downloads, chips, sheet)
        save(  # paths are relative, so that the cache can be moved or copied to a cluster
            manifest,
            {
                "cel_files": [str(path.relative_to(root)) for path in files],
                "sheet": str(sheet.relative_to(root)),
                "annotation": annotation and str(annotation.relative_to(root)),
                "organism": organism,
                "notes": notes,
            },
        )
    study = _cached(root, manifest)
    assert study
    return study


def _cached(root: Path, manifest: Path) -> FetchedStudy | None:
    listed = load(manifest)
    if not listed or not (root / listed["sheet"]).is_file():
        return None
    files = [root / name for name in listed["cel_files"]]
    annotation = root / listed["annotation"] if listed["annotation"] else None
    urls = {str(path): record_of(path).get("url", "") for path in [*files, annotation] if path}
    sheet, organism = root / listed["sheet"], listed.get("organism", "")
    study = FetchedStudy(files, sheet, annotation, organism, urls, listed["notes"])
    return study if all(urls.values()) else None
