"""The name by which each study's genes are matched with the others'."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import Path

import pandas as pd

from celweave.combination.choices import ID_GAIN, LEAST_SHARED_GENES, SHARED_GENES
from celweave.combination.pooling import needed_studies
from celweave.errors import InputError
from celweave.formats.cells import is_missing
from celweave.formats.tables import Table
from celweave.formats.wording import counted, listed
from celweave.settings.combine import CombineSettings

_TRANSLATE = "Give --orthologues, a table with a column of symbols or IDs for each organism."
_ANNOTATE = (
    "Run each study with --annotation, so that its genes have symbols. For studies of different "
    "organisms, give --orthologues."
)
_NUMBERED = (
    "Run each study with its genes' IDs or symbols in the first column. If a number means the same "
    "gene in every study, give --match id."
)
# Of the IDs that two studies annotate. Symbols of different ages agree more, and strangers never.
_SAME_SYMBOL = 0.25


@dataclass(frozen=True)
class GeneNames:
    """A study's rows."""

    ids: list[str]
    symbols: list[str]
    organism: str  # blank if it is not known

    def by(self, kind: str) -> list[str]:
        # The rows of a matrix without symbols are often named by them.
        return self.symbols if kind == "symbol" and any(self.symbols) else self.ids


Keys = dict[str, list[str]]  # for each row of each study its matched name, or ""


def match_genes(studies: dict[str, GeneNames], settings: CombineSettings) -> tuple[Keys, str]:
    """The names, and whether they are by "symbol", "id" or "orthologue"."""
    if settings.orthologues:
        keys = _through_orthologues(studies, Path(settings.orthologues))
        if problem := _shortage(keys, settings):
            raise InputError(settings.orthologues, problem, "Give a fuller table of orthologues.")
        return keys, "orthologue"
    if settings.match != "id":  # IDs may be of one chip that served two organisms
        _require_one_organism(studies)
        studies = {name: _without_row_numbers(genes) for name, genes in studies.items()}
        if unnamed := [name for name, genes in studies.items() if not any(genes.by("symbol"))]:
            cause = f"the genes of {listed(unnamed, 5)} have only row numbers, and no names"
            raise InputError("The studies", cause, _NUMBERED)
    problems = []
    for kind in _kinds_to_try(studies, settings):
        keys = {name: genes.by(kind) for name, genes in studies.items()}
        if not (problem := _shortage(keys, settings)):
            has_symbols = any(any(genes.symbols) for genes in studies.values())
            return keys, kind if has_symbols else "id"
        problems.append(problem)
        if not _shortage({name: [*map(str.upper, own)] for name, own in keys.items()}, settings):
            cause = (
                f"{problem}. More agree but for their capitals, as those of different organisms do"
            )
            raise InputError("The studies", cause, _TRANSLATE)
    bare = [name for name, genes in studies.items() if not any(genes.symbols)]
    lacking = f"There are no symbols in {listed(bare, 5)}. " if bare else ""
    raise InputError("The studies", problems[0], lacking + _ANNOTATE)


def _without_row_numbers(genes: GeneNames) -> GeneNames:
    """Any two tables share their row numbers, and the `row 7` that stands for a blank name."""
    count = len(genes.ids)
    numbered = any(set(genes.ids) == set(map(str, range(n, n + count))) for n in (0, 1))
    ids = ["" if numbered or re.fullmatch(r"row \d+", gene) else gene for gene in genes.ids]
    return replace(genes, ids=ids)


def _kinds_to_try(studies: dict[str, GeneNames], settings: CombineSettings) -> list[str]:
    if settings.match != "auto":
        return [settings.match]
    return ["id"] if _ids_match_more(studies, settings) else ["symbol", "id"]


