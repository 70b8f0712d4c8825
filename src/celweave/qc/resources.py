"""Expected memory and time of quality control's jobs."""

from celweave.study.plan import Plan

BASE_MB = 400
_MOST_AT_ONCE = 32_000_000  # probe intensities; reading more at a time is no faster


def values_at_once(plan: Plan) -> int:
    return min(plan.config.blocks.values, _MOST_AT_ONCE)


def model_mb(plan: Plan) -> float:
    """A block in float64, and two float32 results for each of its probesets."""
    return BASE_MB + (11 + 8 * plan.n_genes / plan.n_probes) * plan.block_values() / 1e6


def model_seconds(plan: Plan) -> float:
    """Short rows leave the vector lanes empty, so a value costs more among few arrays."""
    return plan.block_values() * (2e-8 + 5e-7 / len(plan.samples))


def measures_mb(plan: Plan) -> float:
    """Some whole arrays, and as much again for a normalization that reads all of them."""
    at_once = min(values_at_once(plan), plan.block_values())
    return BASE_MB + (24 * at_once + 100 * plan.n_probes + 3000 * len(plan.samples)) / 1e6


def measures_seconds(plan: Plan) -> float:
    return 1e-8 * plan.n_probes * len(plan.samples)


def tables_mb(plan: Plan) -> float:
    """A few copies of the variable probesets, and the largest matrix of their products."""
    arrays = len(plan.samples)
    return BASE_MB + 0.075 * arrays + 40 * min(arrays, 2000) ** 2 / 1e6


def tables_seconds(plan: Plan) -> float:
    arrays = len(plan.samples)
    return 2 + 1e-8 * plan.n_genes * arrays + 3e-7 * arrays**2


def section_mb(plan: Plan) -> float:
    return BASE_MB + 200 + 0.02 * len(plan.samples)


def section_seconds(plan: Plan) -> float:
    return 6 + len(plan.samples) / 200


def matrix_mb(plan: Plan) -> float:
    """As `tables_mb`, with a few copies of the genes behind RLE."""
    return tables_mb(plan) + 32 * min(plan.n_genes, 5000) * len(plan.samples) / 1e6
