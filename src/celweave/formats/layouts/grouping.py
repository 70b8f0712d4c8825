"""Gene-level probesets, which PGF + MPS files and pd databases build from exon-level ones."""

import numpy as np
from numpy.typing import NDArray

from celweave.formats.limits import MAX_PROBES, check_count

Numbers = NDArray[np.int64]


def gene_name(number: object, cluster: object) -> str:
    """As oligo names it: by number, but by transcript cluster (TC...) on HTA and Clariom chips."""
    is_name = isinstance(cluster, str) and cluster[:1].isalpha() and cluster != "NA"
    return str(cluster if is_name else number)


def is_control_type(kind: object) -> bool:
    """Types are main, control->affx, normgene->intron and so on."""
    return str(kind).lower().startswith(("control", "normgene", "reporter", "oligo_spike"))


def join(set_of_probe: Numbers, set_of_member: Numbers) -> tuple[Numbers, Numbers]:
    """The indices (probe, member) of all pairs with the same set, in the members' order.

    A probe is repeated for each gene that its set is a member of, as in oligo.
    """
    order = np.argsort(set_of_probe, kind="stable")
    ordered = set_of_probe[order]
    first = np.searchsorted(ordered, set_of_member, "left")
    sizes = np.searchsorted(ordered, set_of_member, "right") - first
    total = int(sizes.sum())
    check_count(total, MAX_PROBES, "probes")
    probes = order[np.repeat(first - (np.cumsum(sizes) - sizes), sizes) + np.arange(total)]
    return probes, np.repeat(np.arange(sizes.size), sizes)


def control_names(names: list[str], is_control: NDArray[np.bool_]) -> set[str]:
    """The genes all of whose members are controls, given a name and a flag for each member."""
    flags = is_control.tolist()
    controls = {name for name, flag in zip(names, flags, strict=True) if flag}
    return controls.difference(name for name, flag in zip(names, flags, strict=True) if not flag)
