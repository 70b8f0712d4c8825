"""Distinguishes an edited study from a different one, whose run would replace its results.

Only content is evidence: paths such as matrix.tsv and names such as S1 recur in many studies.
"""

from __future__ import annotations

import json
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from celweave.errors import InputError
from celweave.files import sha256
from celweave.formats.wording import listed
from celweave.settings.run import EXAMPLE
from celweave.study.members import Member
from celweave.study.plan import Plan

if TYPE_CHECKING:
    from celweave.store.expression import Expression


@dataclass(frozen=True)
class _Input:
    """A CEL file, a matrix, or one study of a combination."""

    role: str
    path: str
    checksum: str
    prepared_file: Path | None  # its values; None for a CEL file


@dataclass(frozen=True)
class EarlierStudy:
    """The study that a directory holds. It reads only keys that every release has written."""

    source: str
    inputs: list[_Input]

    @classmethod
    def read(cls, plan_file: Path, provenance: Path, prepared: Path) -> EarlierStudy:
        for file in (plan_file, provenance):
            with suppress(OSError, ValueError, LookupError):
                content = json.loads(file.read_bytes())
                run = content.get("plan", content)
                inputs = _list_inputs(run["inputs"], run.get("prepared", {}), prepared)
                return cls(run["config"]["source"], inputs)
        return cls("an unknown source", [])

    def refusal(self, out: Path, source: str) -> InputError:
        previous = self.source
        current = "the different data now at that path" if source == previous else source
        if studies := [Path(entry.path).name for entry in self.inputs if entry.role == "study"]:
            previous = f"a combination of {listed(studies, 6)}"
            current = "a run that drops half or more of those studies"
        return InputError(
            out.resolve(),
            f"holds the results of another study ({previous}), which {current} would replace",
            "Choose another folder with --out, or add --replace (in Snakemake: --config "
            "replace=true). If you meant the earlier study, give its source or config file.",
        )

    def continues_in(self, plan: Plan, prepared: Path) -> bool:
        """Whether `plan` is this study, with samples added, dropped, renamed, edited or moved."""
        if plan.config.source == self.source == EXAMPLE:  # any seed can be simulated again
            return True
        inputs = _list_inputs(plan.inputs, plan.prepared, prepared)
        if {entry.role for entry in inputs} != {entry.role for entry in self.inputs}:
            return False
        if plan.is_combined:
            retained = [any(_is_same_member(old, new) for new in inputs) for old in self.inputs]
            return 2 * sum(retained) > len(retained)
        # A dry run has not read new CEL files yet.
        checksums = {entry.checksum or sha256(Path(entry.path)) for entry in inputs}
        previous = {entry.checksum for entry in self.inputs}
        has_same_files = 2 * len(checksums & previous) > min(len(checksums), len(previous))
        if has_same_files and not _is_other_subset(self.inputs[0], inputs[0]):
            return True
        return _has_same_samples(self.inputs[0], inputs[0])


def _list_inputs(
    inputs: list[dict[str, str]], prepared_names: dict[str, str], prepared_directory: Path
) -> list[_Input]:
    def parse_entry(entry: dict[str, str]) -> _Input:
        key = Member(entry["name"], 0, 0).key if entry["role"] == "study" else "expression"
        file = prepared_directory / prepared_names[key] if key in prepared_names else None
        return _Input(entry["role"], entry["path"], entry["sha256"], file)

    return [parse_entry(entry) for entry in inputs if entry["role"] in ("cel", "matrix", "study")]


def _is_same_member(old: _Input, new: _Input) -> bool:
    """If only the path or only the checksum matches, compare the values.

    A directory may hold a new study, and two studies may be subsets of one matrix file.
    """
    matches = (old.path == new.path, old.checksum == new.checksum)
    return all(matches) or (any(matches) and _has_same_samples(old, new))


def _is_other_subset(old: _Input, new: _Input) -> bool:
    """Whether two studies of one matrix file analyse mostly different samples, by name."""
    files = [e.prepared_file for e in (old, new) if e.prepared_file and e.prepared_file.exists()]
    if len(files) < 2:
        return False
    from celweave.store.expression import read_labels
    from celweave.store.similarity import has_majority_overlap

    return not has_majority_overlap(*(read_labels(file)[1] for file in files))


def _has_same_samples(old: _Input, new: _Input) -> bool:
    """Whether most samples of the smaller study recur in the other, under any names."""
    from celweave.combination.duplicates import repeated_samples
    from celweave.store.similarity import align_genes, has_correlated_values

    first, second = _read_values(old), _read_values(new)
    if not (first and second and (aligned := align_genes(first, second))):
        return False
    if has_correlated_values(*aligned):
        return True
    matched_count = len(set(repeated_samples(aligned[0].values, aligned[1].values).values()))
    return 2 * matched_count > min(len(first.samples), len(second.samples))


def _read_values(entry: _Input) -> Expression | None:
    from celweave.combination.stored import read_study
    from celweave.store.expression import Expression, read_expression

    if not entry.prepared_file or not entry.prepared_file.exists():
        return None
    if entry.role != "study":
        return read_expression(entry.prepared_file)
    study = read_study(entry.prepared_file)
    values = study.values if study.unadjusted is None else study.unadjusted
    return Expression(study.genes, study.samples, values)
