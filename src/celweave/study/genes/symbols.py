"""Gene symbols from Bioconductor's packages."""

import re
from collections.abc import Iterable, Sequence

from celweave.formats.annotation_package import Package
from celweave.formats.control_names import is_affx

# Ensembl's version, and the endings that gene-level layouts such as Brainarray's add.
_ENDING = re.compile(r"(\.\d+)?(_at|_eg|_st)?$")
# Entrez, Ensembl, FlyBase, WormBase and VectorBase IDs, and the loci of yeast and Arabidopsis.
_GENE_ID = re.compile(r"\d+$|ENS[A-Z]*G\d|FBgn|WBGene|AGAP\d{6}|Y[A-P][LR]\d{3}|AT[1-5CM]G\d")


def are_gene_ids(names: Sequence[str]) -> bool:
    """Judged by the form of up to 2,000 evenly spaced names."""
    names = names[:: 1 + len(names) // 2000]
    return 2 * sum(bool(_GENE_ID.match(bare_id(name))) for name in names) > len(names)


def bare_id(name: str) -> str:
    return _ENDING.sub("", name, count=1)


def genes_on_chip(probesets: Sequence[str], chips: Sequence[Package]) -> list[list[str]] | None:
    """Each probeset's gene IDs; None if the packages list few of them, as for another layout."""
    listed = {name.casefold(): ids for chip in chips[::-1] for name, ids in chip.probesets.items()}
    names = [name.casefold() for name in probesets]
    if 2 * sum(name in listed for name in names) < len(names):
        return None
    return [listed.get(name, []) for name in names]


def genes_named_by_id(names: Sequence[str], organism: Package) -> list[list[str]] | None:
    """Each name as a gene ID; None unless the names are Entrez, Ensembl or locus IDs."""
    ids = [bare_id(name) for name in names]
    own = [name for name in ids if not is_affx(name)]
    known = sum(name in organism.genes_of for name in own)
    numbers = [int(name) for name in own if re.fullmatch(r"[0-9]{1,18}", name)]
    if 2 * len(numbers) < len(own):  # half of Ensembl's genes have no Entrez record
        return [[name] for name in ids] if 5 * known >= len(own) else None
    # Row numbers and stock probesets such as 1000_at are often Entrez IDs too, by chance. But then
    # they are unknown about as often as the numbers next to them.
    unknown_neighbours = sum(str(number + 1) not in organism.genes_of for number in numbers)
    unknown = len(own) - known
    chance = 2 * unknown > min(len(own), unknown_neighbours + 1) or any(
        re.fullmatch(r"\d+_[a-z]_at", name) for name in names
    )
    return None if chance else [[name] for name in ids]


def symbols_of(genes: Iterable[list[str]], organism: Package) -> list[str]:
    """For each list of gene IDs "", `A` or `A /// B`."""
    places = ({place for name in ids for place in organism.genes_of.get(name, ())} for ids in genes)
    return [" /// ".join(sorted({organism.symbols[place] for place in row})) for row in places]
