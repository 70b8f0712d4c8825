import os
import sys

import pytest

from celweave.simulate.study import simulate_study
from tests.commands import ROOT, call, celweave, study_flags

SMALL = """
normalization: {methods: [quantile, cyclic_loess]}
evaluation: {study_repetitions: 20}
"""


@pytest.fixture(scope="session")
def study(tmp_path_factory):
    return simulate_study(tmp_path_factory.mktemp("study"), "plain", n_arrays=12, n_probesets=400)


@pytest.fixture(scope="session")
def local_results(study, tmp_path_factory):
    folder = tmp_path_factory.mktemp("local")
    (folder / "config.yaml").write_text(SMALL)
    celweave("run", *study_flags(study), "--config", "config.yaml", cwd=folder)
    return folder / "results"


@pytest.fixture(scope="session")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    call(sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", folder, ROOT)
    return next(folder.glob("celweave-*.whl"))


@pytest.fixture(scope="session")
def install(tmp_path_factory):
    """Install a requirement in a clean environment, and return that environment's `bin`."""

    def into_new_environment(requirement, name="venv"):
        folder = tmp_path_factory.mktemp("install") / name
        call(sys.executable, "-m", "venv", folder)
        call(folder / "bin/python", "-m", "pip", "install", "--quiet", requirement)
        return folder / "bin"

    assert "PYTHONPATH" not in os.environ
    return into_new_environment
