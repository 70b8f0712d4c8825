"""Rows of numbers, written so that the page can read any one without unpacking the rest."""

import string

import numpy as np

MOST_VALUES = 5_000_000  # two letters each
MISSING = 64 * 64 - 1
_LETTERS = np.frombuffer(f"{string.ascii_letters}{string.digits}+/".encode(), np.uint8)


def encode_rows(rows: np.ndarray) -> tuple[str, np.ndarray, np.ndarray]:
    """The text, and each row's lowest and highest value, between which lie 4,094 equal steps."""
    low, high = np.fmin.reduce(rows, axis=1), np.fmax.reduce(rows, axis=1)
    span = np.where(high > low, high - low, 1)
    steps = (rows - low[:, None]) * ((MISSING - 1) / span)[:, None]
    codes = np.nan_to_num(np.rint(steps, out=steps), copy=False, nan=MISSING).astype(np.uint16)
    letters = np.stack([_LETTERS[codes // 64], _LETTERS[codes % 64]], axis=-1)
    return letters.tobytes().decode(), low.round(4), high.round(4)
