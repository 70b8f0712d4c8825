"""Expected memory and time of the jobs that compute expression."""

from typing import NamedTuple

from celweave.study.plan import Plan


class Needs(NamedTuple):
    megabytes: float
    seconds: float
    parallel_seconds: float = 0  # the part that threads can share


def expression_needs(plan: Plan) -> dict[str, Needs]:
    """By the name of each rule."""
    arrays = len(plan.samples)
    # Millions of intensities, in one block and in the whole study.
    block, study = plan.block_values() / 1e6, plan.n_probes * arrays / 1e6
    return {
        "ingest": Needs(1000 + 6 * block, block, block / 10),
        "background": Needs(500, block, block / 20),
        "invariant_set": Needs(500 + plan.n_probes / 5000, study, study / 20),
        "normalize": Needs(600 + arrays / 4, study + arrays, study / 20),
        "summarize": Needs(500 + 12 * block, block, block / 10),
        "expression_matrix": Needs(400, study / 10),
        "expression_table": Needs(400, study / 10),
        "gene_table": Needs(500, study / 10),
    }
