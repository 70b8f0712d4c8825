"""The part that the sample sheet's columns play."""

from dataclasses import dataclass
from typing import Literal

from celweave.settings.fields import Names, Section, setting

AUTO, NONE, SCAN_DATE = "auto", "none", "scan_date"


@dataclass(frozen=True)
class DesignSettings(Section):
    block: str = setting(
        AUTO,
        "The column that says which samples come from one subject, or `none`. `auto` takes a "
        "column such as `individual`, `subject`, `donor` or `patient`, if its values repeat.",
    )
    batch: str = setting(
        AUTO,
        "The column that says which samples were processed together, `scan_date` for the days in "
        "the CEL files, or `none`. `auto` takes a column named `batch`.",
    )
    covariates: Names = setting(
        [],
        "Columns to allow for, such as age. Every test includes them, and their effects are "
        "removed before the network is built.",
    )
    protect: Names = setting(
        [AUTO],
        "The columns whose effects must stay when batches and covariates are removed, or `none`. "
        "`auto` takes `group`, or without it, as many of the traits with labels as the samples "
        "allow.",
    )
    reference: Names = setting(
        [],
        "The level, such as `control`, with which the other levels of its column are compared. "
        "You can name one for each column. By default it is the first in alphabetical order.",
    )
    letter_case: Literal["auto", "distinct", "merged"] = setting(
        "auto",
        "Whether labels that differ only in case are `distinct` levels, or are `merged`. `auto` "
        "decides from how often each occurs, and stops if both readings are plausible.",
    )
