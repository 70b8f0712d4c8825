"""From a source to files on this machine. Every run does this, so its imports are light."""

import shutil
import zipfile
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from celweave.errors import InputError, did_you_mean
from celweave.files import atomic, sha256
from celweave.formats.accession import is_accession
from celweave.formats.archives import find_cel_files, is_archive
from celweave.formats.chip_names import chip_key
from celweave.formats.input_record import InputItem
from celweave.formats.layouts.files import layout_files
from celweave.formats.sample_names import is_cel_name
from celweave.settings.run import EXAMPLE, Settings
from celweave.study.members import files_read, named_folders
from celweave.study.pipes import as_file


@dataclass
class StudyFiles:
    cel_files: list[Path] = field(default_factory=list)
    matrix: Path | None = None
    archive: Path | None = None
    layout: Path | None = None
    sheet: Path | None = None
    annotation: Path | None = None
    references: dict[str, Path] = field(default_factory=dict)  # gene sets and packages, by setting
    studies: dict[str, Path] = field(default_factory=dict)  # results folders to combine, by name
    chips: list[str] = field(default_factory=list)  # known once the CEL headers have been read
    organism: str = ""  # of a public study's samples, which is not always the chip's
    urls: dict[str, str] = field(default_factory=dict)
    items: list[InputItem] = field(default_factory=list)  # of the input record, once checked
    notes: list[str] = field(default_factory=list)

    def paths(self) -> list[Path]:
        """Every file that a run will read. The check names those that are missing."""
        layout = layout_files(self.layout) if self.layout and self.layout.exists() else []
        files = [*self.cel_files, *layout, self.matrix, self.archive, self.sheet, self.annotation]
        files += [file for folder in self.studies.values() for file in files_read(folder)]
        found = [path for path in [*files, *self.references.values()] if path and path.exists()]
        packages = filter(None, [self.annotation, *self.references.values()])  # may be folders
        return [*found, *(data for path in packages for data in path.glob("extdata/*.sqlite"))]

    @property
    def fetched(self) -> bool:
        """Whether the study or its layout came from a public archive."""
        return bool(self.urls)

    def describe(self, role: str, path: Path, checksum: str | None = None) -> dict[str, str]:
        """An input file's entry in provenance.json."""
        checksum = sha256(path) if checksum is None else checksum
        entry = {"role": role, "path": str(path), "sha256": checksum}
        return entry | ({"url": self.urls[str(path)]} if str(path) in self.urls else {})


def locate(config: Settings, scratch: Path, keep: Path | None = None) -> StudyFiles:
    """Archives are unpacked in `scratch`. Files that the user may edit are put in `keep`."""
    source = config.source
    if config.combine.studies:
        files = StudyFiles(studies=named_folders(config.combine.studies))
    elif source == EXAMPLE:
        files = _simulate(keep or scratch, config.seed)
    elif is_accession(source):
        files = _fetch(config, keep)
    else:
        files = _on_disk(as_file(existing(Path(source)), scratch / "piped-source"), scratch)
    files.cel_files.sort(key=lambda path: (path.name, path))
    for name, key in [("layout", "layout"), ("sheet", "samples"), ("annotation", "annotation")]:
        if path := getattr(config, key):
            setattr(files, name, as_file(Path(path), scratch / f"piped-{key}"))
    others = [config.organism or "", config.combine.orthologues or ""]
    for i, name in enumerate([*config.gene_sets, *others]):
        if Path(name).is_absolute():
            files.references[name] = as_file(Path(name), scratch / f"piped-gene-sets-{i + 1}")
    return files


def existing(path: Path) -> Path:
    if not path.exists():
        neighbours = [file.name for file in path.parent.iterdir()] if path.parent.is_dir() else []
        raise InputError(
            path, "does not exist", f"{did_you_mean(path.name, neighbours)}Check the path."
        )
    return path


def _on_disk(source: Path, scratch: Path) -> StudyFiles:
    if _is_zipped_table(source):
        return StudyFiles(matrix=source)
    if source.is_dir() or is_cel_name(source.name) or is_archive(source):
        return StudyFiles(
            find_cel_files(source, scratch), archive=source if is_archive(source) else None
        )
    return StudyFiles(matrix=source)


def _is_zipped_table(source: Path) -> bool:
    with (
        suppress(OSError, ValueError, RuntimeError, zipfile.BadZipFile),
        zipfile.ZipFile(source) as archive,
    ):
        names = [name.casefold() for name in archive.namelist() if "readme" not in name.casefold()]
        tables = [name for name in names if name.endswith((".csv", ".tsv", ".txt", ".gct"))]
        return bool(tables) and not any(map(is_cel_name, names))
    return False


def _fetch(config: Settings, keep: Path | None) -> StudyFiles:
    from celweave.study.sources.study import fetch_study

    study = fetch_study(config.source, config.downloads, config.chip)
    sheet = _editable_sheet(Path(config.out).absolute(), config.source.upper(), config.chip)
    if keep and not sheet.exists():
        with atomic(sheet) as partial:
            shutil.copyfile(study.sheet, partial)
    return StudyFiles(
        list(study.cel_files),
        sheet=sheet if sheet.exists() else study.sheet,
        annotation=study.annotation,
        organism=study.organism,
        urls=study.urls,
        notes=list(study.notes),
    )


def _editable_sheet(out: Path, accession: str, chips: list[str]) -> Path:
    """Each chip of a series has its own. Naming the only chip, or no longer, changes nothing."""
    plain = out / f"{accession}_samples.tsv"
    if plain.exists():
        return plain
    if not chips:
        return min(out.glob(f"{accession}_*_samples.tsv"), default=plain)
    names = "_".join(sorted(map(chip_key, chips))).replace("/", "")
    return out / f"{accession}_{names}_samples.tsv"


def _simulate(parent: Path, seed: int) -> StudyFiles:
    folder = (parent / f"simulated-input-{seed}").absolute()
    if not folder.exists():
        from celweave.simulate.study import simulate_study

        with atomic(folder) as partial:
            simulate_study(partial, "example", seed)
    return StudyFiles(
        find_cel_files(folder / "cel", folder),
        layout=folder / "layout.tsv",
        sheet=folder / "samples.tsv",
        annotation=folder / "annotation.tsv",
    )
