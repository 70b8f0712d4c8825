"""Where the nodes are drawn: a disc for each group of genes, with its hubs in the middle."""

import numpy as np

SPACING = 40.0  # Cytoscape's default node is 35 units wide
_GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))
_MARGIN = 2.0


def disc_positions(groups: np.ndarray, weight: np.ndarray, parts: np.ndarray) -> np.ndarray:
    """Positions, genes x 2. Groups go in rows from the largest, and group 0 comes last.

    Each of the `parts` of a group gets a wedge of its disc.
    """
    names, codes, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    order = np.lexsort((-weight, codes))
    rank = np.empty(len(groups))
    rank[order] = np.arange(len(groups)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    # On a sunflower's spiral, no two seeds are nearer than the first is to the centre.
    spiral = np.sqrt(rank) * np.exp(1j * _GOLDEN_ANGLE * rank)
    # Deal out a disc's seeds by angle to its parts, and a part's by radius to its genes.
    seeds, wedges = np.lexsort((np.angle(spiral), codes)), np.lexsort((-weight, parts, codes))
    seeds = seeds[np.lexsort((rank[seeds], parts[wedges], codes[wedges]))]
    spiral[wedges] = spiral[seeds]

    widths = 2 * (np.sqrt(sizes - 1) + _MARGIN)
    row_width = 1.3 * np.sqrt((widths**2).sum())
    centres = np.empty(len(sizes), complex)
    left = top = height = 0.0
    for group in np.lexsort((-sizes, names == 0)):
        if left + widths[group] > row_width:
            left, top, height = 0.0, top + height, 0.0
        centres[group] = complex(left, top) + widths[group] * (0.5 + 0.5j)
        left, height = left + widths[group], max(height, widths[group])
    position = SPACING * (centres[codes] + spiral)
    return np.column_stack([position.real, position.imag])


def strongest_edge_groups(genes: int, source: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Without modules: each gene goes with its strongest partner. Edges come strongest first."""
    groups = [0] * genes
    for a, b in zip(source.tolist(), target.tolist(), strict=True):
        if groups[a] == groups[b] == 0:
            groups[a] = groups[b] = a + 1
        elif groups[a] == 0 or groups[b] == 0:
            groups[a] = groups[b] = max(groups[a], groups[b])
    return np.array(groups)
