"""Checks CEL files, their layout, their sample sheet and the settings against each other."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress, islice
from pathlib import Path

import numpy as np

from celweave.errors import InputError, Problems
from celweave.formats.cel.model import CelHeader
from celweave.formats.cel.read import check_expression_array, read_cel_header
from celweave.formats.chip_names import is_wanted_chip
from celweave.formats.design import Design
from celweave.formats.layouts.model import Layout
from celweave.formats.sample_sheet import read_design
from celweave.parallel import imap
from celweave.settings.run import Settings
from celweave.study.chips import choose_chip
from celweave.study.layout import load_checked_layout
from celweave.study.locate import StudyFiles, existing
from celweave.study.named_settings import check_settings
from celweave.study.scans import Scan, duplicates

Headers = dict[Path, CelHeader]
# Reads a whole file, given the layout's cells if they are known; None leaves the file unread.
Scanner = Callable[[Path, np.ndarray | None], Scan | None]


@dataclass(frozen=True)
class CheckedArrays:
    files: list[Path]  # the sound files of the chosen chip, excluded ones too
    design: Design
    headers: list[CelHeader]
    scans: dict[Path, Scan]
    layout: Layout
    layout_path: Path
    cells: np.ndarray
    n_excluded: int


def check_arrays(
    study: StudyFiles, config: Settings, scan: Scanner, threads: int, problems: Problems
) -> CheckedArrays | None:
    """Add every problem to `problems`. Return None if one of them leaves nothing to go on with."""
    files, names = study.cel_files, [path.name for path in study.cel_files]
    _require_usable_names(files)
    headers, damaged = _read_all(read_cel_header, files, threads)
    other_chips = {
        path.name
        for path, header in headers.items()
        if not is_wanted_chip(header.chip, config.chip)
    }
    design, excluded = None, set[Path]()
    with problems.collect():
        sheet = study.sheet and existing(study.sheet)
        design = read_design(sheet, names, [], other_chips, config.subset, letter_case="distinct")
        excluded = {p for p in compress(files, design.excluded) if p.name not in other_chips}
    _report(damaged, excluded, problems)

    included, to_scan = _choose_files(headers, excluded, config, problems)
    layout = load_checked_layout(study, config, included, threads, problems)
    cells = layout.cells if layout else None
    scanned, damaged = _read_all(lambda path: scan(path, cells), to_scan, threads)
    _report(damaged, excluded, problems)
    scans = {path: result for path, result in scanned.items() if result}
    for error in duplicates({path: scans[path] for path in scans if path not in excluded}):
        problems.add(error)
    if not (design and layout and scanned.keys() - excluded):
        return None

    with problems.collect():  # only now can the sheet's columns be told from spikes
        design = read_design(
            study.sheet,
            names,
            layout.content.probesets,
            other_chips,
            config.subset,
            letter_case=config.design.letter_case,
        )
    study.items = design.items
    # The design keeps the files that were scanned, and marks the excluded among them.
    design = replace(design, excluded=[path not in scanned for path in files]).included()
    design = replace(design, excluded=[path in excluded for path in scanned])
    check_settings(config, design.included(), layout.content.probesets, problems)
    study.chips = sorted({chip for path in scanned if (chip := headers[path].chip)})
    return CheckedArrays(
        files=list(scanned),
        design=design,
        headers=[headers[path] for path in scanned],
        scans=scans,
        layout=layout.content,
        layout_path=layout.path,
        cells=layout.cells,
        n_excluded=len(excluded),
    )


def _require_usable_names(files: Sequence[Path]) -> None:
    """Files' names become samples' names, and their paths go into the run's record."""
    first: dict[str, Path] = {}
    problems = Problems()
    for path in files:
        shown = os.fsencode(path).decode(errors="backslashreplace")
        if shown != str(path):
            remedy = "Rename the file or folder at fault."
            problems.add(InputError(shown, "its path is not UTF-8", remedy))
        elif (other := first.setdefault(path.name, path)) is not path:
            remedy = "Arrays are known by their files' names: rename or remove one of them."
            problems.add(InputError(path, f"has the same name as {other}", remedy))
    problems.raise_any()


def _read_all[Content](
    read: Callable[[Path], Content], paths: Sequence[Path], threads: int
) -> tuple[dict[Path, Content], dict[Path, InputError]]:
    """What `read` makes of the sound files, and what is wrong with the others."""
    sound, damaged = {}, {}
    outcomes = imap(lambda path: _attempt(read, path), paths, threads, "Reading CEL files")
    for path, outcome in zip(paths, outcomes, strict=True):
        if isinstance(outcome, InputError):
            damaged[path] = outcome
        else:
            sound[path] = outcome
    return sound, damaged


def _report(damaged: Mapping[Path, InputError], excluded: set[Path], problems: Problems) -> None:
    """A damaged file is no problem if it is excluded."""
    for path, error in damaged.items():
        if path not in excluded:
            problems.add(error)


def _choose_files(
    headers: Headers, excluded: set[Path], config: Settings, problems: Problems
) -> tuple[Headers, list[Path]]:
    """The files of the study's chip that are included; and those to scan, excluded ones too."""
    candidates = {path: header for path, header in headers.items() if path not in excluded}
    try:
        included = {p: headers[p] for p in choose_chip(candidates, config.chip, config.source)}
    except InputError as error:
        problems.add(error)
        return {}, list(headers)  # their own faults can still be listed
    try:
        # A genotyping chip is named once, not for each file, and before a layout is fetched.
        for path, header in islice(included.items(), 1):
            check_expression_array(header, path)
    except InputError as error:
        problems.add(error)
        return {}, []
    kinds = set(map(_kind, included.values()))
    return included, [path for path, header in headers.items() if _kind(header) in kinds]


def _kind(header: CelHeader) -> tuple[str | None, int, int]:
    return header.chip, header.rows, header.cols


def _attempt[Content](read: Callable[[Path], Content], path: Path) -> Content | InputError:
    try:
        return read(path)
    except InputError as error:
        # Its traceback would keep the file's whole content alive.
        return InputError(error.subject, error.cause, error.remedy)
