"""Converts a network to AnnData."""

import pandas as pd
from scipy import sparse

from celweave.formats.design import Design
from celweave.network.graph import edge_ends
from celweave.network.tables import NetworkTables

try:
    from anndata import AnnData
except ModuleNotFoundError as error:
    error.add_note("Install it with: pip install anndata")
    raise

_TABLES = ("modules", "submodules", "module_traits")
# The name of the index of `obs`, and the keys that anndata and HDF5 reserve.
_RESERVED_KEYS = {"sample", "_index", ".", ""}


def annotated(network: NetworkTables, design: Design | None, measure: str) -> AnnData:
    nodes = network.nodes.set_index("gene").astype({"symbol": "category"})
    eigengenes = network.eigengenes.set_index("sample")
    traits = pd.DataFrame(index=eigengenes.index)
    if design:
        for name, numbers in design.numeric.items():
            traits[name] = pd.array(numbers, float)
        for name, levels in design.categorical.items():
            traits[name] = pd.Categorical(levels)
    by_sample = {"eigengenes": eigengenes}
    if network.has("submodule_eigengenes"):
        by_sample["submodule_eigengenes"] = network.submodule_eigengenes.set_index("sample")
    weights, ends = network.edges[measure].to_numpy(float), edge_ends(network.nodes, network.edges)
    upper = sparse.csr_matrix((weights, ends), shape=(len(nodes), len(nodes)))
    return AnnData(
        network.chosen.values.T.copy() if network.has("chosen") else None,
        obs=traits.set_axis(_make_hdf5_keys(list(traits)), axis="columns"),
        var=nodes,
        obsm=by_sample,
        varm={"kme": network.kme.set_index("gene")},
        varp={"edges": upper + upper.T},
        uns={name: getattr(network, name).copy() for name in _TABLES if network.has(name)},
    )


def _make_hdf5_keys(names: list[str]) -> list[str]:
    """Replace "/" in `names` by "_", and append "_" to a key until it is unique and unreserved."""
    keys: list[str] = []
    for name in names:
        key = name.replace("/", "_")
        while key in _RESERVED_KEYS or key in keys or (key != name and key in names):
            key += "_"
        keys.append(key)
    return keys
