"""Expected memory and time of the enrichment's jobs."""

from pathlib import Path

# Where normalizations are compared.
MOST_COMPARED_GENES = 3000
NEIGHBOURS = 50  # of each gene


def estimate_gene_sets_mb(path: Path) -> float:
    """Sparse copies of the prepared sets at `path`, and their overlaps; 0 if there is no file."""
    return 8 * path.stat().st_size / 1e6 if path.is_file() else 0


def enrichment_mb(genes: int, edges_per_gene: int) -> float:
    return 500 + genes / 50 + genes * edges_per_gene / 2000


def methods_mb(genes: int, samples: int) -> float:
    return 600 + 40 * samples * genes / 1e6


def methods_seconds(genes: int, samples: int, methods: int) -> float:
    return 2 + methods * min(genes, MOST_COMPARED_GENES) ** 2 * (samples + 20) / 1e9
