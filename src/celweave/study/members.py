"""The studies of a combination, or the conditions of one study, as the plan knows them."""

import json
import re
from dataclasses import dataclass, field
from pathlib import Path

from celweave.errors import InputError, Problems, did_you_mean
from celweave.files import digest
from celweave.formats.cells import plain
from celweave.formats.design import Design
from celweave.formats.wording import counted, listed
from celweave.settings.combine import COMBINED

CONSENSUS, OTHERS = "consensus", "all others"  # these stand where a study's name would
FEWEST_SAMPLES = 8
MOST_MEMBERS = 500
_READ = (
    *("provenance.json", "network/genes.tsv", "network/nodes.tsv", ".celweave/plan.json"),
    *("expression/*.h5", "expression/matrix.tsv", ".celweave/prepared/*.h5"),
)


@dataclass(frozen=True)
class Member:
    name: str
    samples: int
    genes: int
    same_as: dict[str, str] = field(default_factory=dict)  # the samples that an earlier study has
    columns: list[int] = field(default_factory=list)  # of a condition's samples in their study

    @property
    def counted(self) -> int:
        return self.samples - len(self.same_as)

    @property
    def key(self) -> str:
        """The name as part of a path."""
        return f"{re.sub('[^A-Za-z0-9]+', '_', self.name)[:24]}_{digest(self.name)[:6]}"


def conditions(design: Design, column: str, genes: int) -> tuple[list[Member], list[str]]:
    """A member for each level of the column that has enough samples, and a note on the rest."""
    columns = design.categorical | design.cells
    found = [name for name in columns if name == column or plain(name) == plain(column)]
    if not found:
        known = f"Its columns are {listed(list(columns), 12)}." if columns else "Give a sheet."
        cause = f"the sample sheet has no column {column!r}"
        raise InputError("network.compare_by", cause, did_you_mean(column, columns) + known)
    name = column if column in found else found[0]
    by_level: dict[str, list[int]] = {}
    for position, level in enumerate(design.categorical.get(name) or columns[name]):
        if level is not None:
            by_level.setdefault(level, []).append(position)
    members = [
        Member(_level_name(name, level), len(own), genes, {}, own)
        for level, own in sorted(by_level.items())
        if len(own) >= FEWEST_SAMPLES
    ]
    if len(members) < 2:
        sizes = listed([f"{level}: {len(own)}" for level, own in by_level.items()], 8)
        cause = f"{name!r} has fewer than two levels of {FEWEST_SAMPLES} samples or more ({sizes})"
        remedy = "Name a column that divides the samples into a few large groups."
        raise InputError("network.compare_by", cause, remedy)
    left = len(design.samples) - sum(member.samples for member in members)
    note = (
        f'The comparison by "{name}" leaves out {counted(left, "sample")}, whose level is blank '
        f"or has fewer than {FEWEST_SAMPLES}."
    )
    return members, [note] if left else []


def _level_name(column: str, level: str) -> str:
    """A bare number would be taken for a module's, or for a count."""
    if level in (CONSENSUS, OTHERS):
        return f"{column} {level}"
    return level if any(map(str.isalpha, level)) else f"{column} = {level}"


def named_folders(folders: list[str]) -> dict[str, Path]:
    """Each folder by its name, which takes in the folders above until no other has it."""
    paths, problems = [Path(folder) for folder in folders], Problems()
    if not 2 <= len(paths) <= MOST_MEMBERS:
        cause = f"names {counted(len(paths), 'folder')}"
        raise InputError("combine.studies", cause, f"Give from 2 to {MOST_MEMBERS} of them.")
    resolved = [path.resolve() for path in paths]
    for position, path in enumerate(paths):
        with problems.collect():
            _check_folder(path)
            if resolved[position] in resolved[:position]:
                raise InputError(path, "is given twice", "Name each study once.")
    problems.raise_any()

    def name_of(path: Path) -> str:
        taken = [other.parts for other in paths if other != path] + [(CONSENSUS,), (OTHERS,)]
        depth = 1
        while any(parts[-depth:] == path.parts[-depth:] for parts in taken):
            depth += 1
        return "/".join(path.parts[-depth:])

    return {name_of(path): path for path in paths}


def files_read(folder: Path) -> list[Path]:
    """Those of a study's results on which a combination depends."""
    return [file for pattern in _READ for file in sorted(folder.glob(pattern))]


def is_combination(folder: Path) -> bool:
    provenance = folder / "provenance.json"
    return (
        provenance.exists()
        and json.loads(provenance.read_bytes())["config"].get("source") == COMBINED
    )


def _check_folder(folder: Path) -> None:
    has_network = (folder / "network/nodes.tsv").is_file()
    if not (folder / "provenance.json").is_file():
        if has_network:
            cause = "has a network but no record of a run, and saved networks cannot be combined"
            remedy = "Run the study with `celweave run` or `celweave.run`, and give that folder."
            raise InputError(folder, cause, remedy)
        cause = "is not a results folder" if folder.exists() else "does not exist"
        raise InputError(folder, cause, "Give the --out folder of `celweave run`.")
    if is_combination(folder):
        raise InputError(folder, "is itself a combination", "Give the folders of its studies.")
    if not has_network:
        remedy = f"Run it to the end, or --until network. A network needs {FEWEST_SAMPLES} samples."
        raise InputError(folder, "has no network", remedy)
