"""The organisms that Bioconductor has a package for."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from celweave.errors import InputError, did_you_mean


class Organism(NamedTuple):
    species: str
    package: str
    ensembl: str  # how its Ensembl gene IDs start
    names: tuple[str, ...]


ORGANISMS = [
    Organism("Homo sapiens", "org.Hs.eg.db", "ENSG0", ("human",)),
    Organism("Mus musculus", "org.Mm.eg.db", "ENSMUSG", ("mouse",)),
    Organism("Rattus norvegicus", "org.Rn.eg.db", "ENSRNOG", ("rat",)),
    Organism("Danio rerio", "org.Dr.eg.db", "ENSDARG", ("zebrafish",)),
    Organism("Drosophila melanogaster", "org.Dm.eg.db", "FBgn", ("fly", "fruit fly", "drosophila")),
    Organism("Caenorhabditis elegans", "org.Ce.eg.db", "WBGene", ("worm",)),
    Organism("Saccharomyces cerevisiae", "org.Sc.sgd.db", "", ("yeast",)),
    Organism("Arabidopsis thaliana", "org.At.tair.db", "", ("arabidopsis",)),
    Organism("Escherichia coli", "org.EcK12.eg.db", "", ("ecoli",)),
    Organism("Gallus gallus", "org.Gg.eg.db", "ENSGALG", ("chicken",)),
    Organism("Bos taurus", "org.Bt.eg.db", "ENSBTAG", ("cow", "cattle", "bovine")),
    Organism("Sus scrofa", "org.Ss.eg.db", "ENSSSCG", ("pig",)),
    Organism("Canis familiaris", "org.Cf.eg.db", "ENSCAFG", ("dog", "canis lupus familiaris")),
    Organism("Macaca mulatta", "org.Mmu.eg.db", "ENSMMUG", ("rhesus",)),
    Organism("Pan troglodytes", "org.Pt.eg.db", "ENSPTRG", ("chimpanzee", "chimp")),
    Organism("Xenopus laevis", "org.Xl.eg.db", "", ("xenopus",)),
    Organism("Anopheles gambiae", "org.Ag.eg.db", "AGAP0", ("anopheles", "mosquito")),
]


def find_organism(name: str) -> Organism | None:
    """By a common name, `Homo sapiens`, `H. sapiens`, or the name of its package."""
    wanted = _key(name)
    for organism in ORGANISMS:
        genus, epithet = organism.species.split()
        names = [organism.species, genus[0] + epithet, organism.package, *organism.names]
        if wanted in map(_key, names) or name.startswith(f"{organism.species} "):  # a strain
            return organism
    return None


def named_organism(name: str) -> Organism:
    if organism := find_organism(name):
        return organism
    common = [organism.names[0] for organism in ORGANISMS]
    hint = did_you_mean(name, [*common, *(organism.species for organism in ORGANISMS)])
    remedy = f"{hint}Choose from {', '.join(common)}; or give an organism's package as a file."
    raise InputError("organism", f"{name!r} is not a known organism, nor a file", remedy)


def organism_of_ensembl_ids(ids: Sequence[str]) -> Organism | None:
    prefixed = [organism for organism in ORGANISMS if organism.ensembl]
    some = ids[:: 1 + len(ids) // 1000]
    found = Counter(o for name in some for o in prefixed if name.startswith(o.ensembl))
    return next((organism for organism, count in found.items() if 2 * count > len(some)), None)


def _key(name: str) -> str:
    return "".join(filter(str.isalnum, name.lower()))
