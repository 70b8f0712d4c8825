import numpy as np

from celweave.store.gene_sets import GeneSets


def gene_sets(sets, gene_of_row, from_go=False):
    """`sets` maps names to the numbers of their genes. Row i is called `r<i>`, gene i `g<i>`."""
    members = [np.unique(genes) for genes in sets.values()]
    count = 1 + max(max(gene_of_row), *(genes.max() for genes in members))
    return GeneSets(
        [f"r{i}" for i in range(len(gene_of_row))],
        np.array(gene_of_row),
        [f"g{i}" for i in range(count)],
        list(sets),
        list(sets),
        np.cumsum([0, *map(len, members)]),
        np.concatenate(members),
        np.full(len(sets), from_go),
        ["made sets"],
    )


def random_sets(random, genes, count, largest=100):
    sizes = random.integers(5, largest, count)
    return {f"s{i}": random.choice(genes, size, replace=False) for i, size in enumerate(sizes)}
