"""Chooses two replicate groups, and normalizes them on their own with every possible baseline."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from celweave.comparison import baseline
from celweave.comparison.measure import MOST_PROFILES
from celweave.comparison.sampling import largest, sample
from celweave.comparison.setup import BaselineSetup
from celweave.comparison.slopes import log_doses
from celweave.comparison.tables import BaselineChoice, ComparisonTables
from celweave.expression.coded import ProbeArray
from celweave.expression.normalize import nonlinear, quantile  # noqa: F401 (for the code digest)
from celweave.expression.normalize.baseline import median_array
from celweave.expression.normalize.invariant_set import invariant_set
from celweave.expression.normalize.options import Options
from celweave.expression.rma import summarize
from celweave.parallel import imap
from celweave.store.layout import StoredLayout


def compare_baselines(
    everyone: Sequence[ProbeArray],
    chip: StoredLayout,
    differences: np.ndarray,
    setup: BaselineSetup,
    threads: int,
) -> ComparisonTables:
    """The parts `OF_BASELINES`. `differences` were measured on the unnormalized data."""
    result = ComparisonTables()
    if len(setup.groups) < 2:
        result.baseline_sensitivity = pd.DataFrame(columns=baseline.COLUMNS)
        result.baseline_densities = pd.DataFrame(columns=baseline.DENSITY_COLUMNS)
        result.baseline_ma = pd.DataFrame(columns=baseline.MA_COLUMNS)
        result.baseline_choice = BaselineChoice()
        return result

    doses = log_doses(list(setup.spikes.values())).reshape(len(setup.spikes), len(everyone))
    chosen = setup.named or _most_different(setup, doses, differences)
    first, second = (sample(setup.groups[g], baseline.MOST_ARRAYS, setup.seed) for g in chosen)
    arrays = [everyone[i] for i in [*first, *second]]
    names = [setup.samples[i] for i in [*first, *second]]
    runs = _every_baseline(arrays, names, chip.offsets, threads)

    halves = [list(range(len(first))), list(range(len(first), len(arrays)))]
    spike_rows = [chip.probesets.index(name) for name in setup.spikes]
    folds = baseline.log_ratios(doses, first, second)
    result.baseline_sensitivity = baseline.sensitivity_table(runs, halves, spike_rows, folds)
    result.baseline_densities = baseline.mean_densities(runs)
    result.baseline_ma = baseline.between_groups(
        runs[baseline.QUANTILE], chip.probesets, halves, spike_rows, folds
    )
    sizes = [len(first), len(second)]
    result.baseline_choice = BaselineChoice(chosen, sizes, names[median_array(arrays)])
    return result


def _most_different(setup: BaselineSetup, doses: np.ndarray, differences: np.ndarray) -> list[str]:
    names = list(setup.groups)
    candidates = [names[i] for i in largest(list(setup.groups.values()), MOST_PROFILES)]
    groups = [setup.groups[name] for name in candidates]
    pair = baseline.most_different(groups, doses, differences, setup.batches)
    return [candidates[i] for i in pair]


def _every_baseline(
    arrays: list[ProbeArray], names: list[str], offsets: np.ndarray, threads: int
) -> dict[baseline.Run, np.ndarray]:
    subset = invariant_set(arrays, threads)
    choices: dict[str, int | str] = {name: name for name in baseline.SYNTHETIC}
    choices |= {name: index for index, name in enumerate(names)}
    options = {("nonlinear", name): Options(choice, subset) for name, choice in choices.items()}
    options |= {baseline.QUANTILE: Options(), baseline.UNNORMALIZED: Options()}
    results = imap(
        lambda run: summarize(arrays, offsets, run[0], options[run]), options, threads, "Baselines"
    )
    return dict(zip(options, results, strict=True))
