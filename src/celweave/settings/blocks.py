"""How the work is cut into jobs."""

from dataclasses import dataclass
from typing import Annotated

from celweave.settings.fields import Section, setting, whole


@dataclass(frozen=True)
class BlocksSettings(Section):
    values: Annotated[int, whole(ge=1000)] = setting(
        64000000,
        "How many probe intensities one job handles. Lower it for more jobs that each need less "
        "memory. Results do not depend on it.",
    )
    pairs: Annotated[int, whole(ge=1000)] = setting(
        250000000, "How many pairs of genes one job correlates. Results do not depend on it."
    )
