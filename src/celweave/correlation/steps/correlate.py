"""Correlates all pairs of the chosen genes, in one job or in shares that a last job joins."""

import shutil
from collections.abc import Sequence
from dataclasses import asdict
from itertools import chain
from pathlib import Path

import numpy as np

from celweave.correlation.biweight.matrix import Correlator
from celweave.correlation.biweight.tally import PairTally
from celweave.correlation.biweight.tiles import Tile, upper_tiles
from celweave.correlation.reuse import find_earlier, fingerprint
from celweave.correlation.steps.genes import read_chosen
from celweave.correlation.stored import Tiles, attributes, read_part, write_correlation, write_part
from celweave.correlation.tables import CorrelationTables, Measure, Origin
from celweave.correlation.unusual import list_unusual
from celweave.formats.results import read_json, write_json
from celweave.parallel import imap
from celweave.store.expression import read_expression


def correlate_share(
    chosen: Path,
    part: Path,
    measure: Measure,
    share: int,
    shares: int,
    earlier: Sequence[Path] = (),
    threads: int = 1,
) -> None:
    """Write some of the tiles to `part`, and the tally of their unusual pairs beside it."""
    expression, tally = read_expression(chosen), PairTally()
    if find_earlier(earlier, fingerprint(expression, measure, "cpu")):
        write_part(part, [])  # the last job takes the whole matrix from there
        write_json(part.with_suffix(".json"), None)
        return
    correlator = Correlator(expression.values, measure.estimator, measure.breakdown, threads)
    write_part(part, _computed(correlator, tally, share, shares))
    write_json(part.with_suffix(".json"), tally)


def correlate(
    chosen: Path,
    gene_info: Path,
    to: Path,
    measure: Measure,
    device: str = "cpu",
    parts: Sequence[Path] = (),
    earlier: Sequence[Path] = (),
    threads: int = 1,
) -> None:
    """Write the matrix from the `parts`, or from `earlier` results, or else compute it."""
    expression, names = read_chosen(chosen, gene_info)
    tally, key = PairTally(), fingerprint(expression, measure, device)
    tallies = [read_json(part.with_suffix(".json")) for part in parts]
    file = to / CorrelationTables.stored.path
    described = attributes(measure, len(expression.samples))
    if parts and all(tallies):
        write_correlation(file, expression.genes, chain(*map(read_part, parts)), described)
        for found in tallies:
            tally.add(PairTally(**found))
    elif kept := find_earlier(earlier, key):
        print("The values are as before, so their correlations are reused.")
        shutil.copyfile(kept / CorrelationTables.stored.path, file)
        tally = PairTally(**CorrelationTables(kept).origin.tally)
    else:
        settings = measure.estimator, measure.breakdown, threads, device
        tiles = _computed(Correlator(expression.values, *settings), tally)
        write_correlation(file, expression.genes, tiles, described)
    result = list_unusual(expression, names, measure, tally)
    result.origin = Origin(key, asdict(tally))
    result.save(to, CorrelationTables.origin, *CorrelationTables.UNUSUAL)


def _computed(correlator: Correlator, tally: PairTally, share: int = 0, shares: int = 1) -> Tiles:
    def compute(tile: Tile) -> tuple[Tile, np.ndarray, PairTally]:
        r, status = correlator.tile(tile)
        return tile, r, PairTally.of_tile(tile, r, status)

    tiles = upper_tiles(len(correlator.usable), correlator.tile_width)[share::shares]
    for tile, r, found in imap(compute, tiles, correlator.threads, "Correlating"):
        tally.add(found)
        yield tile, r
