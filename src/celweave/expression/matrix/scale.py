"""Tells what a matrix's values are, and takes the logs of those on a linear scale."""

import numpy as np

from celweave.numerics.standardize import MAD_TO_SD

LARGEST_LOG = 30  # log2 of a billion: above any scanner's or sequencer's range
_LARGEST_OFFSET_LOG = 64
_SAMPLED_VALUES = 1_000_000
_WHOLE_SHARE = 0.2  # of estimated counts: those of genes whose reads all map uniquely
_MILLION = 1e6
_LARGEST_TPM_SUM = 3 * _MILLION  # FPKM add up to a million, give or take a factor of two


def sampled_rows(values: np.ndarray) -> np.ndarray:
    """Evenly spaced rows, enough to judge a distribution by."""
    return values[:: max(1, min(values.size // _SAMPLED_VALUES, len(values) // 500))]


def recognize(values: np.ndarray, from_arrays: bool = False) -> str:
    """`log`, `linear`, `counts` or `tpm`. Values `from_arrays` cannot be of reads."""
    sample = sampled_rows(values)
    sample = sample[np.isfinite(sample)]
    if not looks_linear(sample):
        return "log"
    positive = sample[sample > 0]
    if from_arrays or sample.min() < 0 or positive.max() <= LARGEST_LOG:
        return "linear"
    whole, has_zeros = np.mean(positive == positive.round()), len(positive) < 0.999 * len(sample)
    if whole == 1 or (has_zeros and whole > _WHOLE_SHARE):
        return "counts"
    totals = values.sum(axis=0, where=values > 0)
    if has_zeros:
        return "counts" if np.median(totals) > _LARGEST_TPM_SUM else "tpm"
    return "tpm" if np.allclose(totals, _MILLION, rtol=0.01) else "linear"


def looks_linear(values: np.ndarray) -> bool:
    sample = values[np.isfinite(values)]
    if not sample.size:
        return False
    least, low, median, high, top = np.quantile(sample, [0, 0.01, 0.5, 0.99, 0.999])
    if high > LARGEST_LOG:
        # Logs can be this high after an offset, but linear values span orders of magnitude.
        is_narrow = top <= _LARGEST_OFFSET_LOG and high < 2 * median
        return not (is_narrow and (sample % 1 > 0).any())
    if least < 0 or top == 0:
        return False
    sparse_counts = median < 2 and top > 2 * LARGEST_LOG
    ratios = least > 0 and 0.8 < median < 1.25 and high - median > 1.5 * (median - low)
    # Small values, such as shares, show their scale only by a long upper tail.
    middle, upper, highest = np.quantile(sample[sample > 0], [0.5, 0.9, 0.99])
    long_tail = upper > 2 * middle and highest > 2 * upper and (highest <= 1 or highest > 3 * upper)
    return bool(sparse_counts or ratios or long_tail)


def on_two_scales(values: np.ndarray) -> tuple[np.ndarray, np.ndarray] | None:
    """Which samples look like logs and which do not, if there are both."""
    sample = sampled_rows(values)
    logs = np.fmax.reduce(sample, axis=0) <= LARGEST_LOG
    linear = (sample > 2 * LARGEST_LOG).mean(axis=0) > 0.25
    return (logs, linear) if logs.any() and linear.any() and len(sample) >= 100 else None


def take_logs(values: np.ndarray) -> str:
    """Put `values` on a log2 scale, in place. Return the formula that was used."""
    least = np.nanmin(values)
    if least > 0:
        np.log2(values, out=values)
        return "log2(x)"
    if least == 0:
        offset = _offset(values)
        np.log2(np.add(values, offset, out=values), out=values)
        return f"log2(x + {offset:g})"
    # Flooring would tie half of a MAS 4 matrix, and ties leave the biweight no spread to work on.
    # The generalized log keeps the order.
    noise = _noise(values)
    np.arcsinh(np.divide(values, noise, out=values), out=values)
    values /= np.log(2)
    values += np.log2(noise / 2)
    return f"log2((x + sqrt(x² + {noise:g}²)) / 2)"


def background(values: np.ndarray) -> float | None:
    """One standard deviation of the noise in linear values, on the scale that `take_logs` gives."""
    if np.nanmin(values) >= 0:
        return None
    return float(np.log2(_noise(values) * (1 + np.sqrt(2)) / 2))


def _noise(values: np.ndarray) -> float:
    """Negative values are noise, so they give its size."""
    return max(_offset(values), float(f"{-MAD_TO_SD * np.median(values[values < 0]):.3g}"))


def _offset(values: np.ndarray) -> float:
    """1, as is usual; but that would leave small values linear, so they get one of their size."""
    sample = sampled_rows(values)
    positive = sample[sample > 0]
    if not positive.size or np.median(positive) >= 1:
        return 1
    return float(f"{np.quantile(positive, 0.1):.1g}")
