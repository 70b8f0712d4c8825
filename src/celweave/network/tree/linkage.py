"""Average linkage by nearest-neighbour chain, on a similarity matrix that is left as it is."""

import numpy as np

from celweave.network.tree.dendrogram import Tree
from celweave.numerics.jit import kernel


def average_linkage(similarity: np.ndarray) -> Tree:
    """Cluster on 1 - `similarity`, a symmetric matrix with no negative entry.

    Similarities, unlike distances near 1, keep all their digits in single precision.
    """
    n = len(similarity)
    similarity = np.ascontiguousarray(similarity, np.float32)
    pairs, strengths = np.empty((n - 1, 2), np.int64), np.empty(n - 1)
    # Rows of the pool are reused, and those never touched take no memory.
    _join_all(similarity, np.empty((n, n), np.float32), pairs, strengths)
    order = np.argsort(-strengths, kind="stable")
    node = list(range(n))
    children = []
    for merge, (kept, absorbed) in enumerate(pairs[order].tolist()):
        children.append(sorted((node[kept], node[absorbed])))
        node[kept] = n + merge
    return Tree(np.array(children, np.int64).reshape(-1, 2), 1 - strengths[order])


@kernel
def _join_all(
    similarity: np.ndarray, pool: np.ndarray, pairs: np.ndarray, strengths: np.ndarray
) -> None:
    """Fill `pairs` with (kept, absorbed) clusters, each named after one of its leaves.

    Updating a column after every merge would miss the cache at each entry. Instead a cluster
    gets a row in `pool` when the chain first reaches it, and catches up on merges when visited.
    A row holds mean similarities, and -1 for itself and for clusters that are gone.
    """
    n = len(similarity)
    size, weakest, share = np.empty(n), np.empty(n), np.empty(n)
    books = np.empty((5, n), np.int64)
    slot, seen, free, chain, on_chain = books[0], books[1], books[2], books[3], books[4]
    for i in range(n):
        size[i], weakest[i] = 1.0, np.inf
        slot[i], seen[i], free[i], on_chain[i] = -1, 0, n - 1 - i, 0
    spare, length, merges, latest = n, 0, 0, 0
    while merges < n - 1:
        if length == 0:
            chain[0], on_chain[latest], length = latest, 1, 1
        top = chain[length - 1]
        if slot[top] < 0:
            spare -= 1
            slot[top] = free[spare]
            row, source = pool[slot[top]], similarity[top]
            for j in range(n):
                row[j] = source[j]
            row[top] = -1
        row = pool[slot[top]]
        _catch_up(row, pairs, share, seen[top], merges)
        seen[top] = merges
        nearest = _greatest(row)
        previous = chain[max(length - 2, 0)]
        # Two rows may round one similarity differently, which must not lead the chain in a circle.
        if length == 1 or (row[nearest] > row[previous] and not on_chain[nearest]):
            chain[length], on_chain[nearest] = nearest, 1
            length += 1
            continue
        kept = pool[slot[previous]]
        _catch_up(kept, pairs, share, seen[previous], merges)
        weakest[previous] = min(row[previous], weakest[previous], weakest[top])
        pairs[merges, 0], pairs[merges, 1], strengths[merges] = previous, top, weakest[previous]
        size[previous] += size[top]
        share[merges] = size[top] / size[previous]
        weight = np.float32(share[merges])
        for j in range(n):
            kept[j] += weight * (row[j] - kept[j])
        kept[previous] = kept[top] = -1
        merges += 1
        seen[previous], free[spare], on_chain[previous] = merges, slot[top], 0
        spare, length, latest = spare + 1, length - 2, previous


@kernel(inline="always")
def _catch_up(row: np.ndarray, pairs: np.ndarray, share: np.ndarray, start: int, stop: int) -> None:
    for merge in range(start, stop):
        kept, absorbed = np.uint64(pairs[merge, 0]), np.uint64(pairs[merge, 1])
        row[kept] += np.float32(share[merge]) * (row[absorbed] - row[kept])
        row[absorbed] = -1


@kernel(inline="always")
def _greatest(row: np.ndarray) -> int:
    """The first maximum's position. As integers, these floats keep their order and vectorize."""
    bits = row.view(np.int32)
    best = bits[0]
    for j in range(len(bits)):
        best = max(best, bits[j])
    first = np.int32(len(bits))
    for j in range(len(bits)):
        first = min(first, np.int32(j) if bits[j] == best else np.int32(len(bits)))
    return int(first)
