"""Checks the results folders that are to be combined, and makes the plan."""

from dataclasses import asdict, replace
from pathlib import Path

import numpy as np

from celweave.combination.duplicates import marker_genes, repeated_samples
from celweave.combination.folder import StudyFolder
from celweave.combination.matching import Keys, match_genes
from celweave.combination.stored import write_study
from celweave.combination.study import Study
from celweave.errors import InputError, Problems
from celweave.files import digest
from celweave.formats.design import Design
from celweave.formats.wording import counted, listed
from celweave.settings.run import AUTO_SETS, Settings
from celweave.store.gene_sets import GeneSets, write_gene_sets
from celweave.study.genes.annotate import annotate
from celweave.study.locate import StudyFiles, existing
from celweave.study.members import FEWEST_SAMPLES, Member
from celweave.study.plan import Plan
from celweave.workflow.prepared import keep


def prepare_combination(files: StudyFiles, config: Settings, folder: Path) -> Plan:
    """Each study gets a file that is named after its content, so that others do not outdate it."""
    sources = {name: StudyFolder(path) for name, path in files.studies.items()}
    inputs = [
        {"role": "study", "name": name, "path": str(source.folder), "sha256": _data(source)}
        for name, source in sources.items()
    ]
    options = config.combine
    if options.orthologues:
        table = existing(files.references[options.orthologues])  # a pipe has been saved
        inputs.append(files.describe("orthologues", table))
        options = replace(options, orthologues=str(table))
    names = {name: source.gene_names() for name, source in sources.items()}
    keys, matched_on = match_genes(names, options)
    del names

    repeats, members, prepared = _Repeats(keys), [], {}
    symbols: dict[str, str] = {}
    for name, source in sources.items():
        study = source.study(name, keys[name])
        if matched_on == "symbol" or (matched_on == "orthologue" and not any(study.symbols)):
            study = replace(study, symbols=study.genes)
        symbols = dict(zip(study.genes, study.symbols, strict=True)) | symbols
        same_as = repeats.add(study, source.scans)
        members.append(Member(name, len(study.samples), len(study.genes), same_as))
        prepared[members[-1].key] = _keep(folder, study)
    _require_own_samples(members, files)

    notes = [_repeat_note(member) for member in members if member.same_as]
    if config.gene_sets == [AUTO_SETS] and not config.organism:
        sets = _inherited_sets(sources, keys, sorted(symbols), notes)
    else:
        own = [symbols[gene] for gene in sorted(symbols)]
        annotated = annotate(sorted(symbols), files, config, own if any(own) else None)
        sets, inputs = annotated.gene_sets, inputs + annotated.inputs
        notes += annotated.notes
    if sets:
        prepared["gene_sets"] = keep(
            folder, "gene_sets.h5", vars(sets), lambda path: write_gene_sets(path, sets)
        )
    return Plan(
        config,
        Design([], [], [], {}, {}, {}, []),
        len(symbols),
        notes,
        inputs,
        prepared,
        n_excluded=0,
        chip="Simulated" if any(s.provenance["simulated"] for s in sources.values()) else None,
        members=members,
        matched_on=matched_on,
    )


class _Repeats:
    """Remembers a few genes of each study, to know its samples in a later one."""

    def __init__(self, keys: Keys) -> None:
        self._markers = marker_genes(set(own) - {""} for own in keys.values())
        self._earlier: list[tuple[np.ndarray, list[str]]] = []
        self._scans: dict[str, str] = {}

    def add(self, study: Study, scans: list[str]) -> dict[str, str]:
        """Which earlier sample each of the study's own repeats."""
        given = study if study.unadjusted is None else replace(study, values=study.unadjusted)
        values, same_as = given.aligned(self._markers).astype(np.float32), dict[str, str]()
        for earlier, names in reversed(self._earlier):
            found = repeated_samples(earlier, values)
            same_as |= {study.samples[own]: names[other] for own, other in found.items()}
        by_scan = dict(zip(scans, study.samples, strict=False))
        same_as |= {
            name: self._scans[scan] for scan, name in by_scan.items() if scan in self._scans
        }
        self._scans = {
            scan: same_as.get(name, name) for scan, name in by_scan.items()
        } | self._scans
        self._earlier.append((values, [same_as.get(name, name) for name in study.samples]))
        return same_as


def _keep(folder: Path, study: Study) -> str:
    content = vars(study) | {"design": asdict(study.design)}
    return keep(folder, "study.h5", content, lambda path: write_study(path, study))


def _data(source: StudyFolder) -> str:
    """Stands for the study's data files, wherever its folder lies."""
    inputs = source.provenance["inputs"]
    return digest([file["sha256"] for file in inputs if file["role"] in ("cel", "matrix")])


def _holders(member: Member) -> str:
    return listed(sorted({name.rpartition("/")[0] for name in member.same_as.values()}), 4)


def _repeat_note(member: Member) -> str:
    return (
        f"{member.name} shares {counted(len(member.same_as), 'sample')} with {_holders(member)}. "
        "Each counts once, in the study that was named first; samples.tsv lists them."
    )


def _require_own_samples(members: list[Member], files: StudyFiles) -> None:
    problems = Problems()
    for member in members:
        if member.counted < FEWEST_SAMPLES:
            cause = (
                f"{len(member.same_as)} of its {member.samples} samples are in {_holders(member)} "
                f"too, and a study needs {FEWEST_SAMPLES} of its own"
            )
            remedy = "Leave it out. To compare groups within one study, set network.compare_by."
            problems.add(InputError(files.studies[member.name], cause, remedy))
    problems.raise_any()


def _inherited_sets(
    sources: dict[str, StudyFolder], keys: Keys, genes: list[str], notes: list[str]
) -> GeneSets | None:
    for name, source in sources.items():
        if sets := source.gene_sets(keys[name], genes):
            notes.append(f"The gene sets are those of {name}.")
            return sets
    return None
