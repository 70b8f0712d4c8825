"""How several studies, or the conditions of one, are compared and combined."""

from dataclasses import dataclass
from typing import Annotated, Literal

from celweave.settings.fields import Names, Section, number, setting, whole

COMBINED = "a combination of studies"  # the source that stands for `combine.studies`


@dataclass(frozen=True)
class CombineSettings(Section):
    studies: Names = setting([], "Finished results folders to combine, in place of a `source`.")
    match: Literal["auto", "symbol", "id"] = setting(
        "auto",
        "How genes are matched between the studies. `auto` uses symbols, or IDs if the studies are "
        "on one chip and IDs match clearly more genes.",
    )
    orthologues: str | None = setting(
        None,
        "For studies of different organisms: a table with a row for each gene, and a column of "
        "symbols or IDs for each organism.",
    )
    gene_share: Annotated[float, number(gt=0, le=1)] = setting(
        0.8,
        "The share of the studies that must measure a gene for it to enter the consensus network.",
    )
    permutations: Annotated[int, whole(ge=10, le=10_000)] = setting(
        100,
        "How many random sets of genes each module is compared with, to test whether it is "
        "preserved.",
    )
    all_pairs_up_to: Annotated[int, whole(ge=2)] = setting(
        6,
        "Up to this many studies, every two are compared. With more, each is compared with the "
        "rest together.",
    )