def _ids_match_more(studies: dict[str, GeneNames], settings: CombineSettings) -> bool:
    """Whether the studies are on one chip, and lose genes to annotations that differ."""
    ids = {name: genes.ids for name, genes in studies.items()}
    if _shortage(ids, settings):
        return False
    shared, annotated = shared_genes(ids.values(), settings.gene_share), []
    for genes in studies.values():
        pairs = zip(genes.ids, genes.by("symbol"), strict=True)
        annotated.append({gene: symbol for gene, symbol in pairs if symbol and gene in shared})
    fullest = max(annotated, key=len)
    for own in annotated:
        same = [symbol == fullest[gene] for gene, symbol in own.items() if gene in fullest]
        if sum(same) < _SAME_SYMBOL * len(same):
            return False
    # Symbols are counted on both sides, so that further probesets of a gene are no gain.
    by_id = max(len(set(own.values())) for own in annotated)
    by_symbol = shared_genes([g.by("symbol") for g in studies.values()], settings.gene_share)
    return by_id > ID_GAIN * len(by_symbol)


def shared_genes(studies: Collection[Iterable[str]], gene_share: float) -> set[str]:
    """The names that enough of the studies have."""
    counts = Counter(gene for own in studies for gene in set(own) - {""})
    needed = needed_studies(len(studies), gene_share)
    return {gene for gene, count in counts.items() if count >= needed}


def _require_one_organism(studies: dict[str, GeneNames]) -> None:
    examples = {genes.organism: name for name, genes in studies.items() if genes.organism}
    if len(examples) > 1:
        named = listed([f"{name} is {organism}" for organism, name in examples.items()])
        raise InputError("The studies", f"are of different organisms ({named})", _TRANSLATE)


def _shortage(keys: Keys, settings: CombineSettings) -> str:
    """What too few genes are shared by, in words; blank if there are enough."""
    sets = {name: set(own) - {""} for name, own in keys.items()}
    needed = needed_studies(len(sets), settings.gene_share)
    common = shared_genes(sets.values(), settings.gene_share)
    fewest = min(SHARED_GENES, max(min(map(len, sets.values())) // 2, LEAST_SHARED_GENES))
    poorest = min(sets, key=lambda name: len(sets[name] & common))
    if len(sets[poorest] & common) >= fewest:
        return ""
    short = f"and {fewest} are needed"
    pairs = combinations(sets, 2)
    for pair in (p for p in pairs if len(sets[p[0]] & sets[p[1]]) < fewest):
        shared = counted(len(sets[pair[0]] & sets[pair[1]]), "gene")
        named = [f"{name} (genes such as {_example(keys[name])!r})" for name in pair]
        return f"{listed(named)} share {shared}, {short}"
    shared = counted(len(sets[poorest] & common), "gene")
    return f"{poorest} has {shared} that {needed} studies measure (combine.gene_share), {short}"


def _example(names: list[str]) -> str:
    return next(filter(None, names[len(names) // 2 :] + names), "")


def _through_orthologues(studies: dict[str, GeneNames], path: Path) -> Keys:
    """Each study takes the column that names most of its genes; the first of these names them all.

    Only one-to-one orthologues are used.
    """
    table = Table(path).frame()
    table = table.mask(table.map(is_missing), "")
    chosen = {}
    for name, genes in studies.items():
        options = [(column, own) for column in table for own in (genes.symbols, genes.ids)]
        hits = [len(set(table[column]).intersection(own) - {""}) for column, own in options]
        if not max(hits, default=0):
            cause = f"names none of the genes of {name}, such as {_example(genes.by('symbol'))!r}"
            raise InputError(path, cause, "Add a column with that study's symbols or IDs.")
        chosen[name] = options[hits.index(max(hits))]
    used = [column for column in table if any(column == own for own, _ in chosen.values())]
    rows = table[used].drop_duplicates()
    translations = {column: _one_to_one(rows[column], rows[used[0]]) for column in used}
    return {
        name: [translations[column].get(gene, "") for gene in own]
        for name, (column, own) in chosen.items()
    }


def _one_to_one(names: pd.Series, targets: pd.Series) -> dict[str, str]:
    pairs = pd.DataFrame({"name": names, "target": targets}).drop_duplicates()
    pairs = pairs[pairs.ne("").all(axis=1)]
    alone = ~pairs.duplicated("name", keep=False) & ~pairs.duplicated("target", keep=False)
    return dict(zip(pairs["name"][alone], pairs["target"][alone], strict=True))
