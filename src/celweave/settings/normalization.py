"""How arrays are normalized."""

from dataclasses import dataclass
from typing import Annotated

from celweave.settings.fields import Names, Section, one_or_more, setting


@dataclass(frozen=True)
class NormalizationSettings(Section):
    methods: Annotated[list[str], one_or_more(min_length=1)] = setting(
        ["auto"],
        "The normalizations to run and compare. `auto` runs all six, but skips `cyclic_loess` "
        "above 100 arrays. `[auto, cyclic_loess]` runs it anyway.",
    )
    primary: str = setting(
        "auto",
        "The normalization that quality control and the network use. `auto` is `quantile` if that "
        "is among the methods, and otherwise the first of them.",
    )
    baseline: str = setting(
        "median_array",
        "What `scaling` and `nonlinear` make the arrays resemble: `median_array`, "
        "`probewise_mean`, `probewise_median` or a sample's name.",
    )
    scaling_probesets: Names = setting(
        [],
        "The probesets whose trimmed mean `scaling` makes equal on all arrays. By default it uses "
        "all of them.",
    )
    within: str | None = setting(
        None,
        "A column of the sample sheet, such as `tissue`. Arrays are then normalized only together "
        "with those that have the same value.",
    )

    @property
    def primary_method(self) -> str:
        if self.primary != "auto":
            return self.primary
        return "quantile" if {"auto", "quantile"} & set(self.methods) else self.methods[0]
