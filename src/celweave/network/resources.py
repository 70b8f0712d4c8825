"""Expected memory and time of the network's jobs."""

from celweave.errors import InputError

BASE_MB = 500
# One float32 matrix, and half as much again for the rows of the clusters that are being joined.
BYTES_PER_PAIR = 6
GRAPH_BYTES_PER_GENE = 8000
STRIP_BYTES_PER_GENE = 3500
_STRIPS_MB = 700
_MAX_CONCURRENT_CALIBRATION_MB = 700
MIN_POOL_GENE_COUNT, POOL_VALUE_COUNT = 2000, 10_000_000  # from which null pairs are drawn
MEASURED_GENE_COUNT = 5000  # from which each sample's distribution is measured


def streaming_mb(genes: int, samples: int, threads: int = 1) -> int:
    """A job that holds a few copies of the expression, and a strip of rows for each thread."""
    return BASE_MB + (40 * samples + STRIP_BYTES_PER_GENE * threads) * genes // 10**6


def most_threads(genes: int) -> int:
    """Each thread holds a strip. This many keep a job on a whole chip within 2 GB."""
    return max(2, _STRIPS_MB * 10**6 // (STRIP_BYTES_PER_GENE * max(genes, 1)))


def estimate_genes_mb(genes: int, samples: int, input_gene_count: int) -> int:
    """The job also holds the genes that measure the samples, however small the network is."""
    measured_value_count = min(input_gene_count, MEASURED_GENE_COUNT) * samples
    return max(
        streaming_mb(genes, samples),
        BASE_MB + (50 * measured_value_count + 10 * genes * samples) // 10**6,
    )


def estimate_calibration_mb(genes: int, samples: int) -> int:
    """One calibration of the null holds 16,384 permutations, and copies of its pool of genes."""
    pool_value_count = min(genes, max(MIN_POOL_GENE_COUNT, POOL_VALUE_COUNT // samples)) * samples
    return 1 + (100_000 * samples + 40 * pool_value_count) // 10**6


def limit_calibration_threads(genes: int, samples: int, threads: int) -> int:
    """With missing values there are several calibrations. Return how many may run at once."""
    affordable = _MAX_CONCURRENT_CALIBRATION_MB // estimate_calibration_mb(genes, samples)
    return max(1, min(threads, affordable))


def estimate_null_mb(genes: int, samples: int, threads: int) -> int:
    threads = limit_calibration_threads(genes, samples, threads)
    return threads * estimate_calibration_mb(genes, samples)


def estimate_edges_mb(genes: int, samples: int, threads: int) -> int:
    """The null is calibrated between the passes over the strips, beside the expression."""
    calibrating = (
        BASE_MB + 15 * genes * samples // 10**6 + estimate_null_mb(genes, samples, threads)
    )
    return max(streaming_mb(genes, samples, threads), calibrating)


def estimate_clustering_mb(samples: int) -> int:
    """The larger of 6,000 shuffled genes and the samples' Gram matrix in float32 and float64."""
    return max(100_000 * samples, 12 * samples**2) // 10**6


def modules_mb(genes: int, samples: int, tree: bool, threads: int = 1) -> int:
    held = BYTES_PER_PAIR * genes**2 if tree else GRAPH_BYTES_PER_GENE * genes
    held += 20 * genes * samples  # the ranks of a module that has most of the genes
    return streaming_mb(genes, samples, threads) + held // 10**6 + estimate_clustering_mb(samples)


def stability_mb(genes: int, samples: int, methods: int) -> int:
    resampling_mb = max(estimate_calibration_mb(genes, samples), estimate_clustering_mb(samples))
    return BASE_MB + methods * (resampling_mb + (40 * samples * genes + 24 * genes**2) // 10**6)


def edges_seconds(genes: int, samples: int) -> float:
    return 1 + samples / 200 + genes**2 / 5e7


def modules_seconds(genes: int, tree: bool) -> float:
    return genes / 4000 + genes**2 / 5e7 + (genes**3 / 1e11 if tree else 0)


def stability_seconds(genes: int, samples: int, methods: int) -> float:
    each = (
        edges_seconds(genes, samples) + modules_seconds(genes, tree=True) + genes**2 * samples / 1e9
    )
    return methods * each


def check_memory(
    genes: int, samples: int, available_mb: float, tree: bool = True, in_memory: bool = False
) -> None:
    """Refuse, before any work, a network that cannot fit. `in_memory` holds the correlations."""

    def needed_mb(genes: int) -> int:
        return modules_mb(genes, samples, tree) + (4 * genes**2 // 10**6 if in_memory else 0)

    if needed_mb(genes) <= available_mb:
        return
    fitting = max((n for n in range(100, genes, 100) if needed_mb(n) <= available_mb), default=0)
    fewer = f"Set network.genes to {fitting} or less, which fits; or " if fitting else "Either "
    other = "use celweave.run" if in_memory else "set network.method to graph"
    raise InputError(
        "network.genes",
        f"a network of {genes:,} genes needs about {needed_mb(genes) / 1000:.1f} GB of memory, "
        f"and {available_mb / 1000:.1f} GB is available",
        f"{fewer}{other}; or run with more memory.",
    )
