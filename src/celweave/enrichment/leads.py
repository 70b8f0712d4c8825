"""Groups the gene sets that say the same about a module, and chooses one to lead each group."""

import numpy as np
from scipy import sparse

ALIKE = 0.5  # the Jaccard index of two sets' genes within the module
STRONG = 0.8  # of the group's best -log p


def choose_leads(
    shared: sparse.csr_array, log_p: np.ndarray, sizes: np.ndarray
) -> list[np.ndarray]:
    """The groups of sets, each with its lead first: the label's group, then from the strongest.

    `shared` has a row for each significant set, from the strongest, with a 1 for each of the
    module's genes in it. The lead is the smallest set among the group's strong ones.
    """
    counts, sets_by_gene = np.diff(shared.indptr), shared.T.tocsr()
    groups, waiting = [], np.arange(len(counts))
    while len(waiting):
        best = waiting[0]
        genes = shared.indices[shared.indptr[best] : shared.indptr[best + 1]]
        common = np.bincount(sets_by_gene[genes].indices, minlength=len(counts))[waiting]
        alike = common >= ALIKE * (counts[best] + counts[waiting] - common)
        group, waiting = waiting[alike], waiting[~alike]
        strong = group[log_p[group] <= STRONG * log_p[best]]
        lead = strong[sizes[strong].argmin()]
        groups.append(np.append(lead, group[group != lead]))
    # The first lead labels the module, so a narrower one that is about as strong goes ahead.
    rivals = [i for i, group in enumerate(groups) if log_p[group[0]] <= STRONG * log_p[0]]
    if rivals:
        groups.insert(0, groups.pop(min(rivals, key=lambda i: sizes[groups[i][0]])))
    return groups
