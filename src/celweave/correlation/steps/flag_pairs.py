"""Lists the pairs on which Pearson's correlation and the biweight disagree."""

from pathlib import Path

from celweave.correlation.flagged_pairs import list_flagged
from celweave.correlation.steps.genes import read_chosen
from celweave.correlation.tables import CorrelationTables


def flag_pairs(
    chosen: Path, gene_info: Path, folder: Path, to: Path, threshold: float, threads: int = 1
) -> None:
    expression, names = read_chosen(chosen, gene_info)
    flagged = list_flagged(CorrelationTables(folder), expression, names, threshold, threads)
    flagged.save(to, *CorrelationTables.FLAGGED)
