"""What a job is asked to do, in types that can be sent to another process."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Order:
    rule: str
    out: Path
    job: dict[str, Any]  # the step, its settings and the digest of its code
    wildcards: dict[str, str]
    inputs: list[Path]
    outputs: list[Path]
    named_inputs: dict[str, Path | list[Path]]
    named_outputs: dict[str, Path]
    params: dict[str, Any]  # those that do not decide on re-runs
    log: Path
    threads: int
    megabytes: int | None

    @classmethod
    def of(cls, job: Any) -> Order:
        """From an executor's job, or from the `snakemake` object of a script."""
        params = dict(job.params.items())
        step = json.loads(params.pop("step"))
        return cls(
            str(job.rule),
            Path(step["out"]),
            step["job"],
            dict(job.wildcards.items()),
            _paths(job.input),
            _paths(job.output),
            {name: _paths(value) for name, value in job.input.items()},
            {name: _paths(value) for name, value in job.output.items()},
            json.loads(json.dumps(params)),
            _paths(job.log[0]),
            job.threads,
            job.resources.get("mem_mb"),
        )


def _paths(value: Any) -> Any:
    return Path(str(value)) if isinstance(value, str) else [Path(str(path)) for path in value]
