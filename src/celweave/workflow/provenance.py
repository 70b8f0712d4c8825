"""What a run was given: the content of provenance.json, less the job's own software."""

from dataclasses import asdict
from importlib.metadata import version
from typing import Any

from celweave import __version__
from celweave.study.plan import Plan


def describe_run(plan: Plan) -> dict[str, Any]:
    resolved = {"methods": plan.methods, "primary": plan.primary} if plan.from_cel else {}
    content = asdict(plan.config)
    content["normalization"] |= resolved
    return {
        "software": {"celweave": __version__, "snakemake": version("snakemake")},
        "simulated": plan.simulated,
        "config": {key: value for key, value in content.items() if key not in ("out", "replace")},
        "inputs": plan.inputs,
    }
