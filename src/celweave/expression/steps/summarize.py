"""Median polish of a block of probesets."""

from pathlib import Path

from celweave.expression.median_polish import median_polish
from celweave.expression.stored_probes import read_normalized
from celweave.store.expression import write_expression
from celweave.store.layout import read_stored_layout


def summarize(
    layout: Path,
    ingested: list[Path],
    normalized: Path,
    part: Path,
    probesets: list[int],
    threads: int,
) -> None:
    chip = read_stored_layout(layout)
    start, stop = probesets
    offsets = chip.offsets[start : stop + 1]
    values = read_normalized(ingested, normalized, slice(offsets[0], offsets[-1]), None, threads)
    expression = median_polish(values, offsets - offsets[0], threads)
    # Names are added when the parts are joined, so that renaming a sample repeats nothing here.
    write_expression(part, chip.probesets[start:stop], [""] * len(values), [expression])
