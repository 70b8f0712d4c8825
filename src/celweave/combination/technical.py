"""The consensus's modules that are made of one study's technical module.

The consensus's own kinds are judged on all the studies together, where the others dilute the tie.
"""

import numpy as np
import pandas as pd

from celweave.combination.study import Study
from celweave.network.graph import technical_modules
from celweave.network.kinds import TECHNICAL
from celweave.network.tables import NetworkTables


def technical_sources(study: Study, pooled: Study) -> pd.DataFrame:
    """For each module of the consensus, the study's technical one that gives it the most genes."""
    rows = study.rows(pooled.genes)
    own = np.where(rows >= 0, study.modules[rows], 0)
    technical = np.isin(own, [n for n, kind in enumerate(study.kinds, 1) if kind == TECHNICAL])
    counts = np.zeros((pooled.modules.max() + 1, study.modules.max() + 1), int)
    np.add.at(counts, (pooled.modules[technical], own[technical]), 1)
    return pd.DataFrame(
        {"technical_module": counts[1:].argmax(axis=1), "technical_genes": counts[1:].max(axis=1)}
    )


def mostly_technical(study_modules: pd.DataFrame, modules: pd.DataFrame) -> pd.DataFrame:
    """A row of `study_modules` for each such module, with the `size` that it has in `modules`."""
    sizes = modules.set_index("module")["genes"]
    table = study_modules.assign(size=study_modules["module"].map(sizes))
    table = table[2 * table["technical_genes"] > table["size"]]
    table = table.sort_values(["module", "technical_genes"], ascending=[True, False])
    return table.drop_duplicates("module")


def all_technical(study_modules: pd.DataFrame, network: NetworkTables) -> list[int]:
    """The modules of the consensus that are never offered as findings."""
    inherited = mostly_technical(study_modules, network.modules)["module"]
    return sorted({*technical_modules(network), *inherited})
