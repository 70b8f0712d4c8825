"""Loads a study's layout, and checks it against each chip type among the study's arrays."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from celweave.errors import InputError, Problems
from celweave.formats.cel.model import CelHeader
from celweave.formats.cel.read import read_cel
from celweave.formats.chip_names import chip_key
from celweave.formats.layouts.fit import LayoutCoordinateError, check_grid_fits, check_layout_fits
from celweave.formats.layouts.model import Layout
from celweave.formats.layouts.read import read_layout
from celweave.parallel import imap
from celweave.settings.run import Settings
from celweave.study.locate import StudyFiles, existing
from celweave.study.sources.cache import record_of

# A failed or misgridded array fits no correct layout, so no single array decides.
_MAX_TESTED_ARRAY_COUNT = 7
_DECISIVE_VOTE_MARGIN = 2  # of arrays that fit over arrays with a LayoutCoordinateError
_CHECKSUM_BYTE_COUNT = 65_536

# For each tested array, why it does not fit the layout; None if it does.
type _FitResults = dict[Path, InputError | None]


@dataclass(frozen=True)
class CheckedLayout:
    path: Path
    content: Layout
    cells: np.ndarray  # each probe's index in a CEL file


def load_checked_layout(
    study: StudyFiles,
    config: Settings,
    headers: Mapping[Path, CelHeader],
    threads: int,
    problems: Problems,
) -> CheckedLayout | None:
    """Return the provided or downloaded layout, if it fits every chip type in `headers`."""
    with problems.collect():
        path = study.layout
        if headers and not path:
            path = _fetch_layout(list(headers.values()), config)
            study.urls[str(path)] = record_of(path).get("url", "")
        layout = read_layout(existing(path)) if path else None
        if path and layout and headers:
            _check_chip_types(layout, path, headers, threads)
            cel_path, header = next(iter(headers.items()))
            check_grid_fits(layout, path, header, cel_path)  # even if no file was readable
            return CheckedLayout(path, layout, layout.cells(header.cols))
    return None


def _check_chip_types(
    layout: Layout, layout_path: Path, headers: Mapping[Path, CelHeader], threads: int
) -> None:
    """Raise unless each named chip type fits, and each array whose header names no chip."""
    files_by_key = defaultdict(list)
    for path, header in headers.items():
        files_by_key[chip_key(header.chip or "")].append(path)
    unnamed_files = files_by_key.pop(chip_key(""), [])
    errors = {
        headers[files[0]].chip: _find_layout_error(_test_sampled_arrays(layout, layout_path, files))
        for files in files_by_key.values()
    }
    fitting_chips = [chip for chip, error in errors.items() if chip and not error]
    for chip, error in errors.items():
        if error and fitting_chips:
            raise InputError(
                layout_path,
                f"it fits the arrays of {' and '.join(fitting_chips)} but not those of "
                f"{chip}, so they cannot be pooled: {error.cause}",
                "Analyse each chip type in a separate run, with its own layout: choose it with "
                "--chip NAME (`chip` in a config), or exclude the others in the sample sheet. "
                "If the layout is right, the array holds no signal or is misgridded: leave it out.",
            )
        if error:
            raise error

    results: _FitResults = {}
    for result in imap(lambda path: _test_array(layout, layout_path, path), unnamed_files, threads):
        results |= result
    if not fitting_chips and (error := _find_layout_error(results)):
        raise error
    problems = Problems()
    for path, error in results.items():
        if error:
            cause = (
                f"its header names no chip, and it does not fit {layout_path}, which other "
                "arrays fit, so they cannot be pooled"
            )
            remedy = (
                "If it is of another chip, analyse it in a separate run, with its own layout. "
                "If not, it holds no signal or is misgridded: exclude it in the sample sheet."
            )
            problems.add(InputError(path, cause, remedy))
    problems.raise_any()


def _find_layout_error(results: _FitResults) -> InputError | None:
    """Return the coordinate error that most arrays with signal share, or any error if none fits."""
    errors = [error for error in results.values() if error]
    fitting_count = len(results) - len(errors)
    coordinate_errors = [error for error in errors if isinstance(error, LayoutCoordinateError)]
    for remedy, count in Counter(error.remedy for error in coordinate_errors).most_common(1):
        if 2 * count > len(coordinate_errors) + fitting_count or not fitting_count:
            return next(error for error in coordinate_errors if error.remedy == remedy)
    return errors[0] if errors and not fitting_count else None


def _test_sampled_arrays(layout: Layout, layout_path: Path, files: Sequence[Path]) -> _FitResults:
    """Test `files` until the vote is decided, in an order that does not depend on their names."""
    results: _FitResults = {}
    for path in sorted(files, key=_compute_tail_checksum):
        results |= _test_array(layout, layout_path, path)
        margin = sum(
            (error is None) - isinstance(error, LayoutCoordinateError) for error in results.values()
        )
        if margin >= _DECISIVE_VOTE_MARGIN or len(results) == _MAX_TESTED_ARRAY_COUNT:
            break
    return results


def _compute_tail_checksum(path: Path) -> int:
    """Return the CRC-32 of the file's last bytes; the first ones may be a constant header."""
    try:
        with path.open("rb") as file:
            file.seek(max(0, path.stat().st_size - _CHECKSUM_BYTE_COUNT))
            return zlib.crc32(file.read())
    except OSError:
        return 0  # the scan of all files reports it


def _test_array(layout: Layout, layout_path: Path, path: Path) -> _FitResults:
    """Return the result for `path`, or no result if the file is unreadable."""
    try:
        cel = read_cel(path)
    except InputError:
        return {}  # the scan of all files reports it
    try:
        check_layout_fits(layout, layout_path, cel, path)
    except InputError as error:
        # A copy, because the traceback would keep the intensities alive.
        return {path: type(error)(error.subject, error.cause, error.remedy)}
    return {path: None}


def _fetch_layout(headers: Sequence[CelHeader], config: Settings) -> Path:
    from celweave.study.sources.layouts import fetch_layout

    named = [header.chip for header in headers if header.chip]
    chips = [*config.chip[:1], *named]
    if not chips:
        remedy = "Give the layout with --layout, or the chip's name with --chip."
        raise InputError(config.source, "its CEL headers name no chip", remedy)
    return fetch_layout(named[0] if len(set(named)) == 1 else chips[0], config.downloads)
