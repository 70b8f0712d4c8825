"""Downloads all of a public study that a run needs, and writes its sample sheet."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from celweave.errors import InputError
from celweave.files import atomic
from celweave.formats.results import write_table
from celweave.formats.tidy_sheet import tidy
from celweave.settings.downloads import DownloadsSettings
from celweave.study.sources import arrayexpress, geo
from celweave.study.sources.arrays import StudyArrays
from celweave.study.sources.download import Downloader


class Collected(NamedTuple):
    cel_files: list[Path]
    annotation: Path | None  # the platform's table, for a chip that has no annotation package
    organism: str
    notes: list[str]


def collect_study(
    accession: str, downloads: DownloadsSettings, chips: Sequence[str], sheet: Path
) -> Collected:
    """The study's files go beside `sheet`."""
    web, folder = Downloader(downloads), sheet.parent
    list_arrays = geo.list_series if accession.startswith("GSE") else arrayexpress.list_study
    study = list_arrays(web, accession, folder)
    arrays = StudyArrays(web, study, folder)
    chosen = arrays.choose(chips, accession)
    arrays.download(chosen)

    notes = list(study.notes)
    if others := len(study.arrays) - len(chosen):
        notes.append(f"Arrays of other chip types were left out: {others}.")
    damaged = {
        a.row.file: arrays.damaged[a.row.file] for a in chosen if a.row.file in arrays.damaged
    }
    notes += [
        f"{name} is damaged in the archive, and was left out: {why}."
        for name, why in damaged.items()
    ]
    files = [arrays.path(array) for array in chosen if array.row.file not in damaged]
    if not files:
        raise InputError(accession, f"every CEL file is damaged: {notes[-1]}", "Tell the archive.")
    rows = [replace(a.row, exclude="yes") if a.row.file in damaged else a.row for a in chosen]
    with atomic(sheet) as partial:
        write_table(partial, tidy(rows))

    platform = _commonest(array.platform for array in chosen)
    platform = arrayexpress.GEO_PLATFORMS.get(platform, platform).replace("A-GEOD-", "GPL")
    table = None
    if re.fullmatch(r"GPL[0-9]{1,9}", platform):
        optional = Downloader(downloads, optional=True)
        table = geo.platform_table(optional, platform, folder.parent / "platforms")
    traits = ({name.lower(): value for name, value in row.traits.items()} for row in rows)
    return Collected(files, table, _commonest(row.get("organism", "") for row in traits), notes)


def _commonest(names: Iterable[str]) -> str:
    return Counter(names).most_common(1)[0][0]
