"""The environment in which Debian's R runs the peers at their best."""

import os
from pathlib import Path


def r_environment(blas: str = "reference", threads: int = 2) -> dict[str, str]:
    """affy's threads fail under OpenBLAS, and WGCNA crawls without it: name the one to use."""
    patterns = ["*/blas", "*/lapack"] if blas == "reference" else ["*/openblas-pthread"]
    folders = [str(path) for pattern in patterns for path in Path("/usr/lib").glob(pattern)]
    if blas == "openblas" and not folders:
        raise RuntimeError("Install libopenblas0-pthread: without it, R would be timed unfairly.")
    return os.environ | {
        "R_LD_LIBRARY_PATH": ":".join([*folders, "/usr/lib/R/lib"]),
        "R_THREADS": str(threads),
        "OPENBLAS_NUM_THREADS": str(threads),
    }
