"""The conditions under which the benchmark times the biweight's peers."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.commands import ROOT
from tests.peers import r_environment


@pytest.mark.slow
def test_biwt_gets_no_idle_thread_to_be_charged_for(tmp_path):
    stand_in = tmp_path / "Rscript"
    stand_in.write_text('#!/bin/sh\ngrep -q biwt "$1" && echo $OPENBLAS_NUM_THREADS >threads\n')
    stand_in.chmod(0o755)
    env = os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}", "CELWEAVE_BENCH_DIR": tmp_path}
    command = [sys.executable, "-m", "benchmarks.biweight"]
    subprocess.run(command, cwd=ROOT, env=env, capture_output=True)
    assert (tmp_path / "biweight/threads").read_text() == "1\n"


def test_a_peer_that_needs_openblas_is_not_timed_without_it(monkeypatch):
    monkeypatch.setattr(Path, "glob", lambda *_: [])
    with pytest.raises(RuntimeError, match="libopenblas0-pthread"):
        r_environment("openblas")
