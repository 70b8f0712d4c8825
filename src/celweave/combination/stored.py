"""The file in which a study waits for the jobs that compare it."""

import json
from dataclasses import asdict
from pathlib import Path

from celweave.combination.study import Study
from celweave.design.roles import StudyDesign
from celweave.records import from_builtins
from celweave.store.hdf5 import create, open_checked, read_names, write_names

KIND = "study"
_NAMES = ("genes", "symbols", "samples", "subjects", "kinds", "submodule_kinds")
_ARRAYS = ("values", "expressed", "modules", "submodules", "unadjusted")


def write_study(path: Path, study: Study) -> None:
    with create(path, KIND) as file:
        write_names(file, "about", [study.name, json.dumps(asdict(study.design))])
        for name in _NAMES:
            write_names(file, name, getattr(study, name))
        for name in _ARRAYS:
            if (values := getattr(study, name)) is not None:
                file[name] = values


def read_study(path: Path) -> Study:
    with open_checked(path, KIND) as file:
        name, design = read_names(file, "about")
        parts = {part: file[part][:] for part in _ARRAYS if part in file}
        parts |= {part: read_names(file, part) for part in _NAMES if part in file}
    return Study(name, design=from_builtins(StudyDesign, json.loads(design)), **parts)
