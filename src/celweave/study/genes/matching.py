"""Matches gene sets to a study's rows, whatever their genes are called by."""

from collections.abc import Sequence
from functools import cached_property
from itertools import chain, compress
from pathlib import Path

import numpy as np

from celweave.errors import InputError
from celweave.formats.annotation_package import Package
from celweave.formats.gmt import GMT_FORMAT, GeneSet
from celweave.formats.symbols import date_notes, is_date
from celweave.formats.wording import counted, listed
from celweave.store.gene_sets import GeneSets
from celweave.study.genes.symbols import are_gene_ids, bare_id, symbols_of

# Of the genes of a file or of the study, whichever are fewer, at least this share must match.
_LEAST_SHARE = 0.05


class Matcher:
    """A gene is a symbol, which several rows may share; or a row that has no single symbol."""

    def __init__(
        self,
        rows: Sequence[str],
        symbols: Sequence[str],
        entrez: Sequence[str],
        organism: Package | None,
    ) -> None:
        self.rows, self.entrez, self.organism = list(rows), entrez, organism
        self._aliases = organism.aliases if organism else {}
        self._has_symbol = np.array([bool(text) and "///" not in text for text in symbols])
        self._symbols = [
            symbol if single else row
            for row, symbol, single in zip(rows, symbols, self._has_symbol, strict=True)
        ]
        places: dict[str, int] = {}
        self.gene_of_row = np.array(
            [places.setdefault(self._current(name), len(places)) for name in self._symbols]
        )
        self._places = places
        self._ids: list[str] = []
        self._names: list[str] = []
        self._members: list[np.ndarray] = []
        self._from_go: list[bool] = []
        self._sources: list[str] = []
        self._by_row = not self._has_symbol.any()
        self.notes: list[str] = []

    def add_go(self, organism: Package, go: Package) -> None:
        source = f"the Gene Ontology ({organism.name} {organism.version}, GO.db {go.version})"
        self._check(organism.name, organism.symbols, self._places, "Check `organism`.")
        gene_of = np.array([self._places.get(symbol, -1) for symbol in organism.symbols])
        terms = sorted(organism.go_genes.keys() & go.go_names.keys())
        members = [gene_of[np.fromstring(organism.go_genes[term], int, sep=",")] for term in terms]
        self._add(source, terms, [go.go_names[term] for term in terms], members, from_go=True)
        self.notes.append(f"{self._count(members)} are in {source}.")

    def add_file(self, path: Path, sets: Sequence[GeneSet]) -> None:
        """The whole file is keyed in one way: that in which most of its genes are found."""
        names = list(dict.fromkeys(chain.from_iterable(found.genes for found in sets)))
        keyings = {
            "symbol": self._by_symbol(names),
            "the study's own IDs": self._by_own_id,
            "gene ID": self._by_gene_id(names),
        }
        keying = max(keyings, key=lambda keying: sum(name in keyings[keying] for name in names))
        places = keyings[keying]
        remedy = f"Give sets for this organism, by symbol or by the study's own IDs. {GMT_FORMAT}"
        if are_gene_ids(names) and not self.organism:
            remedy = "If these are gene IDs of this organism, add --organism NAME."
        self._check(path, names, places, remedy)
        if self.organism and keying != "the study's own IDs":
            _check_known(path, names, self.organism)
        self._by_row |= keying == "the study's own IDs"
        members = [np.array([places.get(gene, -1) for gene in found.genes]) for found in sets]
        self._add(path.name, [s.id for s in sets], [s.name for s in sets], members, from_go=False)
        self.notes.append(
            f"{self._count(members)} are in the {counted(len(sets), 'set')} of {path.name}, which "
            f"has {counted(len(names), 'gene')}; they were matched by {keying}."
        )
        self.notes += date_notes(list(filter(is_date, names)), f"{path.name} is read without them")

    def gene_sets(self) -> GeneSets | None:
        if not self._sources:
            return None
        # A row without a symbol is a gene if sets could name it.
        in_a_set = np.zeros(len(self._places), bool)
        members = np.concatenate([np.empty(0, np.int32), *self._members])
        in_a_set[members] = True
        is_gene = self._has_symbol | self._by_row | in_a_set[self.gene_of_row]
        return GeneSets(
            self.rows,
            np.where(is_gene, self.gene_of_row, -1),
            list(self._places),
            self._ids,
            self._names,
            np.cumsum([0, *map(len, self._members)]),
            members,
            np.array(self._from_go, bool),
            self._sources,
        )

    def _current(self, symbol: str) -> str:
        return self._aliases.get(symbol, symbol)

    def _by_symbol(self, names: Sequence[str]) -> dict[str, int]:
        found = ((name, self._places.get(self._current(name))) for name in names)
        return {name: place for name, place in found if place is not None}

    @cached_property
    def _by_own_id(self) -> dict[str, int]:
        return dict(zip(self.rows, self.gene_of_row.tolist(), strict=True))

    def _by_gene_id(self, names: Sequence[str]) -> dict[str, int]:
        """Through the annotation's Entrez column, Ensembl rows, or the organism's package."""
        genes = self.gene_of_row.tolist()
        ensembl = {bare_id(row): gene for row, gene in self._by_own_id.items() if row[:3] == "ENS"}
        known = ensembl | dict(compress(zip(self.entrez, genes, strict=False), self._has_symbol))
        found = {name: known[bare_id(name)] for name in names if bare_id(name) in known}
        if self.organism:
            symbols = symbols_of(([bare_id(name)] for name in names), self.organism)
            pairs = zip(names, symbols, strict=True)
            found |= {name: self._places[text] for name, text in pairs if text in self._places}
        return found

    def _check(
        self, source: object, names: Sequence[str], places: dict[str, int], remedy: str
    ) -> None:
        matched = sum(name in places for name in names)
        folded = {symbol.casefold() for symbol in self._places}
        in_any_case = sum(name.casefold() in folded for name in names)
        cause = f"only {matched:,} of its {counted(len(names), 'gene')} are in the study"
        if in_any_case > 2 * matched:
            example = next(n for n in names if n not in places and n.casefold() in folded)
            ours = next(name for name in self._places if name.casefold() == example.casefold())
            cause = f"seems to be for another organism: it has {example} where the study has {ours}"
            remedy = "Give the sets of the study's organism, or correct the case of the symbols."
            raise InputError(source, cause, remedy)
        if not matched or matched < _LEAST_SHARE * min(len(names), self._n_genes):
            examples = f"it has {listed(names[:3])}, and the study {listed(self._symbols[-3:])}"
            if not self._has_symbol.any():
                remedy = f"If the rows are probesets, add --annotation or --chip. {remedy}"
            raise InputError(source, f"{cause}, as if for another organism: {examples}", remedy)

    @property
    def _n_genes(self) -> int:
        return len(set(self.gene_of_row[self._has_symbol | self._by_row].tolist()))

    def _add(
        self,
        source: str,
        ids: list[str],
        names: list[str],
        members: list[np.ndarray],
        from_go: bool,
    ) -> None:
        for set_id, name, genes in zip(ids, names, members, strict=True):
            if distinct := sorted(set(genes.tolist()) - {-1}):
                self._ids.append(set_id)
                self._names.append(name)
                self._members.append(np.array(distinct, np.int32))
                self._from_go.append(from_go)
        self._sources.append(source)

    def _count(self, members: list[np.ndarray]) -> str:
        found = np.bincount(np.concatenate([[-1], *members]) + 1)[1:]
        matched = int(np.count_nonzero(found))
        return f"{matched:,} of the study's {counted(max(matched, self._n_genes), 'gene')}"


def _check_known(path: Path, names: Sequence[str], organism: Package) -> None:
    """Organisms share some symbols, so a file may match the study and yet be for another."""
    symbols = {*organism.symbols, *organism.aliases}
    known = sum(name in symbols or bare_id(name) in organism.genes_of for name in names)
    if 2 * known < len(names):
        cause = f"seems to be for another organism: {organism.name} knows {known:,} of its genes"
        raise InputError(path, f"{cause}, out of {len(names):,}", "Give the sets of this organism.")
