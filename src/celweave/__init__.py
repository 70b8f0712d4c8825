"""From Affymetrix CEL files to a robust gene co-expression network.

Start with `coexpression` for a DataFrame, `run` for files, or `load` for a results folder.
"""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Exported lazily: a job must drop the host's packages before anything heavy is imported.
# Type checkers find the same names in __init__.pyi.
_EXPORTS = {
    "InputError": "celweave.errors",
    "read_cel": "celweave.api.cel",
    "rma": "celweave.api.expression",
    "normalize": "celweave.api.normalization",
    "biweight_cor": "celweave.correlation.api",
    "biweight_fit": "celweave.correlation.api",
    "coexpression": "celweave.api.coexpression",
    "run": "celweave.api.running",
    "load": "celweave.api.results",
    "Results": "celweave.api.results",
    "Network": "celweave.network.result",
    "gene_traits": "celweave.api.traits",
    "combine": "celweave.api.running",
    "Combined": "celweave.combination.result",
    "snakefile": "celweave.workflow.bundle",
}
__all__ = list(_EXPORTS)


def __getattr__(name: str) -> Any:
    if name not in _EXPORTS:
        raise AttributeError(f"module 'celweave' has no attribute {name!r}")
    return getattr(import_module(_EXPORTS[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
