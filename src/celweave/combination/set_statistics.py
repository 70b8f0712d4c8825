"""The seven statistics of Langfelder et al. (2011), for many choices of one set's genes at once.

All come from correlation matrices alone. The eigengene is that of the set's matrix, so that a
gene's kME is its entry in the leading eigenvector times the root of the eigenvalue.
"""

import numpy as np

from celweave.numerics.jit import kernel

DENSITY = ("mean_cor", "mean_adjacency", "variance_explained", "mean_kme")
CONNECTIVITY = ("cor_connectivity", "cor_kme", "cor_cor")

_MOST_ITERATIONS = 200
_SETTLED = 1e-7  # the squared change of the eigenvector


def set_statistics(
    reference: np.ndarray, tested: np.ndarray, choices: np.ndarray, start: np.ndarray
) -> np.ndarray:
    """A row of `DENSITY` and `CONNECTIVITY` for each row of `choices`.

    `reference` correlates the set's genes in the study that defined it. A choice has, for each of
    them, a gene of the matrix `tested`. `start` is a guess at each such gene's kME.
    """
    size = len(reference)
    own = np.arange(size)[None]
    _, own_degree, own_kme, _ = _summaries(reference, reference, own, reference.sum(axis=1))
    sums, degree, kme, strength = _summaries(reference, tested, choices, start)
    own_sums = np.array([reference.sum(dtype=float), np.square(reference, dtype=float).sum()])

    # The sums include the diagonal, which is 1 throughout.
    pairs = size * (size - 1)
    mean, square, product, signed = (sums.T - size) / pairs
    own_mean, own_square = (own_sums - size) / pairs
    spread = (square - mean**2) * (own_square - own_mean**2)
    return np.column_stack(
        [
            signed,
            (degree.sum(axis=1) - size) / pairs,
            strength / size,
            np.abs(np.mean(np.sign(own_kme) * kme, axis=1)),
            _correlation(own_degree, degree),
            np.abs(_correlation(own_kme, kme)),
            _ratio(product - mean * own_mean, spread),
        ]
    )


def _correlation(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    x, y = x - x.mean(axis=1, keepdims=True), y - y.mean(axis=1, keepdims=True)
    return _ratio(np.vecdot(x, y), np.vecdot(x, x) * np.vecdot(y, y))


def _ratio(covariance: np.ndarray, variances: np.ndarray) -> np.ndarray:
    return covariance / np.sqrt(np.where(variances > 0, variances, np.inf))


def _summaries(
    reference: np.ndarray, tested: np.ndarray, choices: np.ndarray, start: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """For each choice: four sums over its pairs, each gene's degree and kME, and the eigenvalue."""
    count, size = choices.shape
    sums, degree, strength = np.zeros((count, 4)), np.empty((count, size)), np.empty(count)
    vectors = np.ascontiguousarray(start[choices], np.float32)
    block, product = np.empty((size, size), np.float32), np.empty(size, np.float32)
    places = np.ascontiguousarray(choices, np.uint32)
    _summarize(reference, tested, places, sums, degree, vectors, strength, block, product)
    return sums, degree, vectors * np.sqrt(strength)[:, None], strength


@kernel(fastmath=True)
def _summarize(
    reference: np.ndarray,
    tested: np.ndarray,
    choices: np.ndarray,
    sums: np.ndarray,
    degree: np.ndarray,
    vectors: np.ndarray,
    strength: np.ndarray,
    block: np.ndarray,
    product: np.ndarray,
) -> None:
    size, half = len(block), np.float32(0.5)
    for choice in range(len(choices)):
        genes = choices[choice]
        for i in range(size):
            source, row, own = tested[genes[i]], block[i], reference[i]
            for j in range(size):
                row[j] = source[genes[j]]
            plain = squared = crossed = signed = adjacent = np.float32(0)
            for j in range(size):
                r = row[j]
                plain += r
                squared += r * r
                crossed += r * own[j]
                signed += r if own[j] >= 0 else -r
                # The signed adjacency, ((1 + r) / 2) ** 12, kept clear of slow, denormal numbers.
                base = max(half + half * r, np.float32(0.01))
                cube = base * base * base
                sixth = cube * cube
                adjacent += sixth * sixth
            sums[choice, 0] += plain
            sums[choice, 1] += squared
            sums[choice, 2] += crossed
            sums[choice, 3] += signed
            degree[choice, i] = adjacent
        strength[choice] = _leading(block, vectors[choice], product)


@kernel(fastmath=True)
def _leading(matrix: np.ndarray, vector: np.ndarray, product: np.ndarray) -> float:
    """Power iteration: `vector` becomes the leading eigenvector. Returns its eigenvalue."""
    length = 0.0
    for _ in range(_MOST_ITERATIONS):
        length = change = 0.0
        for i in range(len(vector)):
            row, total = matrix[i], np.float32(0)
            for j in range(len(vector)):
                total += row[j] * vector[j]
            product[i] = total
            length += float(total * total)
        length = max(length, 1e-30) ** 0.5
        for i in range(len(vector)):
            change += (product[i] / length - vector[i]) ** 2
            vector[i] = product[i] / length
        if change < _SETTLED:
            break
    return length
