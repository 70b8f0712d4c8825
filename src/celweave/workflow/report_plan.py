"""What the report is told about a run."""

from collections import Counter
from pathlib import Path

from celweave.expression.report.preparation import notice
from celweave.formats.wording import counted, listed
from celweave.report.cover import Cover
from celweave.report.run import Run
from celweave.settings.run import EXAMPLE
from celweave.study.plan import FEWEST_NETWORK_SAMPLES, Plan


def run_facts(plan: Plan) -> Run:
    first = notice(plan.preparation) if plan.preparation else ""
    return Run(
        source=_title(plan.config.source),
        from_cel=plan.from_cel,
        simulated=plan.simulated,
        chip=plan.chip,
        n_samples=len(plan.samples),
        n_excluded=plan.n_excluded,
        n_genes=plan.n_genes,
        n_probes=plan.n_probes,
        methods=plan.methods,
        primary=plan.primary,
        normalization=plan.config.normalization,
        fewest_network_samples=FEWEST_NETWORK_SAMPLES,
        notes=[note for note in plan.notes if note != first],
        preparation=plan.preparation,
        adjusted=plan.is_adjusted,
        notice=first,
        symbol_sources=plan.symbol_sources,
    )


def combined_cover(plan: Plan) -> Cover:
    names, samples = [m.name for m in plan.members], sum(m.counted for m in plan.members)
    facts = [f"{len(names)} studies", counted(samples, "sample")]
    return Cover(listed(names, 4), facts, plan.simulated, notes=plan.notes)


def smallest_group(plan: Plan) -> int | None:
    """The size of the smallest group of replicates, where there are groups to compare."""
    sizes = Counter(filter(None, plan.design.groups)).values()
    return min((size for size in sizes if size > 1), default=None) if len(sizes) > 1 else None


def _title(source: str) -> str:
    """With the folder above, since a source's own name is often just `cel`."""
    path = Path(source)
    return "Example study" if source == EXAMPLE else str(Path(path.parent.name, path.name))
