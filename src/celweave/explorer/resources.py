"""What making the report is expected to need."""

from celweave.study.plan import Plan
from celweave.traits.resources import table_mb


def report_mb(plan: Plan) -> float:
    """It reads the tests of genes and the edges whole, and a bounded part of the expression."""
    edges = plan.network_genes * plan.config.network.edges_per_gene
    return table_mb(plan.roles, plan.n_genes) + edges / 1000 + len(plan.samples) / 25
