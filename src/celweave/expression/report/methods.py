"""The sentences of the Methods paragraph that say how the expression values came about."""

from celweave.expression.report.preparation import SCALES, papers, steps_taken
from celweave.formats.wording import counted, listed
from celweave.report.citations import BOLSTAD_2003, IRIZARRY_2003
from celweave.report.run import Run
from celweave.store.preparation import Preparation

_NORMALIZATIONS = {
    "quantile": "the quantile method",
    "cyclic_loess": "cyclic loess",
    "contrast": "the contrast method",
    "scaling": "trimmed-mean scaling",
    "nonlinear": "the non-linear method",
    "none": "no normalization",
}
# The paper that describes each normalization: as cited in the text, and in full.
_PAPERS = dict.fromkeys(
    ["quantile", "cyclic_loess", "contrast", "scaling", "nonlinear"],
    ("Bolstad et al. 2003", BOLSTAD_2003),
)
_BASELINES = {
    "median_array": "the array with the median of the median intensities",
    "probewise_mean": "the probe-wise mean of the arrays",
    "probewise_median": "the probe-wise median of the arrays",
}


def expression_methods(run: Run) -> dict[str, list[str]]:
    """The sentences and their references, as a section's page has them."""
    packages = listed(run.symbol_sources)
    symbols = [f"Gene symbols came from Bioconductor's {packages}."] if packages else []
    if done := run.preparation:
        return {"methods": _from_matrix(run, done) + symbols, "citations": papers(done)}
    cited = [_PAPERS[run.primary][1]] if run.primary in _PAPERS else []
    return {"methods": _from_cel(run) + symbols, "citations": [IRIZARRY_2003, *cited]}


def _from_matrix(run: Run, done: Preparation) -> list[str]:
    start = (
        f"The analysis started from an expression matrix of {counted(done.genes_read, 'gene')} and "
        f"{counted(run.n_samples, 'sample')}{_excluded(run, 'sample')}, with {SCALES[done.scale]}."
    )
    unnormalized = [] if done.size_factors or done.quantiles else ["No normalization was applied."]
    return [start, *steps_taken(done), *unnormalized]


def _from_cel(run: Run) -> list[str]:
    arrays = counted(run.n_samples, " ".join(filter(None, ["Affymetrix", run.chip, "array"])))
    within = run.normalization.within
    normalized = f"normalized by {_named(run.primary)}"
    if run.primary == "none":
        normalized = "left unnormalized"
    elif run.primary in _PAPERS:
        normalized += f" ({_PAPERS[run.primary][0]})"
    sentences = [
        f"The CEL files of {arrays} were read{_excluded(run, 'array')}.",
        f"The intensities of {run.n_probes:,} perfect-match probes were background-corrected by "
        f"the convolution model of RMA (Irizarry et al. 2003), {normalized}, log2-transformed "
        f"and summarized into {counted(run.n_genes, 'probeset')} by median polish.",
    ]
    if others := [_named(method) for method in run.methods if method != run.primary]:
        sentences.append(f"For comparison, expression was also computed with {listed(others)}.")
    if within and run.methods != ["none"]:
        sentences.append(f"Arrays were normalized separately for each value of {within}.")
    return sentences + _settings(run)


def _settings(run: Run) -> list[str]:
    sentences = []
    if smoothers := _among(run, "cyclic_loess", "contrast", "nonlinear"):
        sentences.append(f"The curves of {smoothers} were fitted on rank-invariant probes.")
    if with_baseline := _among(run, "scaling", "nonlinear"):
        baseline = run.normalization.baseline
        described = _BASELINES.get(baseline, f"array {baseline}")
        sentences.append(f"The baseline for {with_baseline} was {described}.")
    if "scaling" in run.methods and (chosen := run.normalization.scaling_probesets):
        sentences.append(f"Scaling used {counted(len(chosen), 'chosen probeset')}.")
    return sentences


def _among(run: Run, *methods: str) -> str:
    return listed([_named(method) for method in methods if method in run.methods])


def _named(method: str) -> str:
    return _NORMALIZATIONS.get(method, method)


def _excluded(run: Run, noun: str) -> str:
    return f", after excluding {counted(run.n_excluded, f'other {noun}')}" if run.n_excluded else ""
