"""The probe-level model as preprocessCore fits it."""

from pathlib import Path

import numpy as np

# Fits each probeset, and prints the seconds that this alone took.
R_FITS = """
shape <- scan("shape.txt", quiet = TRUE)
offsets <- shape[-1]
y <- matrix(readBin("values.bin", "double", shape[1] * max(offsets)), ncol = shape[1])
rows <- function(i) y[(offsets[i] + 1):offsets[i + 1], , drop = FALSE]
sets <- lapply(seq_along(offsets[-1]), rows)
fit <- preprocessCore::rcModelPLM
cat(system.time(fits <- lapply(sets, fit))[["elapsed"]])
arrays <- seq_len(shape[1])
writeBin(c(sapply(fits, function(f) c(f$Estimates[arrays], f$StdErrors[arrays]))), "fits.bin")
"""


def write_for_r(folder: Path, values: np.ndarray, offsets: np.ndarray) -> None:
    values.tofile(folder / "values.bin")
    np.savetxt(folder / "shape.txt", [len(values), *offsets], "%d")


def read_r_fits(folder: Path, n_arrays: int) -> np.ndarray:
    """The effects and their standard errors, each probesets x arrays."""
    return np.fromfile(folder / "fits.bin").reshape(-1, 2, n_arrays).transpose(1, 0, 2)
