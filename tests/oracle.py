"""Runs R, whose packages are the reference for our numbers."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.peers import r_environment


def run_r(code, folder):
    """Run R code in `folder` and return what it prints. CI must have R; elsewhere it may lack."""
    if not os.environ.get("CI") and not shutil.which("Rscript"):
        pytest.skip("R is not installed")
    script = Path(folder) / "oracle.R"
    script.write_text(code)
    done = subprocess.run(
        ["Rscript", script], cwd=folder, env=r_environment(), capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout
