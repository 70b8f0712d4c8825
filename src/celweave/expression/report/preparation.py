"""What was done to a matrix's values, in words: for `check`, the report and the Methods."""

from celweave.formats.wording import counted
from celweave.report.citations import ANDERS_2010, BOLSTAD_2003
from celweave.store.preparation import Preparation

SCALES = {
    "log": "values on a log scale",
    "linear": "values on a linear scale",
    "counts": "read counts",
    "tpm": "abundances such as TPM or FPKM",
}


def steps_taken(done: Preparation) -> list[str]:
    """A sentence for each, in order."""
    sentences = []
    if done.in_samples:
        amount = f"{done.least:g} reads" if done.scale == "counts" else f"a value of {done.least:g}"
        amount = (
            f"at least {amount}, in proportion to a sample of median total,"
            if done.least
            else "reads"
        )
        sentences.append(
            f"The {counted(done.genes_kept, 'gene')} with {amount} in "
            f"{counted(done.in_samples, 'sample')} or more were kept."
        )
    if done.size_factors:
        over = "genes without a zero" if done.size_factors != "all" else "its non-zero genes"
        sentences.append(
            "Each sample was divided by its size factor, the median ratio to the genes' geometric "
            f"means over {over} (Anders and Huber 2010)."
        )
    if done.scale == "counts":
        sentences.append(
            f"Each count x then became {done.formula}, which stabilizes the variance (Anders and "
            "Huber 2010) under a trend of dispersion on mean that was fitted by moments."
        )
    elif done.formula:
        sentences.append(f"Each value x became {done.formula}.")
    if done.quantiles:
        why = "Since their distributions differed, the" if done.disagreement else "The"
        sentences.append(f"{why} samples were normalized by quantiles (Bolstad et al. 2003).")
    return sentences


def papers(done: Preparation) -> list[str]:
    used = {ANDERS_2010: done.size_factors or done.scale == "counts", BOLSTAD_2003: done.quantiles}
    return [paper for paper, is_used in used.items() if is_used]


def notice(done: Preparation) -> str:
    """What a reader must know before any result; usually nothing."""
    if not done.disagreement:
        return ""
    differ = "The samples' distributions differ"
    if done.disagreement >= 0.01:
        differ += f" (their medians have an SD of {done.disagreement:.2f} log2)"
    if done.quantiles:
        return (
            f"{differ}, which would make unrelated genes correlate, so they were normalized by "
            "quantiles. Set matrix.normalization to none to keep the values as they are."
        )
    return f"{differ} and were not normalized, so modules may follow each sample's overall level."


def preparation_notes(done: Preparation) -> list[str]:
    steps = [step for step in steps_taken(done) if not (done.disagreement and "quantiles" in step)]
    if done.scale != "log":
        steps.insert(0, f"The matrix holds {SCALES[done.scale]}; if not, set matrix.scale.")
    return list(filter(None, [notice(done), " ".join(steps)]))
