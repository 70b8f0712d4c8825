"""A chip's layout, whatever file it came from."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from celweave.formats.control_names import is_affx
from celweave.formats.genotyping import not_expression, refuse_genotyping_chip
from celweave.formats.limits import MAX_CELLS, MAX_PROBES, MAX_PROBESETS, MAX_SIDE, check_count
from celweave.formats.malformed import Malformed

CHECK_LAYOUT = "Check that it is the layout of an expression chip, or download it again."


@dataclass(frozen=True, eq=False)
class Layout:
    """The PM probes of `probesets[i]` are `offsets[i]:offsets[i + 1]` of `x` and `y`."""

    name: str
    probesets: list[str]  # sorted
    offsets: NDArray[np.int64]
    x: NDArray[np.int32]
    y: NDArray[np.int32]
    rows: int | None
    cols: int | None
    controls: NDArray[np.bool_]
    # Some files give only positions in the CEL file. Then `x` holds those, and `y` is zero.
    positional: bool = False

    def cells(self, cols: int) -> NDArray[np.int64]:
        """Each probe's position among the intensities of an array with `cols` columns."""
        return self.x + self.y.astype(np.int64) * cols


def build_layout(
    name: str,
    probesets: Sequence[str],
    owners: ArrayLike,
    x: ArrayLike,
    y: ArrayLike | None,
    rows: int | None = None,
    cols: int | None = None,
    controls: Collection[str] = (),
) -> Layout:
    """Group probes, each owned by an index into `probesets`, keeping their order.

    With no `y`, `x` holds positions in the CEL file. Probesets of one name are merged, and
    those without probes dropped. Names that start with AFFX are controls, besides `controls`.
    """
    owners, x = np.asarray(owners, np.intp), np.asarray(x, np.int64)
    check_count(len(probesets), MAX_PROBESETS, "probesets")
    check_count(owners.size, MAX_PROBES, "probes")
    refuse_genotyping_chip(name)
    if not owners.size:
        raise Malformed("it lists no perfect-match probes", CHECK_LAYOUT)
    if y is None and cols:
        y, x = np.divmod(x, cols)
    positional = y is None
    y = np.zeros_like(x) if y is None else np.asarray(y, np.int64)
    width, height = MAX_CELLS if positional else cols or MAX_SIDE, rows or MAX_SIDE
    if min(x.min(), y.min()) < 0 or x.max() >= width or y.max() >= height:
        probe = np.argmax((x < 0) | (y < 0) | (x >= width) | (y >= height))
        raise Malformed(
            f"a probe of {probesets[owners[probe]]!r} lies off the chip, "
            f"at x = {x[probe]}, y = {y[probe]}",
            CHECK_LAYOUT,
        )

    used = np.flatnonzero(np.bincount(owners)).tolist()
    names = sorted(dict.fromkeys(probesets[index] for index in used))
    _check_names(names)
    rank = {probeset: index for index, probeset in enumerate(names)}
    ranks = np.array([rank.get(probeset, 0) for probeset in probesets], np.int32)[owners]
    order = np.argsort(ranks, kind="stable")
    offsets = np.concatenate([[0], np.cumsum(np.bincount(ranks))])
    marked = set(controls)
    is_control = np.array([n in marked or is_affx(n) for n in names])
    x, y = x.astype(np.int32)[order], y.astype(np.int32)[order]
    return Layout(name, names, offsets, x, y, rows, cols, is_control, positional)


def _check_names(names: list[str]) -> None:
    if not names[0]:
        raise Malformed("some of its probes have no probeset name", CHECK_LAYOUT)
    if not "".join(names).isprintable():
        odd = next(name for name in names if not name.isprintable())
        raise Malformed(f"the probeset name {odd[:60]!r} holds a control character", CHECK_LAYOUT)
    if 2 * sum(name.startswith(("SNP_A-", "CN_", "AX-")) for name in names) > len(names):
        raise not_expression("most of its probesets are SNP or copy-number markers")
