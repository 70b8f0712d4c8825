"""Whether to keep or drop each doubtful sample.

A sample is doubtful if quality control flags it, or if it is behind many outlier-driven pairs.
It is dropped for a grave fault, or for two signs that agree. Biology also makes samples stand
out, so those that do so together with their kind are kept.
"""

from collections.abc import Collection, Iterator

import numpy as np
import pandas as pd

from celweave.design.named import is_technical
from celweave.formats.wording import counted, listed
from celweave.qc.tables import Classes, unit
from celweave.report.section import Finding

DROP, CHECK, KEEP = "drop", "check", "keep"
SMALL_BLEMISH, GRAVE_BLEMISH = 5, 10  # percent of the probes
GRAVE_NUSE, GRAVE_MISSING = 1.1, 30
MOST_OF_KIND = 2 / 3
_MOST_NAMED, _MOST_REASONS = 6, 3
# What each flag is a sign of, in words. Flags that measure one thing count once.
_SIGNS = {
    "blemish": "a large blemish",
    "degradation": "RNA of another quality",
    "brightness": "unusual brightness",
    "nuse": "imprecise expression",
    "missing": "many missing values",
    "rle_spread": "expression that strays from the rest",
    "rle_shift": "expression that strays from the rest",
    "isolated": "little likeness to other samples",
    "outlying": "little likeness to other samples",
}


def advise(
    arrays: pd.DataFrame, classes: Classes, suspects: Collection[str], subgroups: list[list[str]]
) -> pd.DataFrame:
    """`advice` and `why` for each row of quality control's table; blank for a sound sample."""
    doubtful = (arrays["flagged"] | arrays["sample"].isin(suspects)).to_numpy()
    kin = _kin(arrays, doubtful, classes, subgroups)
    verdicts = [("", "")] * len(arrays)
    for row in np.flatnonzero(doubtful).tolist():
        verdicts[row] = _fault(arrays, row) or _judge(arrays.iloc[row], kin.get(row))
    return pd.DataFrame(verdicts, columns=["advice", "why"]).assign(sample=arrays["sample"])


def _fault(arrays: pd.DataFrame, row: int) -> tuple[str, str] | None:
    """The verdict where one measure settles it."""
    array = arrays.iloc[row]
    flags = array["flags"].split(", ")
    if "blemish" in flags and array["blemished_percent"] > GRAVE_BLEMISH:
        return DROP, f"Blemishes cover over {GRAVE_BLEMISH}% of the probes."
    if "shallow" in flags:
        return DROP, "The library has far fewer reads than the others."
    if "missing" in flags and array["missing_percent"] > GRAVE_MISSING:
        return DROP, f"Over {GRAVE_MISSING}% of the values are missing."
    if "duplicate" in flags:
        twin = array["nearest_array"]
        if twin in set(arrays["sample"][:row]):
            return DROP, f"It is nearly the same as {twin}, so one sample may be counted twice."
        return KEEP, "Of samples that are nearly the same, the first can stay."
    return None


def _judge(array: pd.Series, kin: str | None) -> tuple[str, str]:
    flags = array["flags"].split(", ")
    small_blemish = "blemish" in flags and array["blemished_percent"] < SMALL_BLEMISH
    if small_blemish:
        flags.remove("blemish")
    signs = list(dict.fromkeys(_SIGNS[flag] for flag in flags if flag in _SIGNS))
    mislabelled = "mislabelled" in flags or "contradicted" in flags
    if kin and not mislabelled:
        return KEEP, f"{kin} stand out together, which a chance fault would not explain."
    if len(signs) > 1:
        return DROP, f"Several signs of a failed {unit(array)} agree: {listed(signs)}."
    if "nuse" in flags and array["nuse_median"] > GRAVE_NUSE:
        return DROP, f"Expression is very imprecise (median NUSE above {GRAVE_NUSE})."
    if mislabelled:
        return CHECK, (
            "The expression contradicts the sample sheet. Correct the label from your records, or "
            "drop what you cannot confirm."
        )
    if signs:
        return KEEP, f"There is one sign of trouble ({signs[0]}), and nothing else confirms it."
    if small_blemish:
        return KEEP, (
            f"Blemishes cover under {SMALL_BLEMISH}% of the probes, and the other probes of each "
            "probeset outvote them."
        )
    return KEEP, (
        "Some genes have outlying values, but quality control finds no fault, and the biweight "
        "sets those values aside."
    )


def _kin(
    arrays: pd.DataFrame, doubtful: np.ndarray, classes: Classes, subgroups: list[list[str]]
) -> dict[int, str]:
    """For each row that stands out together with most of its kind, that kind in words."""
    found: dict[int, str] = {}
    for words, members in _kinds(arrays["sample"], classes, subgroups):
        odd = members & doubtful
        if odd.sum() >= max(2, MOST_OF_KIND * members.sum()) and 2 * members.sum() <= len(arrays):
            alike = odd & arrays["nearest_array"].isin(arrays["sample"][members]).to_numpy()
            found = dict.fromkeys(np.flatnonzero(alike).tolist(), words) | found
    return found


def _kinds(
    samples: pd.Series, classes: Classes, subgroups: list[list[str]]
) -> Iterator[tuple[str, np.ndarray]]:
    for name, values in classes.items():
        # Samples that were handled together can fail together.
        if not is_technical(name):
            codes, levels = pd.factorize(np.array(values, object))
            for code, level in enumerate(levels):
                yield f'The samples with {name} "{level}"', codes == code
    for names in subgroups:
        yield "The samples of one subgroup module", samples.isin(names).to_numpy()


def decisions(advice: pd.DataFrame, noun: str) -> list[Finding]:
    """One for the samples that share a verdict and its reason, the gravest first."""
    found = []
    for verdict, verb in {DROP: "Drop", CHECK: "Check the label of", KEEP: "Keep"}.items():
        chosen = advice[advice["advice"] == verdict]
        names = {str(why): list(rows["sample"]) for why, rows in chosen.groupby("why", sort=False)}
        if len(names) > _MOST_REASONS:
            names = {"The reasons differ; the table of samples gives each.": list(chosen["sample"])}
        for why, samples in names.items():
            which = f"{noun}{'s' * (len(samples) > 1)} {listed(samples, _MOST_NAMED)}"
            found.append(Finding(why, verdict != KEEP, f"{verb} {which}"))
    if not found:
        text = "No check singles one out."
        return [Finding(text, decision=f"Keep all {counted(len(advice), noun)}")]
    if (advice["advice"] == DROP).any():
        remedy = "Nothing was removed here: set exclude in the sample sheet, and run again."
        found[0] = Finding(f"{found[0].text} {remedy}", True, found[0].decision)
    return found
