"""`celweave.biweight_cor` and `celweave.biweight_fit`."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, TypedDict, Unpack, overload

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from threadpoolctl import threadpool_limits

from celweave.correlation.biweight.exact import MAX_ITERATIONS
from celweave.correlation.biweight.matrix import Correlator
from celweave.correlation.biweight.pair import PairFit, fit_pair
from celweave.correlation.biweight.some_genes import correlate_rows
from celweave.correlation.biweight.tally import PairTally, describe_pairs
from celweave.correlation.biweight.tuning import check_breakdown
from celweave.correlation.selection import Genes, rows_of
from celweave.errors import InputError
from celweave.numerics.standardize import FEWEST_SAMPLES
from celweave.parallel import available_cores

Rows = np.ndarray | Sequence[ArrayLike]
Values = np.ndarray | Sequence[float]
EstimatorName = Literal["biweight", "pearson", "spearman"]


class _Options(TypedDict, total=False):
    genes: Genes | None
    estimator: EstimatorName
    device: Literal["cpu", "gpu"]
    threads: int | None
    max_iterations: int


@overload
def biweight_cor(
    x: Rows, breakdown: float = ..., *, return_status: Literal[False] = ..., **k: Unpack[_Options]
) -> NDArray[np.float32]: ...
@overload
def biweight_cor(
    x: Rows, breakdown: float = ..., *, return_status: Literal[True], **k: Unpack[_Options]
) -> tuple[NDArray[np.float32], NDArray[np.uint8]]: ...
@overload
def biweight_cor(
    x: pd.DataFrame,
    breakdown: float = ...,
    *,
    return_status: Literal[False] = ...,
    **k: Unpack[_Options],
) -> pd.DataFrame: ...
@overload
def biweight_cor(
    x: pd.DataFrame, breakdown: float = ..., *, return_status: Literal[True], **k: Unpack[_Options]
) -> tuple[pd.DataFrame, pd.DataFrame]: ...
def biweight_cor(
    x: Rows | pd.DataFrame,
    breakdown: float = 0.2,
    *,
    genes: Genes | None = None,
    estimator: EstimatorName = "biweight",
    device: Literal["cpu", "gpu"] = "cpu",
    threads: int | None = None,
    max_iterations: int = MAX_ITERATIONS,
    return_status: bool = False,
) -> object:
    """Tukey's biweight correlation of every pair of genes, or of some genes with all.

    Args:
        x: Genes in rows and samples in columns. NaN and infinite values are missing, and each
            pair uses the samples that both genes have.
        breakdown: The share of outlying samples that the estimate withstands, in (0, 0.5].
        genes: Compute only these genes' rows of the matrix: labels of a DataFrame, row numbers
            of an array, or a boolean mask. Their values are those of the whole matrix.
        estimator: "biweight", or "pearson" or "spearman" to compare it with.
        device: "cpu", or "gpu" with the `gpu` extra.
        threads: By default, all the cores that are available.
        max_iterations: The cap for a pair that has to be solved in float64.
        return_status: Also return each pair's status code, as docs/biweight.md lists them.
            Without it, one warning counts the undefined, collinear and unconverged pairs.

    Returns:
        Float32 correlations, NaN where a pair has none. A DataFrame keeps its labels.

    Raises:
        InputError: If `x` is not a matrix of numbers, or an argument is out of range.
    """
    check_breakdown(breakdown)
    values = _numbers("x", x, "a matrix with genes in rows and samples in columns", 2)
    names = x.index if isinstance(x, pd.DataFrame) else pd.RangeIndex(len(values))
    threads, tally = threads or available_cores(), PairTally()

    def correlator(rows: np.ndarray) -> Correlator:
        return Correlator(rows, estimator, breakdown, threads, device, max_iterations)

    with threadpool_limits(1):
        if genes is None:
            chosen = names
            status = np.empty((len(names), len(names)), np.uint8) if return_status else None
            r = correlator(values).matrix(tally, status)
        else:
            rows = rows_of(genes, names)
            chosen = names[rows]
            r, status, tally.counts = correlate_rows(values, rows, correlator)

    def labelled(matrix: np.ndarray | None) -> object:
        is_frame = isinstance(x, pd.DataFrame)
        return pd.DataFrame(matrix, chosen, names, copy=False) if is_frame else matrix

    if return_status:
        return labelled(r), labelled(status)
    if notes := describe_pairs(tally.counts):
        warnings.warn(" ".join([*notes, "Pass return_status=True to see which."]), stacklevel=2)
    return labelled(r)


@overload
def biweight_fit(
    x: Values, y: Values, breakdown: float = ..., *, max_iterations: int = ...
) -> PairFit[NDArray[np.float64]]: ...
@overload
def biweight_fit(
    x: Values | pd.Series,
    y: Values | pd.Series,
    breakdown: float = ...,
    *,
    max_iterations: int = ...,
) -> PairFit[pd.Series]: ...
def biweight_fit(
    x: Values | pd.Series,
    y: Values | pd.Series,
    breakdown: float = 0.2,
    *,
    max_iterations: int = MAX_ITERATIONS,
) -> object:
    """The biweight's whole fit of two genes, in float64.

    Args:
        x: One gene's value in each sample, NaN where it is missing.
        y: The other gene's. Two Series are matched by their labels.
        breakdown: The share of outlying samples that the estimate withstands, in (0, 0.5].
        max_iterations: After so many, the fit ends with the status `NOT_CONVERGED`.

    Returns:
        The `correlation`, `center`, `covariance`, `status` and `iterations`, each sample's
        `weights` from 0 to 1, and which samples were `set_aside`. These two keep a Series' labels.

    Raises:
        InputError: If the genes' samples do not match, or an argument is out of range.
    """
    if isinstance(x, pd.Series) and isinstance(y, pd.Series) and not x.index.equals(y.index):
        if x.index.has_duplicates or y.index.has_duplicates or set(x.index) != set(y.index):
            remedy = "Give both the same samples, or pass arrays to match them by position."
            raise InputError("x and y", "have sample names that do not match one to one", remedy)
        y = y.reindex(x.index)
    first, second = (_numbers(name, v, "one gene's values", 1) for name, v in [("x", x), ("y", y)])
    if len(first) != len(second):
        cause = f"have {len(first)} and {len(second)} values"
        raise InputError("x and y", cause, "Give one value per sample, NaN where it is missing.")
    fit = fit_pair(first, second, breakdown, max_iterations)
    index = next((v.index for v in (x, y) if isinstance(v, pd.Series)), None)
    return fit if index is None else replace(fit, weights=pd.Series(fit.weights, index))


def _numbers(name: str, given: object, wanted: str, dimensions: int) -> np.ndarray:
    try:
        if isinstance(given, pd.DataFrame | pd.Series):
            values = given.to_numpy(np.float64, na_value=np.nan)
        else:
            values = np.ma.asarray(given, np.float64).filled(np.nan)
    except (TypeError, ValueError) as error:
        remedy = f"Give {wanted}, with any names in the index."
        raise InputError(name, f"does not hold numbers alone ({error})", remedy) from error
    if values.ndim != dimensions or values.shape[-1] < FEWEST_SAMPLES:
        remedy = f"Give {wanted}, for at least {FEWEST_SAMPLES} samples."
        raise InputError(name, f"has the shape {values.shape}", remedy)
    return values
