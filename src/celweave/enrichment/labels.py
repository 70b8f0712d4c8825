"""The gene sets that each module and submodule is rich in, and the one that names it."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import sparse

from celweave.enrichment.background import Background
from celweave.enrichment.leads import choose_leads
from celweave.enrichment.overlap import Overlaps, significant_overlaps
from celweave.enrichment.tables import EnrichmentSummary
from celweave.store.gene_sets import GeneSets

FEWEST_GENES = 5
MOST_GO_GENES = 500  # broader terms, such as "protein binding", tell nothing


def enrich(
    gene_sets: GeneSets, background: Background, modules: np.ndarray, submodules: np.ndarray
) -> tuple[pd.DataFrame, EnrichmentSummary]:
    """`modules` and `submodules` have each node's number, 0 for none."""
    sizes = background.sizes
    too_broad = gene_sets.from_go & (sizes > MOST_GO_GENES)
    tested = np.flatnonzero((sizes >= FEWEST_GENES) & ~too_broad)
    sets = background.sets[tested]
    groups, whole_groups = (
        sparse.vstack([members(modules), members(submodules)], "csr")
        for members in (background.members, background.all_members)
    )
    found = significant_overlaps(groups, sets, whole_groups)

    rows, leads, genes = [], [], []
    names = np.array(background.genes, object)
    for row, lead, members in _leads_first(found, groups, sets):
        rows.append(row)
        leads.append(gene_sets.ids[tested[found.set[lead]]])
        genes.append(", ".join(sorted(names[members])))

    parents = np.zeros(submodules.max(initial=0) + 1, int)
    parents[submodules] = modules
    n_modules, group = modules.max(initial=0), found.group[rows]
    submodule = np.maximum(group + 1 - n_modules, 0)
    table = pd.DataFrame(
        {
            "module": np.where(submodule, parents[submodule], group + 1),
            "submodule": submodule,
            "set": [gene_sets.ids[i] for i in tested[found.set[rows]]],
            "name": [gene_sets.names[i] for i in tested[found.set[rows]]],
            "overlap": found.shared[rows],
            "fold": found.fold[rows],
            "p": np.exp(found.log_p[rows]),
            "q": found.q[rows],
            "genes": genes,
            "set_size": sizes[tested[found.set[rows]]],
            "annotated": np.diff(groups.indptr)[group],
            "lead": leads,
        }
    )
    summary = EnrichmentSummary(
        gene_sets.sources,
        bool(gene_sets.from_go.any()),
        len(modules),
        len(background.genes),
        len(tested),
        int(np.count_nonzero(np.diff(groups.indptr))),
    )
    return table.sort_values(["module", "submodule"], kind="stable", ignore_index=True), summary


def _leads_first(
    found: Overlaps, groups: sparse.csr_array, sets: sparse.csr_array
) -> Iterator[tuple[int, int, np.ndarray]]:
    """Each overlap's row, its lead's row, and its genes. A module's leads precede its others."""
    sizes = np.diff(sets.indptr)
    for rows in np.split(np.arange(len(found.group)), np.flatnonzero(np.diff(found.group)) + 1):
        if not len(rows):
            return
        group = found.group[rows[0]]
        members = groups.indices[groups.indptr[group] : groups.indptr[group + 1]]
        shared = sets[found.set[rows]][:, members]
        alike = choose_leads(shared, found.log_p[rows], sizes[found.set[rows]])
        others = [(row, family[0]) for family in alike for row in family[1:]]
        for row, lead in [*((family[0], family[0]) for family in alike), *others]:
            columns = shared.indices[shared.indptr[row] : shared.indptr[row + 1]]
            yield int(rows[row]), int(rows[lead]), members[columns]
