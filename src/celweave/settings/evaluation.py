"""How methods are compared."""

from dataclasses import dataclass
from typing import Annotated

from celweave.settings.fields import Section, one_or_more, setting, whole


@dataclass(frozen=True)
class EvaluationSettings(Section):
    max_pairs: Annotated[int, whole(ge=1)] = setting(
        100,
        "How many pairs of arrays are compared by MA curves. If there are more, this many are "
        "sampled.",
    )
    dilution: str | None = setting(
        None,
        "In a dilution series, the sample sheet's column with the amount of RNA. By default it is "
        "a numeric column named `dilution`, `concentration` or `amount`.",
    )
    baseline_groups: Annotated[list[str], one_or_more(max_length=2)] = setting(
        [],
        "The two groups of replicates that are used to test how much the choice of a baseline "
        "array matters. By default they are the two that differ most.",
    )
    study_repetitions: Annotated[int, whole(ge=20)] = setting(
        500, "How often each simulation behind the advice on the breakdown is repeated."
    )
    stability_genes: Annotated[int, whole(ge=50)] = setting(
        2000, "How many genes are in the small networks that compare the normalizations."
    )
