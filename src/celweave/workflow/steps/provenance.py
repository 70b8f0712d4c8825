"""provenance.json and the input record. As a job, it sees the same libraries as the others."""

import json
import platform
from importlib.metadata import version
from pathlib import Path
from typing import Any

from celweave.formats.input_record import INPUT_RECORD
from celweave.formats.results import write_text

_LIBRARIES = ("numpy", "scipy", "pandas", "numba", "statsmodels", "h5py", "matplotlib")


def record(record: Path, content: dict[str, Any], input_record: dict[str, list[str]]) -> None:
    if input_record["name"]:  # a combination has none
        write_text(record.with_name(INPUT_RECORD), input_record)
    content["software"] |= {"python": platform.python_version()}
    content["software"] |= {name: version(name) for name in _LIBRARIES}
    record.write_text(json.dumps(content, indent=2) + "\n")
