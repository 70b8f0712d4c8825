"""The one place for numba's options, and the cache of compiled kernels."""

import os
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.serialize import dumps

from celweave.code_digest import code_digest
from celweave.files import atomic, cache_folder, digest

_DEFAULTS: dict[str, Any] = {"nogil": True, "error_model": "numpy"}


def kernel(function: Callable[..., Any] | None = None, **options: Any) -> Any:
    """Compile on first use, without the GIL, and keep the result. Options go to `numba.njit`."""
    if function is None:
        return partial(kernel, **options)
    compiled = numba.njit(**_DEFAULTS | options)(function)
    compiled._cache = _KernelCache(function, options)
    return compiled


class _KernelCache(NullCache):
    """Keeps each kernel in one file, which is named after all that went into its code.

    numba's own cache numbers its files and lists them in an index, without a lock. Two processes
    that compile at once take the same number, and one's code is then loaded for the other's CPU
    or types. It also misses edits to a helper in another module, and fails on a full disk.
    """

    def __init__(self, function: Callable[..., Any], options: dict[str, Any]) -> None:
        self.name = function.__name__
        self.source = [
            code_digest(function.__module__),
            function.__module__,
            function.__code__.co_firstlineno,
            [dumps(cell.cell_contents).hex() for cell in function.__closure__ or ()],
            {name: sorted(v) if isinstance(v, set) else repr(v) for name, v in options.items()},
        ]

    def load_overload(self, signature: Any, context: Any) -> CompileResult | None:
        context.refresh()
        try:
            parts = pickle.loads(self._file(signature, context).read_bytes())
        except OSError, EOFError, pickle.UnpicklingError:
            return None
        return CompileResult._rebuild(context, *parts)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if compiled.library.has_dynamic_globals:  # addresses that hold only in this process
            return
        # If the disk is full or read-only, the next process compiles again.
        with suppress(OSError), atomic(self._file(signature, compiled.target_context)) as file:
            file.write_bytes(dumps(compiled._reduce()))

    def _file(self, signature: Any, context: Any) -> Path:
        switches = {name: v for name, v in os.environ.items() if name.startswith("NUMBA_")}
        folder = Path(switches.pop("NUMBA_CACHE_DIR", "") or cache_folder() / "kernels")
        versions = [sys.version, numba.__version__, llvmlite.__version__, np.__version__]
        processor = context.codegen().magic_tuple()
        key = digest([self.source, repr(signature), processor, versions, switches])
        return folder / f"{self.name}-{key}.pickle"
