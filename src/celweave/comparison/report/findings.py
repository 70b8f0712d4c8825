"""The comparison of normalizations in a few plain sentences."""

import numpy as np
import pandas as pd

from celweave.comparison.summary import level_with_best
from celweave.formats.wording import listed
from celweave.report.method_names import method_label
from celweave.report.section import Finding

# The method in use earns a warning if it leaves this much more noise than the best.
NOISE_WARNING = 0.10
LEAST_SIGNAL = 0.9  # a method that keeps less is named for it


def findings(summary: pd.DataFrame, primary: str, omissions: pd.DataFrame) -> list[Finding]:
    found = []
    if len(summary) > 1 and summary.noise.notna().any():
        found += _on_noise(summary, primary)
    elif len(summary) > 1 and summary.ma_distance.notna().any():
        best = _names(summary, level_with_best(summary, "ma_distance_per_signal"))
        text = "Without replicates, noise cannot be measured. Arrays agree best, for the signal "
        found.append(Finding(f"{text}kept, with: {best}."))
    alike = "replicates" if summary.noise.notna().any() else "arrays"
    for row in summary[summary.signal_kept < LEAST_SIGNAL].itertuples():
        text = (
            f"Here {method_label(row.method)} normalization shrinks real differences between "
            f"samples, by {1 - row.signal_kept:.0%} for a typical probeset. Its {alike} look "
            "closer than they are, and its fold changes are too small."
        )
        sound = summary.method[(summary.signal_kept >= LEAST_SIGNAL) & (summary.method != "none")]
        if row.method == primary and len(sound) and not any(other.decision for other in found):
            found.append(_switch(text, sound.iloc[0]))
        else:
            found.append(Finding(text, warning=row.method == primary))
    if summary.bias.notna().any():
        found.append(_on_bias(summary, primary))
    elif len(summary) > 1:
        found.append(Finding("Without usable spike-ins, the methods cannot be ranked on bias."))
    for analysis, reason in omissions.itertuples(index=False):
        if analysis in ("Cyclic loess", "Comparison of methods"):
            found.append(Finding(f"{analysis} was left out. {reason}"))
    if not any(finding.decision for finding in found):
        found.append(_keep(summary, primary))
    return found


def _switch(reason: str, method: str) -> Finding:
    text = f"{reason} To switch, set normalization.primary: {method}."
    return Finding(text, True, f"Switch to {_choice(method)}")


def _keep(summary: pd.DataFrame, primary: str) -> Finding:
    """Changing the method costs a new run, so a small gap is no reason to."""
    text = "There was no fair way to compare methods here."
    if len(summary) > 1 and summary.noise.notna().any():
        text = f"No other method leaves clearly (over {NOISE_WARNING:.0%}) less noise."
        if summary.method[0] == primary:
            text = "It leaves the least noise between replicates, for the signal that it keeps."
    elif len(summary) > 1:
        text = "Without replicates, no other method can be shown to leave less noise."
    return Finding(text, decision=f"Keep {_choice(primary)}")


def _choice(method: str) -> str:
    return "unnormalized data" if method == "none" else f"{method_label(method)} normalization"


def _on_noise(summary: pd.DataFrame, primary: str) -> list[Finding]:
    noise = summary.set_index("method").noise
    best, level = summary.method[0], level_with_best(summary, "noise")
    if best == "none":
        text = "Replicates agree best, for the signal kept, when the data are left unnormalized."
    else:
        text = (
            f"Of the normalizations, {method_label(best)} leaves the least noise between "
            f"replicates for the signal that it keeps: {1 - noise[best] / noise['none']:.0%} less "
            "than unnormalized data."
        )
    sound = level & (summary.signal_kept >= LEAST_SIGNAL)
    if sound[1:].any():
        text += f" Practically as good: {_names(summary[1:], sound[1:])}."
    in_use = f"The choice in use, {method_label(primary)},"
    if level[summary.method == primary].any():
        is_sound = sound[summary.method == primary].any()
        return [Finding(f"{text} {in_use} is sound." if is_sound else text)]
    with np.errstate(divide="ignore"):
        excess = noise[primary] / noise[best] - 1
    gap = f"{in_use} leaves {excess:.0%} more noise than {method_label(best)}"
    if excess <= NOISE_WARNING:
        return [Finding(f"{text} {gap}, a small gap.")]
    return [Finding(text), _switch(f"{gap}.", best)]


def _on_bias(summary: pd.DataFrame, primary: str) -> Finding:
    slope = summary.set_index("method").adjusted_spike_slope[primary]
    text = f"In the {method_label(primary)} data, doubling a spike-in shows as {2**slope:.2f}-fold."
    level = level_with_best(summary, "bias")
    if len(summary) == 1:
        return Finding(text)
    if level.all():
        return Finding(f"{text} The methods hardly differ in this bias.")
    return Finding(f"{text} Nearest to 2-fold, or practically as near: {_names(summary, level)}.")


def _names(summary: pd.DataFrame, chosen: pd.Series) -> str:
    return listed([method_label(method) for method in summary.method[chosen]])
