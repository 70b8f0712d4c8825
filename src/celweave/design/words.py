"""The design in plain sentences, for `celweave check` and the report."""

from collections.abc import Iterable, Mapping

import numpy as np

from celweave.design import columns
from celweave.design.confounding import Association
from celweave.design.models import Stratum
from celweave.design.roles import Adjustment, Nuisance, StudyDesign, Variable
from celweave.formats.wording import counted, listed

_MOST_NAMED = 8


def quoted(words: Iterable[str], most: int | None = _MOST_NAMED) -> str:
    return listed([f'"{word}"' for word in words], most)


def names(variables: Iterable[Variable], most: int | None = _MOST_NAMED) -> str:
    return quoted((variable.name for variable in variables), most)


def allowed_for(nuisance: Nuisance) -> str:
    """Sentences that follow, in a Methods paragraph, the one on a test."""
    text = ""
    if terms := names(filter(None, [nuisance.batch, *nuisance.covariates]), None):
        text += f" The model included {terms}."
    if nuisance.block:
        text += (
            f" Traits that varied within {names([nuisance.block])} were tested with it as a fixed "
            "effect, and the others on its levels' means."
        )
    return text


def calibrated_for(design: StudyDesign) -> list[str]:
    """For a Methods paragraph, after its sentence on the null of the edges."""
    sentences = []
    if block := design.nuisance.block:
        sentences.append(
            f"Permutations exchanged samples only within {names([block])}, and otherwise its "
            "levels whole."
        )
    if design.dependence.share < 1:
        sentences.append(
            "The p-values were raised to allow for the degrees of freedom that the adjustment "
            f"took: it left {design.dependence.share:.0%} of them, by Satterthwaite's rule."
        )
    return sentences


def statement(
    nuisance: Nuisance, adjustment: Adjustment, strata: Mapping[str, list[Stratum]]
) -> list[str]:
    """`strata` says how each trait is tested."""
    sentences = [_subjects(nuisance.block, strata)]
    if batch := nuisance.batch:
        text = f'"{batch.name}" is the batch: {len(set(batch.values)):,} batches'
        if unknown := batch.values.count(None):
            text += f", one of them for the {counted(unknown, 'sample')} with none given"
        sentences.append(f"{text}. Every test allows for it.")
    if nuisance.covariates:
        text = f"Covariates, which every test allows for: {names(nuisance.covariates)}."
        if gappy := [v.name for v in nuisance.covariates if None in v.values]:
            text += f" Samples that lack {quoted(gappy)} stay in, with a mean of their own."
        sentences.append(text)
    if adjustment.removed:
        text = f"The network is built on values adjusted for {names(adjustment.removed)}"
        kept = names(adjustment.protected) or "no trait"
        sentences.append(f"{text}, with {kept} protected.")
    return sentences


def left_in(variable: Variable, nuisance: Nuisance, protected: list[Variable]) -> str:
    """For a batch or covariate that cannot be told from the `protected` columns."""
    what = f'The {"batch" if variable is nuisance.batch else "covariate"} "{variable.name}"'
    if not protected:
        return f"{what} is not removed: nothing would be left of the samples."
    return (
        f"{what} is confounded with the groups: it cannot be told from {names(protected)}, so it "
        "is not removed. A module, an edge or a difference between those groups may come from "
        "either, and no method can say which. To remove it all the same, with the differences "
        "that it hides, set design.protect to other columns or to none."
    )


def untested(traits: list[str], nuisance: Nuisance) -> list[str]:
    if not traits:
        return []
    others = names(nuisance.variables)
    return [
        f"There is no test of {quoted(traits)}: with {others} allowed for, too little is left to "
        "compare. To test without a batch or block, set design.batch or design.block to none."
    ]


def unbalanced(batch: Variable, ties: Mapping[str, Association], allowed_for: bool) -> list[str]:
    clear = [f'"{name}" ({tie})' for name, tie in ties.items() if tie.clear]
    if not clear:
        return []
    meaning = (
        "Groups are compared only where they share a batch, which costs power. Tests of your own "
        "on adjusted values would overstate their differences."
        if allowed_for
        else "A difference between groups may be a batch effect: name the column in design.batch."
    )
    return [f'"{batch.name}" is confounded in part with {listed(clear, _MOST_NAMED)}. {meaning}']


def _subjects(block: Variable | None, strata: Mapping[str, list[Stratum]]) -> str:
    if block is None:
        return "The samples count as independent: no column says that some share a subject."
    sizes = np.bincount(columns.subjects(block))
    each = f"{sizes.min()} to {sizes.max()}" if np.ptp(sizes) else sizes[0]
    text = f'"{block.name}" is the block: {counted(len(sizes), "subject")}, {each} samples each.'
    if unknown := block.values.count(None):
        text += f" That counts {counted(unknown, 'sample')} with no {block.name} as one each."
    for stratum in (Stratum.WITHIN, Stratum.BETWEEN):
        if some := [name for name, used in strata.items() if stratum in used]:
            text += f" Tested {stratum}: {quoted(some)}."
    return text
