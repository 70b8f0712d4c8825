"""The hybrid dynamic tree cut (Langfelder, Zhang and Horvath 2008)."""

from dataclasses import dataclass, field
from math import sqrt

import numpy as np

from celweave.network.labels import number_by_size
from celweave.network.tree.dendrogram import Tree
from celweave.parallel import imap, spans

_SCATTER_SHARE = (0.64, 0.73, 0.82, 0.91, 0.95)  # by deep split


@dataclass
class _Branch:
    """Simple while it may yet be one module; composite once it holds several."""

    size: int
    members: list[int] = field(default_factory=list)  # in joining order; empty if composite
    modules: list[int] = field(default_factory=list)  # those inside a composite


class _Cut:
    """One ascent of the tree, which finds the branches that are modules."""

    def __init__(self, tree: Tree, similarity: np.ndarray, min_size: int, deep_split: int) -> None:
        self.similarity, self.min_size = similarity, min_size
        self.floor = tree.heights[max(1, round(0.05 * len(tree.heights))) - 1]
        span = 0.99 * (tree.heights[-1] - self.floor)
        self.ceiling = self.floor + span
        self.max_scatter = self.floor + _SCATTER_SHARE[deep_split] * span
        self.min_gap = 0.75 * (1 - _SCATTER_SHARE[deep_split]) * span
        self.modules: list[list[int]] = []
        # Absorbed branches that were tight and distinct, and only too small, by order of starting.
        self.units: dict[int, list[int]] = {}
        # For a gene that joined a composite outside its modules: the modules that it may join.
        self.candidates: dict[int, list[int]] = {}
        self._started: dict[int, int] = {}
        self._ascend(tree)

    def _ascend(self, tree: Tree) -> None:
        genes = len(self.similarity)
        branches: dict[int, _Branch] = {}
        below = int(np.searchsorted(tree.heights, self.ceiling, "right"))
        for merge, (first, second) in enumerate(tree.children[:below].tolist()):
            if second < genes:
                self._started[first] = merge
                joined = _Branch(2, [first, second])
            elif first < genes:
                joined = self._absorb(branches.pop(second), [first])
            else:
                joined = self._meet(branches.pop(first), branches.pop(second), tree.heights[merge])
            branches[genes + merge] = joined
        for branch in branches.values():
            if branch.size >= self.min_size and self._distinct(branch, self.ceiling):
                self.modules.append(branch.members)

    def _meet(self, first: _Branch, second: _Branch, height: float) -> _Branch:
        small, large = (first, second) if first.size <= second.size else (second, first)
        for branch, other in ((small, large), (large, small)):
            if not branch.members:
                continue
            distinct = self._distinct(branch, height)
            if not distinct or branch.size < self.min_size or height < self.floor:
                if distinct:
                    self.units[self._started[branch.members[0]]] = branch.members
                return self._absorb(other, branch.members)
        inside = [*small.modules, *large.modules]
        for branch in (small, large):
            if branch.members:
                inside.append(len(self.modules))
                self.modules.append(branch.members)
        return _Branch(small.size + large.size, modules=inside)

    def _absorb(self, branch: _Branch, genes: list[int]) -> _Branch:
        branch.size += len(genes)
        if branch.members:
            branch.members += genes
        else:
            self.candidates.update(dict.fromkeys(genes, branch.modules))
        return branch

    def _distinct(self, branch: _Branch, height: float) -> bool:
        """Whether a simple branch's core is tight, and well below the height where it joins."""
        if not branch.members:
            return False
        base = self.min_size / 2 + 1
        count = int(base + sqrt(branch.size - base)) if branch.size > base else branch.size
        core = np.array(branch.members[:count])
        total = self.similarity[core[:, None], core].sum(dtype=float)
        scatter = 1 - (total - count) / (count * (count - 1))
        return bool(scatter < self.max_scatter and height - scatter > self.min_gap)


def cut_tree(
    tree: Tree, similarity: np.ndarray, min_size: int, deep_split: int, threads: int = 1
) -> np.ndarray:
    """Each gene's module: 1 is the largest, 0 is none. `similarity` has a diagonal of 1."""
    labels = np.zeros(len(similarity), np.int64)
    if len(similarity) > min_size:
        cut = _Cut(tree, similarity, min_size, deep_split)
        for module, members in enumerate(cut.modules):
            labels[members] = module + 1
        if cut.candidates:
            _assign_leftovers(cut, labels, threads)
    return number_by_size(labels)


def _assign_leftovers(cut: _Cut, labels: np.ndarray, threads: int) -> None:
    """Give each leftover gene, or unit of genes, the nearest module if that is near enough."""
    sizes = np.array([len(members) for members in cut.modules])
    membership = (labels[:, None] == np.arange(1, len(sizes) + 1)).astype(np.float32)
    blocks = imap(lambda rows: cut.similarity[rows] @ membership, spans(len(labels), 256), threads)
    distance = 1 - np.concatenate(list(blocks), dtype=float) / sizes
    farthest = np.array([distance[genes, module].max() for module, genes in enumerate(cut.modules)])
    reach = np.maximum(farthest * sizes / (sizes - 1), cut.ceiling)

    unit_of = {gene: start for start in sorted(cut.units) for gene in cut.units[start]}
    movers: dict[int, list[int]] = {}
    for gene in cut.candidates:
        movers.setdefault(unit_of.get(gene, -1 - gene), []).append(gene)
    for genes in movers.values():
        candidates = cut.candidates[genes[0]]
        mean = distance[genes].mean(axis=0)
        nearest = candidates[mean[candidates].argmin()]
        if mean[nearest] < reach[nearest]:
            labels[genes] = nearest + 1
