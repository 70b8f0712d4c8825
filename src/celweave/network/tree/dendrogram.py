"""The tree that clustering gives."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Tree:
    """Merges by ascending height. Leaves count from 0; merge m is node `leaves + m`."""

    children: np.ndarray  # merges x 2, the smaller number first
    heights: np.ndarray  # 1 - mean similarity

    def leaf_order(self) -> np.ndarray:
        """The leaves from left to right, so that no branches cross."""
        leaves, children = len(self.children) + 1, self.children.tolist()
        order, pending = [], [2 * leaves - 2]
        while pending:
            node = pending.pop()
            if node < leaves:
                order.append(node)
            else:
                pending += children[node - leaves][::-1]
        return np.array(order)

    def groups(self, height: float) -> np.ndarray:
        """For each leaf, the highest node above it that is no higher than `height`."""
        leaves = len(self.children) + 1
        top = np.arange(2 * leaves - 1)
        for merge in np.flatnonzero(self.heights <= height)[::-1]:
            top[self.children[merge]] = top[leaves + merge]
        return top[:leaves]
