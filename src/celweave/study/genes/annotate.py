"""Symbols and gene sets for a study's rows, from the best source that there is."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from celweave.errors import InputError, Problems
from celweave.formats.annotation import Annotation, read_annotation, symbol_summary
from celweave.formats.annotation_package import CHIP, GO, Package, is_package
from celweave.formats.gmt import read_gmt
from celweave.formats.wording import listed
from celweave.settings.run import AUTO_SETS, GO_SETS, Settings
from celweave.store.gene_sets import GeneSets
from celweave.study.genes import symbols as lookup
from celweave.study.genes.matching import Matcher
from celweave.study.genes.organisms import find_organism, organism_of_ensembl_ids
from celweave.study.genes.packages import Packages
from celweave.study.locate import StudyFiles, existing

_AS_FILES = "or give Bioconductor's packages as files (see docs/gene-sets.md)"


@dataclass
class Annotated:
    symbols: list[str]  # for each row "", `A` or `A /// B`
    gene_sets: GeneSets | None = None
    notes: list[str] = field(default_factory=list)
    inputs: list[dict[str, str]] = field(default_factory=list)  # the files used, for provenance
    sources: list[str] = field(default_factory=list)  # of the symbols, if they are packages
    failure: str = ""  # the note on a download that failed, which the next run tries again


def annotate(
    rows: Sequence[str], study: StudyFiles, config: Settings, own: list[str] | None = None
) -> Annotated:
    """`own` is a matrix's column of symbols.

    A fault in what the user gave raises `InputError`. What cannot be fetched only gives a note.
    """
    by_name = bool(config.organism and not Path(config.organism).is_absolute())
    online = study.fetched or by_name or GO_SETS in config.gene_sets
    by_ensembl = organism_of_ensembl_ids(rows)
    likely = by_ensembl or find_organism(study.organism)
    packages = Packages(config, study.chips or config.chip, likely, online)

    found, used = _symbols(rows, study, own, packages)
    result = Annotated(found.symbols, notes=list(found.notes))
    result.sources = [f"{package.name} {package.version}" for package in used]
    if study.annotation and not used and not is_package(study.annotation):
        result.inputs.append(study.describe("annotation", study.annotation))
    _add_gene_sets(result, rows, found, study, packages)
    result.inputs += packages.inputs

    has_ids = study.chips or config.chip or lookup.are_gene_ids(rows)  # rather than symbols
    lacking = ["gene symbols"] if has_ids and not any(result.symbols) else []
    lacking += ["GO terms"] if _wants_go(packages) and not _has_go(result) else []
    if packages.lacking and lacking:
        flags = "--organism" if any(result.symbols) else "--annotation and --organism"
        again = "Run again with network, or after `celweave fetch`,"
        remedy = again if packages.failed else f"Add {flags},"
        result.notes.append(
            f"The run goes on without {listed(lacking)}: {'; '.join(packages.lacking)}. "
            f"{remedy} {_AS_FILES}."
        )
        result.failure = result.notes[-1] if packages.failed else ""
    elif by_ensembl and not any(result.symbols):
        result.notes.append(
            f"The genes have Ensembl IDs: --organism {by_ensembl.names[0]} would add their symbols."
        )
    return result


def _symbols(
    rows: Sequence[str], study: StudyFiles, own: list[str] | None, packages: Packages
) -> tuple[Annotation, list[Package]]:
    """The symbols, and the packages that they come from."""
    table = study.annotation and existing(study.annotation)
    given = table if packages.config.annotation else None  # or else it came with the study
    if given and not is_package(given):
        return read_annotation(given, rows), []
    if given:
        packages.given(given, CHIP)
    elif own:
        return Annotation(own, []), []

    genes = lookup.genes_on_chip(rows, packages.chips) if packages.chips else None
    if given and genes is None:
        cause = f"lists few of the probesets, such as {rows[len(rows) // 2]!r}"
        raise InputError(given, cause, "Give the annotation that goes with this layout.")
    used = packages.chips if genes else []
    for chip in used:
        packages.check_organism_of(chip)
    if not genes and lookup.are_gene_ids(rows) and packages.organism:
        genes = lookup.genes_named_by_id(rows, packages.organism)
    if genes and packages.organism:
        symbols, used = lookup.symbols_of(genes, packages.organism), [*used, packages.organism]
        names = listed([package.name for package in used])
        return Annotation(symbols, [f"{symbol_summary(symbols)}, by {names}."]), used
    if given and not packages.lacking:
        cause = "has gene IDs, and their symbols are in the organism's package"
        raise InputError(given, cause, "Add --organism with its file, or with a name to fetch it.")
    if table and not given:
        return read_annotation(table, rows), []
    return Annotation([""] * len(rows), []), []


def _add_gene_sets(
    result: Annotated, rows: Sequence[str], found: Annotation, study: StudyFiles, packages: Packages
) -> None:
    problems, files, go = Problems(), {}, None
    for name in dict.fromkeys(packages.config.gene_sets):
        with problems.collect():
            if name in (AUTO_SETS, GO_SETS):
                continue
            path = existing(study.references.get(name, Path(name)))
            if is_package(path):
                go = packages.given(path, GO)
            else:
                files[path] = read_gmt(path)
                result.inputs.append(study.describe("gene sets", path))
    problems.raise_any()

    asked = bool(go) or GO_SETS in packages.config.gene_sets
    by_id = not found.entrez and any(lookup.are_gene_ids(sets[0].genes) for sets in files.values())
    wanted = asked or by_id or (_wants_go(packages) and _could_match(found, packages))
    organism = packages.organism if wanted or packages.has_read_organism else None
    if asked and not organism and not packages.lacking:
        cause = "GO was asked for, but the organism is not known"
        raise InputError(
            "gene_sets", cause, f"Add --organism, such as human or mouse, {_AS_FILES}."
        )
    if not organism and not files:
        return

    matcher = Matcher(rows, found.symbols, found.entrez, organism)
    if organism and (go or _wants_go(packages)) and (go := go or packages.go):
        try:
            matcher.add_go(organism, go)
        except InputError as error:
            if asked:
                problems.add(error)
            result.notes.append(f"The run goes on without GO terms. {error}")
    for path, sets in files.items():
        with problems.collect():
            matcher.add_file(path, sets)
    problems.raise_any()
    result.gene_sets = matcher.gene_sets()
    result.notes += matcher.notes


def _wants_go(packages: Packages) -> bool:
    wanted = packages.config.gene_sets
    return GO_SETS in wanted or (AUTO_SETS in wanted and packages.in_use)


def _could_match(found: Annotation, packages: Packages) -> bool:
    """A matrix may have symbols for names, but probesets without symbols match nothing."""
    return any(found.symbols) or bool(packages.config.organism)


def _has_go(result: Annotated) -> bool:
    return bool(result.gene_sets and result.gene_sets.from_go.any())
