"""Which chip types a study has, and which of them the user wants."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from celweave.errors import InputError, did_you_mean


def chip_key(chip: str) -> str:
    """`HG-U133_Plus_2` and `hgu133plus2` are one chip."""
    return re.sub(r"[-_ ]", "", chip).lower()


def is_wanted_chip(chip: str | None, wanted: Sequence[str]) -> bool:
    return not wanted or not chip or chip_key(chip) in map(chip_key, wanted)


def check_chip_choice(
    chips: Iterable[str | None], wanted: Sequence[str], source: str, grids_differ: bool = False
) -> None:
    """`chips` has each array's. Each wanted one must occur; with none wanted, only one may."""
    named = Counter(filter(None, chips))
    listing = ", ".join(f"{chip} ({count})" for chip, count in named.most_common())
    found = set(map(chip_key, named))
    for chip in wanted:
        if named and chip_key(chip) not in found:
            cause = f"has no array of chip {chip!r}; its chips are {listing}"
            raise InputError(source, cause, f"{did_you_mean(chip, named)}Correct `chip`.")
    if not wanted and len(found) > 1:
        remedy = "Choose one with --chip NAME (`chip` in a config)."
        # Only versions of one design, such as HG_U95A and HG_U95Av2, can share a layout.
        if not grids_differ and len({re.sub(r"v\d+$", "", key) for key in found}) == 1:
            remedy += " They are versions of one chip: name several to pool them, if a layout fits."
        raise InputError(source, f"mixes chip types: {listing}", remedy)
