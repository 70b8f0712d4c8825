"""Checks the settings that name a sample, a column or a probeset against the study."""

from collections.abc import Sequence
from typing import Any

from celweave.errors import InputError, Problems, did_you_mean
from celweave.formats.design import Design
from celweave.numerics.labels import positions_by_label
from celweave.settings.methods import BASELINES
from celweave.settings.run import Settings


def check_settings(
    config: Settings, design: Design, probesets: Sequence[str], problems: Problems
) -> None:
    """`design` holds the included samples."""
    normalization = config.normalization
    named: list[tuple[str, Sequence[str | None], str, Sequence[str]]] = [
        ("baseline", [normalization.baseline], "sample", [*BASELINES, *design.samples]),
        ("within", [normalization.within], "column", list(_columns(design))),
        ("scaling_probesets", normalization.scaling_probesets, "probeset", probesets),
    ]
    for key, names, kind, choices in named:
        known = set(choices)
        for name in [name for name in names if name is not None and name not in known][:5]:
            remedy = f"{did_you_mean(name, known)}Correct the setting."
            cause = f"the study has no {kind} {name!r}"
            problems.add(InputError(f"normalization.{key}", cause, remedy))

    column = normalization.within
    if column in _columns(design):
        values = _columns(design)[column]
        blank = [name for name, value in zip(design.samples, values, strict=True) if value is None]
        if blank:
            cause = f"column {column!r} is empty for {', '.join(blank[:5])}"
            problems.add(InputError("normalization.within", cause, "Fill it in, or exclude them."))
        if normalization.baseline not in BASELINES and len(set(values)) > 1:
            cause = "one named array cannot be the baseline of several batches"
            remedy = f"With normalization.within, choose from {', '.join(BASELINES)}."
            problems.add(InputError("normalization.baseline", cause, remedy))


def batches(design: Design, within: str | None) -> list[list[int]]:
    """The samples that are normalized together."""
    labels = _columns(design)[within] if within else [0] * len(design.samples)
    return list(positions_by_label(labels).values())


def _columns(design: Design) -> dict[str, Any]:
    groups = {"group": design.groups} if any(design.groups) else {}
    return {**groups, **design.categorical, **design.numeric}
