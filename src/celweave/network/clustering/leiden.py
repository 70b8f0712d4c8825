"""Communities by the Leiden algorithm (Traag et al. 2019), under the constant Potts model.

A partition's quality is the weight within its sets, less `density` for each pair of genes that
share a set. It is written here because igraph and leidenalg are under the GPL, and
graspologic-native takes longer than all the rest of finding modules.
"""

import numpy as np
from scipy import sparse

from celweave.numerics.jit import kernel

_ROUNDS = 3  # each starts from the partition that the last has found
_LEAST_GAIN = 1e-9  # or rounding could move a node back and forth for ever


def communities(graph: sparse.csr_array, density: float) -> np.ndarray:
    """Labels from 1. The graph is symmetric; a set's pairs have a mean weight above `density`."""
    rng, labels = np.random.default_rng(1), np.arange(graph.shape[0])
    for _ in range(_ROUNDS):
        labels = _improve(graph, np.ones(len(labels)), labels, density, rng)
    return 1 + _renumbered(labels)


def _improve(
    graph: sparse.csr_array,
    sizes: np.ndarray,
    labels: np.ndarray,
    density: float,
    rng: np.random.Generator,
) -> np.ndarray:
    """Move the nodes, of `sizes` genes each; then join them into parts, and move those."""
    nodes = len(sizes)
    links = graph.indptr.astype(np.int64), graph.indices.astype(np.int32), graph.data.astype(float)
    labels, parts = _renumbered(labels), np.arange(nodes)
    _move_nodes(links, sizes, labels, density, rng.permutation(nodes))
    _join_nodes(links, sizes, labels, parts, density, rng.permutation(nodes))
    _, first_nodes, parts = np.unique(parts, return_index=True, return_inverse=True)
    if len(first_nodes) == nodes:
        return labels
    members = sparse.csr_array((np.ones(nodes), (np.arange(nodes), parts)))
    coarse = members.T.tocsr() @ graph @ members
    return _improve(coarse, np.bincount(parts, sizes), labels[first_nodes], density, rng)[parts]


def _renumbered(labels: np.ndarray) -> np.ndarray:
    return np.unique(labels, return_inverse=True)[1]


Links = tuple[np.ndarray, np.ndarray, np.ndarray]  # each node's start, its neighbours, the weights


@kernel
def _move_nodes(
    links: Links, sizes: np.ndarray, labels: np.ndarray, density: float, queue: np.ndarray
) -> None:
    """Move each node to its best set, or to a new one. Its neighbours are then looked at again."""
    starts, neighbours, weights = links
    nodes = len(sizes)
    totals, pulls, is_waiting = np.zeros(nodes), np.zeros(nodes), np.ones(nodes)
    for node in range(nodes):
        totals[labels[node]] += sizes[node]
    done, added, empty = 0, nodes, 0
    while done < added:
        node = queue[done % nodes]
        done += 1
        is_waiting[node] = 0
        own, cost = labels[node], density * sizes[node]
        totals[own] -= sizes[node]
        for link in range(starts[node], starts[node + 1]):
            if neighbours[link] != node:
                pulls[labels[neighbours[link]]] += weights[link]
        best, gain = own, pulls[own] - cost * totals[own] + _LEAST_GAIN
        if gain < 0:
            while totals[empty]:
                empty = (empty + 1) % nodes
            best, gain = empty, 0.0
        best = _best_set(links, node, labels, totals, pulls, cost, best, gain)
        labels[node] = best
        totals[best] += sizes[node]
        if best != own:
            for link in range(starts[node], starts[node + 1]):
                other = neighbours[link]
                if labels[other] != best and not is_waiting[other]:
                    queue[added % nodes], is_waiting[other] = other, 1
                    added += 1


@kernel
def _join_nodes(
    links: Links,
    sizes: np.ndarray,
    labels: np.ndarray,
    parts: np.ndarray,
    density: float,
    order: np.ndarray,
) -> None:
    """Let each node that is still alone join the best part of its own set."""
    starts, neighbours, weights = links
    totals, pulls = sizes.copy(), np.zeros(len(sizes))
    for node in order:
        if totals[node] != sizes[node]:
            continue
        for link in range(starts[node], starts[node + 1]):
            other = neighbours[link]
            if other != node and labels[other] == labels[node]:
                pulls[parts[other]] += weights[link]
        best = _best_set(links, node, parts, totals, pulls, density * sizes[node], node, 0.0)
        parts[node] = best
        totals[node] -= sizes[node]
        totals[best] += sizes[node]


@kernel
def _best_set(
    links: Links,
    node: int,
    labels: np.ndarray,
    totals: np.ndarray,
    pulls: np.ndarray,
    cost: float,
    best: int,
    gain: float,
) -> int:
    """The neighbouring set that beats `gain` by most, or else `best`. It clears `pulls`."""
    starts, neighbours, _ = links
    for link in range(starts[node], starts[node + 1]):
        label = labels[neighbours[link]]
        if pulls[label] - cost * totals[label] > gain:
            best, gain = label, pulls[label] - cost * totals[label]
        pulls[label] = 0
    return best
