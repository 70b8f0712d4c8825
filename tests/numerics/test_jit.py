"""The cache of compiled kernels, as separate processes share it."""

import os
import shutil
import sys

import pytest

from tests.commands import call

# As with the biweight's vector width, the code holds something of the process that compiled it.
SCRIPT = """
import sys
import numba
exec(sys.argv[1])
from celweave.numerics.jit import kernel

@kernel
def marked(number):
    return number + MARK

print(marked(number), "loaded" if marked.stats.cache_hits else "compiled")
"""
FIRST, OTHER = "MARK, number = 1, 10", "MARK, number = 2, 10"


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    script = tmp_path_factory.mktemp("kernel") / "script.py"
    script.write_text(SCRIPT)

    def run(cache, setup=FIRST, **variables):
        given = {k: v for k, v in os.environ.items() if k != "NUMBA_CACHE_DIR"}
        env = given | {"CELWEAVE_CACHE": str(cache)} | variables
        return call(sys.executable, script, setup, env=env).strip()

    return run


@pytest.fixture(scope="module")
def filled(run, tmp_path_factory):
    """A cache that holds the first kernel, filled from a home in which nothing can be made."""
    cache = tmp_path_factory.mktemp("cache")
    assert run(cache, HOME=os.devnull, XDG_CACHE_HOME=os.devnull) == "11 compiled"
    return cache


def files_in(cache):
    return sorted(path for path in cache.rglob("*") if path.is_file())


def slow(*values, id):
    return pytest.param(*values, id=id, marks=pytest.mark.slow)


@pytest.mark.parametrize(
    ("setup", "variables"),
    [
        pytest.param(OTHER, {"NUMBA_CPU_NAME": "generic"}, id="processor"),
        slow(f"{OTHER}; numba.config.CPU_FEATURES = ''", {}, id="instructions"),
        slow("MARK, number = 1, 0.5", {}, id="signature"),
        slow(f"{OTHER}; numba.__version__ = '0.1'", {}, id="numba"),
        slow(f"{OTHER}; sys.version += ' other'", {}, id="python"),
        slow(OTHER, {"NUMBA_BOUNDSCHECK": "1"}, id="switch"),
    ],
)
def test_processes_that_compile_at_once_keep_their_own_code(
    run, filled, tmp_path, setup, variables
):
    # Each finds the cache empty. The other's code is the last file to land.
    other = tmp_path / "other"
    run(other, setup, **variables)
    shared = shutil.copytree(filled, tmp_path / "shared")
    code = max(files_in(other), key=lambda path: path.stat().st_size)
    shutil.copy(code, shared / code.relative_to(other))
    assert run(shared) == "11 loaded"


def test_a_full_disk_costs_only_the_compiling(run, tmp_path):
    full = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))"
    assert run(tmp_path, f"{FIRST}; {full}") == "11 compiled"
    assert files_in(tmp_path) == []


@pytest.mark.slow
def test_a_cache_that_cannot_be_made_costs_only_the_compiling(run):
    assert run(f"{os.devnull}/cache") == "11 compiled"


@pytest.mark.slow
def test_an_emptied_file_is_replaced(run, filled, tmp_path):
    cache = shutil.copytree(filled, tmp_path / "cache")
    for path in files_in(cache):
        path.write_bytes(b"")
    assert [run(cache), run(cache)] == ["11 compiled", "11 loaded"]
