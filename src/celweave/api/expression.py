"""`celweave.rma`."""

import os
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from celweave.expression.direct_rma import direct_rma
from celweave.parallel import available_cores
from celweave.settings.resolve import resolve
from celweave.study.locate import existing, locate

PathName = str | os.PathLike[str]


def rma(
    source: PathName | Sequence[PathName],
    layout: PathName | None = None,
    method: str = "quantile",
    *,
    samples: PathName | None = None,
    chip: str | Sequence[str] | None = None,
    baseline: str = "median_array",
    within: str | None = None,
    scaling_probesets: str | Sequence[str] | None = None,
    threads: int | None = None,
) -> pd.DataFrame:
    """RMA expression, log2, with probesets in rows and samples in columns.

    The arrays are checked as in a run, and all are held in memory, at 2 bytes a probe.

    Args:
        source: A folder or archive of CEL files, an accession, or a list of CEL files, whose
            order is kept.
        layout: The chip's layout, in any form that docs/chips.md lists. By default the chip's
            Bioconductor package is fetched.
        method: quantile, cyclic_loess, contrast, scaling, nonlinear or none.
        samples: A sample sheet, which may rename and exclude arrays.
        chip: The chip to use if there are several, or the chips to pool.
        baseline: For scaling and nonlinear: median_array, probewise_mean, probewise_median, or
            a sample's name.
        within: A column of the sheet. Arrays are normalized only with those of the same value.
        scaling_probesets: The probesets on which scaling takes its trimmed means; by default all.
        threads: By default, one for each core. They never change the result.

    Raises:
        InputError: With every problem that the files or the arguments have.
    """
    files = None if isinstance(source, str | os.PathLike) else [existing(Path(f)) for f in source]
    config = resolve(
        {
            "source": source if files is None else next(iter(files), None),
            "layout": layout,
            "samples": samples,
            "chip": _names(chip),
            "normalization": {
                "baseline": baseline,
                "within": within,
                "scaling_probesets": _names(scaling_probesets),
            },
        }
    )
    with TemporaryDirectory(prefix="celweave-") as scratch:
        study = locate(config, Path(scratch))
        if files:
            study.cel_files, study.matrix = files, None
        result = direct_rma(study, config, method, threads or available_cores())
    index = pd.Index(result.genes, name="probeset")
    return pd.DataFrame(result.values, index, result.samples, copy=False)


def _names(given: str | Sequence[str] | None) -> list[str] | str | None:
    return given if isinstance(given, str | None) else list(given)
