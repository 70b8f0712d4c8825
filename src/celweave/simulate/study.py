"""Writes a whole simulated study: CEL files, layout, sample sheet, annotation and the truth."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from celweave.errors import InputError
from celweave.formats.results import write_table
from celweave.parallel import available_cores, each
from celweave.simulate.biology import Biology, simulate_biology
from celweave.simulate.cel_files import write_cel
from celweave.simulate.chip import Chip, make_chip
from celweave.simulate.designs import DESIGNS, USUAL_AMOUNT, StudyDesign
from celweave.simulate.layout_files import write_layout
from celweave.simulate.scanner import FAULTS, draw_effect, scan
from celweave.store.expression import write_expression
from celweave.store.manifest import replace_files

FIRST_SCAN = datetime(2020, 3, 2, 9)
_README, _MANIFEST = "README.txt", ".celweave-simulated.json"
_PARTS = ("cel", "layout.tsv", "samples.tsv", "annotation.tsv", "truth")  # of `SimulatedStudy`


@dataclass(frozen=True)
class SimulatedStudy:
    cel_folder: Path
    layout: Path
    samples: Path
    annotation: Path
    truth: Path  # a folder: arrays.tsv, probesets.tsv, outliers.tsv, expression.h5


def simulate_study(
    folder: Path | str,
    design: str = "example",
    seed: int = 1,
    n_arrays: int | None = None,
    n_probesets: int = 2000,
    probes_per_set: int = 11,
    grid: tuple[int, int] | None = None,
    cel_format: str = "binary",
    gzip: bool = True,
    faults: Mapping[int, str] | None = None,
    threads: int | None = None,
) -> SimulatedStudy:
    """Simulate a study into `folder`. The same arguments give the same bytes.

    `faults` maps array positions to one of `FAULTS`. By default only the example, at its own
    size, has one: a scratch.
    """
    if design not in DESIGNS:
        raise ValueError(f"design must be one of {', '.join(DESIGNS)}, not {design!r}")
    # Separate streams, so that a fault on one array leaves every other array as it was.
    chip = make_chip(n_probesets, probes_per_set, grid, np.random.default_rng([seed, 0]))
    intended = DESIGNS[design](n_arrays, int((chip.kinds == "spike").sum()))
    n = len(intended.amount)
    if n_arrays not in (None, n):
        raise ValueError(f"the {design} design has {n} arrays, not {n_arrays}")
    faults = intended.faults if faults is None else faults
    if not (set(faults) <= set(range(n)) and set(faults.values()) <= set(FAULTS)):
        raise ValueError(f"faults must map positions below {n} to one of {', '.join(FAULTS)}")
    actual = _mislabel(intended, [i for i, fault in faults.items() if fault == "mislabelled"])
    biology = simulate_biology(actual, chip.kinds, np.random.default_rng([seed, 1]))
    effects = [draw_effect(np.random.default_rng([seed, 2, i])) for i in range(n)]

    folder = Path(folder)
    _check_directory(folder)
    names = [f"sim{i + 1:0{max(2, len(str(n)))}}" for i in range(n)]
    files = [f"{name}.CEL{'.gz' if gzip else ''}" for name in names]
    # Neighbours are replicates, so taking the days in turn spreads each group over them.
    dates = [
        (FIRST_SCAN + timedelta(days=7 * (i % 3), seconds=9 * i)).isoformat() for i in range(n)
    ]

    def write_array(cel_directory: Path, i: int) -> None:
        # Spikes are added to the hybridization mix, whatever the amount of the sample's RNA.
        diluted = np.log2(actual.amount[i] / USUAL_AMOUNT) * (chip.kinds != "spike")
        rng = np.random.default_rng([seed, 3, i])
        image = scan(chip, biology.expression[:, i] + diluted, effects[i], faults.get(i), rng)
        path = cel_directory / files[i]
        write_cel(path, image, format=cel_format, chip=chip.name, scan_date=dates[i])

    def write_files(staging_directory: Path) -> None:
        study = _locate_parts(staging_directory)
        (staging_directory / _README).write_text(
            f"Simulated by celweave (design {design}, seed {seed}). Nothing here was measured.\n"
        )
        study.cel_folder.mkdir()
        thread_count = threads or available_cores()
        each(partial(write_array, study.cel_folder), range(n), thread_count, "Simulating arrays")
        write_layout(study.layout, chip.layout, format="table")
        write_table(study.samples, _sheet(files, intended, chip, biology))
        write_table(study.annotation, _annotation(chip))
        fault_names = [faults.get(i, "none") for i in range(n)]
        arrays = pd.DataFrame({"sample": names, "scan_date": dates, "fault": fault_names})
        _write_truth(study.truth, arrays.join(pd.DataFrame(effects)), chip, biology)

    replace_files(folder / _MANIFEST, write_files)
    return _locate_parts(folder)


def _locate_parts(directory: Path) -> SimulatedStudy:
    return SimulatedStudy(*(directory / part for part in _PARTS))


def _check_directory(directory: Path) -> None:
    """Refuse to add simulated files to another study, even if no file name collides."""
    if not (directory / _MANIFEST).exists():
        for path in (directory / name for name in (*_PARTS, _README)):
            if path.is_file() or any(path.glob("*")):
                cause = f"exists, and {_MANIFEST} does not list it as part of a simulated study"
                raise InputError(path, cause, "Simulate into a new or empty directory.")


def _mislabel(design: StudyDesign, arrays: list[int]) -> StudyDesign:
    """Give each of these arrays the material of the group that is least like its own."""
    material = np.arange(len(design.amount))
    spikes = np.zeros((1, len(material))) if design.spikes is None else design.spikes
    for i in arrays:
        distance = np.abs(design.mixture - design.mixture[i]).sum(axis=1)
        distance += 0.1 * (spikes != spikes[:, [i]]).any(axis=0)
        if not distance.any():
            raise ValueError("no array can be mislabelled where all hold the same material")
        material[i] = distance.argmax()
    return replace(
        design,
        mixture=design.mixture[material],
        spikes=None if design.spikes is None else design.spikes[:, material],
    )


def _sheet(files: list[str], design: StudyDesign, chip: Chip, biology: Biology) -> pd.DataFrame:
    sheet = pd.DataFrame({"file": files, **design.columns})
    if design.trait:
        sheet[design.trait] = biology.trait
    if design.spikes is not None:
        spikes = np.array(chip.layout.probesets)[chip.kinds == "spike"]
        sheet[spikes.tolist()] = design.spikes.T
    return sheet


def _annotation(chip: Chip) -> pd.DataFrame:
    """sim0001_at measures the gene SIM0001. Controls have no symbol."""
    probesets = chip.layout.probesets
    symbols = np.where(chip.kinds == "gene", [p.removesuffix("_at").upper() for p in probesets], "")
    return pd.DataFrame({"probeset": probesets, "symbol": symbols})


def _write_truth(folder: Path, arrays: pd.DataFrame, chip: Chip, biology: Biology) -> None:
    folder.mkdir(exist_ok=True)
    probesets, samples = np.array(chip.layout.probesets), arrays["sample"].to_numpy()
    kinds = {"kind": chip.kinds, "module": biology.modules, "differing": biology.differing}
    gene, array = biology.outliers.T
    outliers = {"probeset": probesets[gene], "sample": samples[array]}
    write_table(folder / "arrays.tsv", arrays)
    write_table(folder / "probesets.tsv", pd.DataFrame({"probeset": probesets, **kinds}))
    write_table(folder / "outliers.tsv", pd.DataFrame(outliers))
    write_expression(
        folder / "expression.h5", chip.layout.probesets, samples.tolist(), [biology.expression]
    )
