"""The figures that docs/evaluation.md sets beside Bolstad et al.'s findings."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.harness import CELWEAVE, heading, measure, real_data, row, scratch
from celweave.comparison.baseline import SYNTHETIC
from celweave.formats.results import read_result
from celweave.settings.methods import METHODS
from celweave.simulate.study import simulate_study

REAL_SHEETS = {"latin_square": "sampleinfo.txt", "hgfocus": "pdata.txt"}
SIMULATED = ("dilution", "spike_in", "triplicates")
SIMULATED_PROBESETS = 5_000


def main() -> None:
    studies = {}
    for name, sheet in REAL_SHEETS.items() if (data := real_data()) else ():
        folder = data / name
        studies[name] = _evaluate(name, folder / "cel", folder / "layout.tsv.gz", folder / sheet)
    for design in SIMULATED:
        folder = scratch(f"findings/inputs/{design}")
        study = simulate_study(folder, design, n_probesets=SIMULATED_PROBESETS, probes_per_set=16)
        results = _evaluate(design, study.cel_folder, study.layout, study.samples)
        studies[f"simulated {design}"] = results

    def by_method(title: str, values: Callable[[Path], pd.Series], digits: int = 3) -> None:
        heading(title, "Study", *METHODS)
        for name, folder in studies.items():
            found = values(folder).reindex(METHODS)
            if found.notna().any():
                row(name, *("" if np.isnan(v) else f"{v:.{digits}f}" for v in found))

    def summary(column: str) -> Callable[[Path], pd.Series]:
        return lambda folder: read_result(folder / "summary.tsv").set_index("method")[column]

    by_method("Median standard deviation of replicates", summary("replicate_sd"))
    by_method("Signal kept", summary("signal_kept"), 2)
    by_method("Noise per signal", summary("noise"))
    by_method("Highest point of the natural-scale variance ratio to unnormalized", _worst_ratio, 2)
    by_method("Mean MA distance, all pairs", summary("ma_distance"))
    by_method("Range of the MA distance over intensities", _distance_range)
    by_method("Pooled spike slope", summary("spike_slope"))
    by_method("Mean slope of the single spikes", _of_spikes("slope", "mean"))
    by_method("Median slope of the other probesets", _of_spikes("other_slope", "median"))
    by_method("Mean R² of the spikes", summary("mean_spike_r_squared"))
    by_method("Median standard error of the slopes", _of_spikes("standard_error", "median"))
    by_method("Median dilution slope", summary("dilution_slope"))
    _baselines(studies)


def _evaluate(name: str, source: Path, layout: Path, sheet: Path) -> Path:
    out = scratch(f"findings/{name}")
    flags = "--layout", layout, "--samples", sheet, "--out", out, "--until", "evaluation"
    measure([CELWEAVE, "run", source, *flags])
    return out / "evaluation"


def _worst_ratio(folder: Path) -> pd.Series:
    curves = read_result(folder / "variance_ratios.tsv")
    wanted = "group == '(pooled)' and scale == 'natural' and reference == 'none'"
    return curves.query(wanted).groupby("method").log2_ratio.max()


def _distance_range(folder: Path) -> pd.Series:
    curves = read_result(folder / "pairwise.tsv").query("pairs == 'all'")
    return curves.groupby("method").distance.agg(np.ptp)


def _of_spikes(column: str, how: str) -> Callable[[Path], pd.Series]:
    def values(folder: Path) -> pd.Series:
        slopes = read_result(folder / "spike_in_slopes.tsv").query("probeset != 'pooled'")
        return slopes.groupby("method")[column].agg(how).astype(float)

    return values


def _baselines(studies: dict[str, Path]) -> None:
    columns = {
        "mean_expression": ("Mean expression", 2),
        "pct_lower_var_than_unnormalized": ("% less variable than unnormalized", 0),
        "pct_lower_var_than_quantile": ("% less variable than quantile", 0),
        "total_abs_bias": ("Total bias", 1),
    }
    heading("Baselines", "Study", "Baseline", *(title for title, _ in columns.values()))
    for name, folder in studies.items():
        table = read_result(folder / "baseline_sensitivity.tsv", text=["baseline"])
        kinds = table.baseline.where(table.baseline.isin(SYNTHETIC), "each array")
        for kind, rows in table.groupby(
            kinds.where(table.baseline != "", table.method), sort=False
        ):
            row(
                name,
                kind,
                *(_span(rows[column], digits) for column, (_, digits) in columns.items()),
            )


def _span(values: pd.Series, digits: int) -> str:
    ends = [f"{end:.{digits}f}" for end in (values.min(), values.max()) if not np.isnan(end)]
    return " to ".join(dict.fromkeys(ends))


if __name__ == "__main__":
    main()
