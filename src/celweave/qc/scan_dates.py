"""Whether the days on which the arrays were scanned can be told apart from their groups."""

from collections.abc import Sequence

import pandas as pd

from celweave.design.confounding import association
from celweave.design.named import is_technical
from celweave.formats.cells import plain
from celweave.qc.association import explained
from celweave.qc.tables import Classes, Confounding, Samples

CONFOUNDED = 0.5
FEWEST_APART = 3


def scan_days(dates: Sequence[str | None]) -> list[str | None]:
    return [date[:10] if date else None for date in dates]


def count_by_day(days: Sequence[str | None], groups: Sequence[str | None]) -> pd.DataFrame:
    table = pd.DataFrame({"day": days, "group": [group or "" for group in groups]}, dtype=object)
    return table.groupby(["day", "group"]).size().reset_index(name="arrays")


def confounding(days: Sequence[str | None], groups: Sequence[str | None]) -> Confounding:
    """Judged on the dated arrays that have a dated replicate."""
    known = pd.DataFrame({"day": days, "group": groups}, dtype=object).dropna()
    known = known[known["group"].duplicated(keep=False)]
    if known["group"].nunique() < 2:
        return Confounding()
    alone = known.groupby("day")["group"].transform("nunique") == 1
    by_group = known.assign(alone=alone).groupby("group")
    sizes, n_days = by_group.size(), by_group["day"].nunique()
    # A group whose arrays each had a day of their own was not scanned as a batch.
    apart = by_group["alone"].all() & (sizes >= FEWEST_APART) & (2 * n_days <= sizes + 1)
    # Days predict groups, in enough arrays for a test or plainly in few; or groups predict the
    # order of days.
    tie = association(list(known["day"]), list(known["group"]))
    shared_days = len(known) - known["day"].nunique() >= max(2, len(known) / 4)
    by_day = explained(pd.get_dummies(known["group"]).to_numpy(), known["day"])
    order = pd.Series(pd.factorize(known["day"], sort=True)[0]).rank().to_numpy()
    by_order = explained(order, known["group"])
    linked = tie.clear or (shared_days and by_day >= CONFOUNDED) or by_order >= CONFOUNDED
    return Confounding(True, bool(linked or apart.any()), apart.index[apart].tolist(), str(tie))


def confounded_columns(days: Sequence[str | None], samples: Samples) -> list[str]:
    """The sheet's traits that follow the days."""
    traits = _traits(samples)
    return [name for name, values in traits.items() if confounding(days, values).confounded]


def compared_groups(samples: Samples) -> list[str | None]:
    """Groups that were inferred from all columns are not to differ by batch or subject alone."""
    traits = _traits(samples)
    only_traits = not samples.nuisance and len(traits) == len(samples.categorical)
    if only_traits or "group" in map(plain, samples.categorical):
        return samples.groups
    rows = ([column[i] for column in traits.values()] for i in range(len(samples.names)))
    return [" / ".join(filter(None, row)) or None for row in rows]


def _traits(samples: Samples) -> Classes:
    """Without the columns that are meant to follow the days, or that the design allows for."""
    return {
        name: values
        for name, values in samples.categorical.items()
        if not is_technical(name) and name not in samples.nuisance
    }
