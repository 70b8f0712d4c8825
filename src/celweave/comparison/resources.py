"""Expected memory and time of the comparison's jobs."""

from celweave.expression.resources import Needs
from celweave.study.plan import Plan


def comparison_needs(plan: Plan) -> dict[str, Needs]:
    """By the name of each rule."""
    arrays, genes, probes = len(plan.samples), plan.n_genes, plan.n_probes
    most_pairs = plan.config.evaluation.max_pairs
    paired, pairs = min(arrays, 4 * most_pairs), min(arrays**2, 2 * most_pairs)
    return {
        # It holds a few copies of one block of expression, the sampled pairs and sampled probes.
        "evaluate_method": Needs(
            500 + 0.25 * paired + genes / 5000 + 0.2 * min(arrays, 1000),
            1 + pairs / 100 + 3e-8 * genes * arrays,
        ),
        "compare_methods": Needs(400 + genes / 250, 5 + genes / 10_000),
        "baseline_sensitivity": Needs(
            500 + probes / 4000 + genes / 800, 2 + probes / 1e5, probes / 1e5
        ),
        "evaluation_section": Needs(600 + genes / 2000, 10),
    }
