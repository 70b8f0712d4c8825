"""The array, real or synthetic, that the baseline methods map all the others to."""

from collections.abc import Sequence

import numpy as np

from celweave.errors import InputError, did_you_mean
from celweave.expression.coded import ProbeArray, intensities, observed, quantiles
from celweave.expression.encode import encode
from celweave.expression.normalize.blocks import blocks
from celweave.parallel import imap
from celweave.settings.methods import BASELINES

SYNTHETIC = -1


def choose_baseline(
    arrays: Sequence[ProbeArray], choice: int | str, threads: int
) -> tuple[int, ProbeArray]:
    """The baseline's index, or SYNTHETIC, and its intensities."""
    if choice == "probewise_mean":
        return SYNTHETIC, encode(_probewise_mean(arrays, threads))
    if choice == "probewise_median":
        return SYNTHETIC, encode(np.concatenate(list(map(_medians, blocks(arrays, threads)))))
    if choice == "median_array":
        choice = median_array(arrays, threads)
    if isinstance(choice, str) or not 0 <= choice < len(arrays):
        remedy = f"Choose one of the {len(arrays)} arrays, or one of {', '.join(BASELINES)}."
        raise InputError(
            "baseline",
            f"there is no array {choice!r}",
            did_you_mean(str(choice), BASELINES) + remedy,
        )
    return choice, arrays[choice]


def median_array(arrays: Sequence[ProbeArray], threads: int = 1) -> int:
    """The array with the median of the medians; of two in the middle, the lower."""

    def median(array: ProbeArray) -> float:
        return quantiles(*observed(array.levels, array.counts), [0.5])[0]

    medians = list(imap(median, arrays, threads))
    return int(np.argsort(medians, kind="stable")[(len(arrays) - 1) // 2])


def _probewise_mean(arrays: Sequence[ProbeArray], threads: int) -> np.ndarray:
    total, count = np.zeros((2, arrays[0].counts.sum()))
    for values in imap(intensities, arrays, threads):
        present = ~np.isnan(values)
        np.add(total, values, out=total, where=present)
        count += present
    return total / np.where(count, count, np.nan)


def _medians(block: np.ndarray) -> np.ndarray:
    block.sort(axis=0)  # missing values go last
    count, probes = np.count_nonzero(~np.isnan(block), axis=0), np.arange(block.shape[1])
    return (block[(count - 1) // 2, probes] + block[count // 2, probes]) / 2
