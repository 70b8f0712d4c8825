"""Set the methods' measurements side by side, and rank them."""

from itertools import compress
from pathlib import Path

import pandas as pd

from celweave.comparison import tabulate
from celweave.comparison.setup import RankingSetup
from celweave.comparison.slopes import log_doses
from celweave.comparison.spike_in import spike_in_slopes, spike_in_values
from celweave.comparison.summary import summary_table
from celweave.comparison.tables import ComparisonTables as Tables
from celweave.store.expression import read_labels
from celweave.store.measurements import read_measurements
from celweave.store.result import Table


def compare_methods(
    measurements: list[Path], expression: Path, to: Path, setup: RankingSetup
) -> None:
    measured = dict(zip(setup.methods, map(read_measurements, measurements), strict=True))
    probesets, samples = read_labels(expression)
    others = list(compress(probesets, ~measured["none"]["is_spike"]))
    spikes = sorted(setup.spikes)
    slopes = spike_in_slopes(spikes, log_doses([setup.spikes[name] for name in spikes]), measured)

    def save(part: Table, table: pd.DataFrame) -> None:
        """One at a time, since some have a row for every probeset and method."""
        part.write(to / part.path, table)

    save(Tables.summary, summary_table(measured, slopes))
    save(Tables.not_computed, pd.DataFrame(setup.omissions, columns=["analysis", "reason"]))
    save(Tables.densities, tabulate.density_table(measured, samples))
    save(Tables.probe_ma, tabulate.probe_ma_table(measured, samples))
    save(Tables.variance, tabulate.variance_table(measured, others))
    save(Tables.variance_ratios, tabulate.variance_ratio_table(measured, setup.groups))
    save(Tables.pairwise, tabulate.pairwise_table(measured))
    save(Tables.spike_in_slopes, slopes)
    save(Tables.spike_in_values, spike_in_values(setup.spikes, samples, measured))
    save(Tables.dilution_slopes, tabulate.dilution_table(measured, others))
    save(Tables.dilution_curves, tabulate.dilution_curves(measured))
