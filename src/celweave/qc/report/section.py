"""The parts of the report's section on quality control that need no probes."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from celweave.formats.wording import counted
from celweave.qc.flags import worst_first
from celweave.qc.report.date_figures import dates_figure
from celweave.qc.report.distribution_figures import MOST_BOXES
from celweave.qc.report.similarity_figures import (
    can_compare,
    colourings,
    correlation_figure,
    pca_figure,
    telling,
)
from celweave.qc.scan_dates import count_by_day, scan_days
from celweave.qc.tables import QualityTables, is_matrix
from celweave.report.section import Plot, Table

_MEASURES = {  # heading, decimals
    "raw_median": ("raw median", 2),
    "given_median": ("median as given", 2),
    "library_size": ("reads", 0),
    "size_factor": ("size factor", 2),
    "detected_genes": ("genes detected", 0),
    "missing_percent": ("% missing", 1),
    "rle_median": ("RLE median", 3),
    "rle_iqr": ("RLE IQR", 3),
    "nuse_median": ("NUSE median", 3),
    "blemished_percent": ("% blemished", 2),
    "degradation": ("degradation", 2),
    "nearest_distance": ("distance to nearest", 3),
}
Item = Plot | Table | str


def measure_tables(qc: QualityTables) -> Iterator[Item]:
    arrays = worst_first(qc.arrays)
    if qc.arrays["flagged"].any():
        yield Table(
            f"Flagged {qc.unit}s",
            "Those that break the most rules come first.",
            arrays[arrays["flagged"]][["sample", "flags", "reason"]],
            QualityTables.arrays.path,
        )
    shown = arrays.filter(["sample", "flagged", *_MEASURES]).dropna(axis=1, how="all")
    shown = shown.round({name: decimals for name, (_, decimals) in _MEASURES.items()})
    rise = "Degradation is the rise in signal from the 5' to the 3' probes, relative to others. "
    explained = (
        f"RLE and NUSE are explained under their figure. {rise if 'degradation' in shown else ''}"
        "All but NUSE and the percentage are in log2."
    )
    if is_matrix(arrays):
        explained = "RLE is explained under its figure. Medians, RLE and distances are in log2."
    yield Table(
        f"Measures of each {qc.unit}",
        f"{explained} The full table has more columns.",
        shown.rename(columns={name: heading for name, (heading, _) in _MEASURES.items()}),
        QualityTables.arrays.path,
    )


def rules_table(qc: QualityTables) -> Table:
    spared = "RLE, brightness and distances, so the last four rules spare an array"
    if is_matrix(qc.arrays):
        spared = "RLE, distances and correlations, so the last four rules spare a sample"
    return Table(
        "The rules",
        f"Biology also moves {spared} that matches its own group.",
        qc.rules,
        QualityTables.rules.path,
    )


def similarity_items(qc: QualityTables) -> Iterator[Item]:
    n, matrix = len(qc.arrays), qc.correlation.iloc[:, 1:].to_numpy(float)
    basis, units = qc.compared_by, f"{qc.unit}s"
    if n < 2:
        return
    if not can_compare(qc):
        r = f"a correlation of {matrix[0, 1]:.3f}"
        yield (
            f"The two {units} have {r} over {basis}. Two are too few for principal components."
            if n == 2 and not np.isnan(matrix[0, 1])
            else f"The {units} vary too little for correlations and principal components."
        )
        return
    part = f" {len(matrix):,} of the {n:,} {units} are shown." if len(matrix) < n else ""
    groups = qc.arrays["group"]
    replicated = groups[groups != ""].duplicated().any() and groups.nunique() > 1
    reading = f"Over {basis}; yellow is most alike. A dark cross is one unlike all others."
    if replicated:
        reading += (
            f" The {units} of a group are side by side: where groups differ, they form bright "
            "blocks, and one that is bright in another group's block may be mislabelled."
        )
    marked = " Flagged ones are marked in orange." if qc.arrays["flagged"].any() else ""
    yield Plot(
        "correlation",
        f"Correlation between {units}",
        f"{reading}{marked}{part}",
        correlation_figure(qc),
        QualityTables.correlation.path,
    )
    panels = telling(colourings(qc))
    coloured = "The sample sheet has no column to colour them by."
    if panels:
        coloured = "The panels show the same points, coloured by what best accounts for them."
    yield Plot(
        "pca",
        "Principal components",
        f"Each point is one {qc.unit}, placed by {basis}; an axis gives its share of their "
        f"variance. {coloured} Clusters that follow a batch are technical.{marked}",
        pca_figure(qc, panels),
        QualityTables.pca.path,
    )
    links = qc.pca_columns.dropna(subset="variance_share")
    if len(links):
        yield Table(
            "What the components follow",
            "Adjusted R² of each component on each column: 0 is chance and 1 is all of it. The "
            "variance share weighs these by the components' sizes.",
            links.drop(columns="kind").round(2).rename(columns=lambda c: c.replace("_", " ")),
            QualityTables.pca_columns.path,
        )


def date_items(qc: QualityTables) -> Iterator[Item]:
    days = sorted(filter(None, set(scan_days(list(qc.arrays["scan_date"])))))
    undated = len(qc.arrays) - qc.scan_dates["arrays"].sum()
    missing = f" The headers of {counted(undated, 'array')} give no date." if undated else ""
    if not days:
        yield "The CEL headers give no scan dates, so batches could not be checked."
    elif len(days) == 1:
        yield f"All scan dates are {days[0]}, so they show no batches.{missing}"
    else:
        yield _dates_plot(qc, missing)


def _dates_plot(qc: QualityTables, missing: str) -> Plot:
    """By whatever the finding on dates is about: the groups, or a column that follows the days."""
    found, counts, kind = qc.summary, qc.scan_dates, "group"
    table: str | pd.DataFrame = QualityTables.scan_dates.path
    verdict = ""
    if found.dates.confounded:
        verdict = " Here the groups were largely scanned apart, which can mimic biology."
    elif found.confounded_columns:
        name = found.confounded_columns[0]
        days = scan_days(list(qc.arrays["scan_date"]))
        table = counts = count_by_day(days, found.categorical[name])
        kind = f'value of "{name}"'
        verdict = " Here the values were largely scanned apart, which can mimic biology."
    elif found.dates.testable:
        verdict = " Here no group clearly has days of its own."
    which = f" of each {kind}" if counts["group"].any() else ""
    caption = (
        f"The arrays{which} that were scanned on each day; a larger disc is more arrays. Arrays of "
        f"one day often share a batch effect.{verdict}{missing}"
    )
    return Plot("scan_dates", "Scan dates", caption, dates_figure(counts), table)


def how_to_read_boxes(qc: QualityTables) -> str:
    boxes = "A box spans the middle half of the values, its line is the median, and whiskers reach"
    if len(qc.arrays) > MOST_BOXES:
        boxes = "Dots are medians, the dark band is the middle half, and the pale band reaches"
    return f"{boxes} the 5th and 95th percentiles."


def comparison_sentences(qc: QualityTables) -> list[str]:
    count = int(qc.arrays["flagged"].sum())
    outcome = f"No {qc.unit} was flagged."
    if count:
        verb = "was" if count == 1 else "were"
        outcome = f"Of {len(qc.arrays):,} {qc.unit}s, {count:,} {verb} flagged and retained."
    return [
        f"{qc.unit.title()}s were compared by Pearson correlation, Euclidean distance and "
        f"principal components of {qc.compared_by}.",
        outcome,
    ]
