"""Named numeric arrays that one evaluation job hands to the next."""

from collections.abc import Container, Mapping
from pathlib import Path

import numpy as np

from celweave.store.hdf5 import create, open_checked

KIND = "measurements"


def write_measurements(path: Path, measurements: Mapping[str, np.ndarray]) -> None:
    with create(path, KIND) as file:
        file.update(measurements)


def read_measurements(path: Path, only: Container[str] | None = None) -> dict[str, np.ndarray]:
    with open_checked(path, KIND) as file:
        return {name: data[()] for name, data in file.items() if only is None or name in only}
