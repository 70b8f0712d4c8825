"""How the input was read, as `celweave check` and every run print it."""

from collections import Counter

from celweave.expression.report.preparation import SCALES
from celweave.formats.input_record import LEVEL, SHEET_COLUMN
from celweave.formats.wording import counted, listed
from celweave.study.plan import FEWEST_NETWORK_SAMPLES, Plan

_MAX_SAMPLE_NAME_COUNT = 12


def format_plan_summary(plan: Plan) -> list[str]:
    """The samples, genes and traits in use, then every exclusion, note and warning."""
    if plan.is_combined:
        return [f"- {note}" for note in plan.notes]
    notes = [*plan.notes, *plan.roles.statement, *plan.roles.warnings]
    if not plan.has_network:
        notes.append(f"A network needs {FEWEST_NETWORK_SAMPLES} samples, so there will be none.")
    lines = [f"Samples: {_format_samples(plan)}"]
    if plan.preparation:
        symbols = "with symbols" if plan.has_symbols else "without symbols"
        lines.append(f"Genes:   {', '.join(plan.first_genes)}, ...; {symbols}")
        lines.append(f"Scale:   {SCALES[plan.preparation.scale]}")
    return [*lines, f"Traits:  {_format_traits(plan)}", *(f"- {note}" for note in notes)]


def _format_samples(plan: Plan) -> str:
    names, half = plan.samples, _MAX_SAMPLE_NAME_COUNT // 2
    if len(names) > _MAX_SAMPLE_NAME_COUNT:
        names = [*names[:half], "...", *names[-half:]]
    excluded = f"; {plan.n_excluded:,} excluded" if plan.n_excluded else ""
    return ", ".join(names) + excluded


def _format_traits(plan: Plan) -> str:
    levels = Counter(i.column for i in plan.input_record if i.kind == LEVEL and i.role == LEVEL)
    traits = [
        f"{item.name} ({counted(levels[item.name], 'level') if item.name in levels else 'number'})"
        for item in plan.input_record
        if item.kind == SHEET_COLUMN and item.role.endswith(" trait")
    ]
    return listed(traits) or "none"
