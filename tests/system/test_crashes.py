"""However a run ends, running again gives the uninterrupted run's results."""

import random
import shlex
import subprocess
import time
from contextlib import suppress

import psutil
import pytest

from tests.commands import BIN, call, study_flags, tables_of
from tests.system.conftest import SMALL

pytestmark = pytest.mark.system


@pytest.fixture
def run(study, tmp_path):
    (tmp_path / "config.yaml").write_text(SMALL)
    words = [BIN / "celweave", "run", *study_flags(study), "--config", tmp_path / "config.yaml"]
    return [*map(str, words), "--out", str(tmp_path / "out")]


def test_kills_at_random_moments(run, local_results, tmp_path):
    whole, moments = tables_of(local_results), random.Random(1)
    for attempt in range(10):
        process = psutil.Popen(run, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        time.sleep(moments.uniform(1, 5))
        assert process.poll() in (None, 0)
        with suppress(psutil.NoSuchProcess):
            # Every third time the jobs live on as orphans.
            for victim in [process, *(process.children(recursive=True) if attempt % 3 else [])]:
                with suppress(psutil.NoSuchProcess):
                    victim.kill()
        process.wait()
        with suppress(FileNotFoundError):  # an orphan may be renaming it
            seen = tables_of(tmp_path / "out")
            assert {name for name in seen if seen[name] != whole[name]} == set()
    call(*run)
    assert tables_of(tmp_path / "out") == whole
    assert list((tmp_path / "out").rglob(".partial-*")) == []


def test_a_disk_that_fills_up(run, local_results, tmp_path):
    (tmp_path / "out").mkdir()
    command = shlex.join(run)
    script = f"""
        mount -t tmpfs -o size=16k tmpfs out
        for size in 16k 60k 100k 250k 400k 900k 2m; do
            mount -o remount,size=$size out
            {command} >$size.log 2>&1 && exit 1
        done
        mount -o remount,size=500m out
        {command} && cp -r out finished
    """
    call("unshare", "--mount", "bash", "-c", script, cwd=tmp_path)
    for log in tmp_path.glob("*.log"):
        assert "No space left" in log.read_text()
        assert "Traceback" not in log.read_text()
    assert tables_of(tmp_path / "finished") == tables_of(local_results)


def test_two_runs_on_one_folder(run, local_results, tmp_path):
    both = [subprocess.Popen(run, stderr=subprocess.PIPE, text=True) for _ in range(2)]
    endings = sorted((process.communicate()[1], process.returncode)[::-1] for process in both)
    assert [code for code, _ in endings] == [0, 1]
    assert "in use by another run" in endings[1][1]
    assert tables_of(tmp_path / "out") == tables_of(local_results)
