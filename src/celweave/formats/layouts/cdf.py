"""What the text and binary (XDA) forms of a CDF file share."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from celweave.formats.genotyping import not_expression
from celweave.formats.layouts.model import Layout, build_layout

_COMPLEMENT = np.full(256, -1, np.int16)
_COMPLEMENT[list(b"ACGT")] = list(b"TGCA")
_UPPER_CASE = np.uint8(0xDF)


class Probes(NamedTuple):
    block: NDArray
    atom: NDArray
    x: NDArray
    y: NDArray


def is_perfect_match(probe: NDArray[np.uint8], target: NDArray[np.uint8]) -> NDArray[np.bool_]:
    """Only the bases tell PM from MM; the order of the cells does not."""
    return _COMPLEMENT[probe & _UPPER_CASE] == target & _UPPER_CASE


def check_unit_types(other_units: int, units: int) -> None:
    if 2 * other_units > units:
        raise not_expression(
            f"{other_units:,} of its {units:,} units are for genotyping, copy number, "
            "resequencing or tags"
        )


def cdf_layout(name: str, blocks: list[str], probes: Probes, rows: int, cols: int) -> Layout:
    """Each block is a probeset, with its probes in the order of their atoms."""
    keys = (probes.block.astype(np.int64) << 32) + probes.atom
    order = np.argsort(keys, kind="stable")
    owners, _, x, y = (column[order] for column in probes)
    return build_layout(name, blocks, owners, x, y, rows, cols)
