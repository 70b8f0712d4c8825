"""A real Slurm, with each job in its conda environment."""

import json
import re

import pytest
import yaml

from tests.commands import BIN, ROOT, call, celweave, study_flags
from tests.system.conftest import SMALL

pytestmark = pytest.mark.system

# This Slurm keeps no accounts, and the usual pauses would take minutes.
TEST_CLUSTER = [
    *("--slurm-status-command", "squeue", "--slurm-no-account", "--retries", 0),
    *("--slurm-init-seconds-before-status-checks", 9, "--seconds-between-status-checks", 1),
]


@pytest.fixture(scope="module")
def conda(tmp_path_factory):
    return ["--sdm", "conda", "--conda-prefix", tmp_path_factory.mktemp("envs")]


def test_slurm_and_conda_give_the_local_results(study, local_results, conda, tmp_path):
    (tmp_path / "config.yaml").write_text(SMALL + "blocks: {values: 30000, pairs: 50000}")
    run = [BIN / "celweave", "run", *study_flags(study), "--config", "config.yaml", "--cores", 2]
    call(*run, "--", *conda, "--conda-create-envs-only", cwd=tmp_path)  # Slurm's net is loopback
    slurm = ["timeout", "-k", 10, 1200, ROOT / "tests/system/with_slurm.sh"]
    flags = ["--profile", "profiles/slurm", "--cores", 64, *conda, *TEST_CLUSTER]
    printed = call(*slurm, *run, "--", *flags, cwd=tmp_path)

    submitted = re.findall(r"has been submitted with SLURM jobid.*/rule_(\w+)/", printed)
    assert submitted.count("ingest") == 2
    assert "provenance" not in submitted
    assert "agree" in celweave("compare", local_results, tmp_path / "results")
    software = json.loads((tmp_path / "results/provenance.json").read_text())["software"]
    pinned = yaml.safe_load((ROOT / "envs/report.yaml").read_text())["dependencies"]
    assert {f"{name}={software[name]}" for name in ("python", "numpy", "pandas")} <= set(pinned)


def test_a_job_sees_none_of_the_hosts_packages(conda, tmp_path):
    (tmp_path / "probe.py").write_text(
        "from importlib.util import find_spec\n"
        "from celweave.workflow.job import hide_host_packages\n"
        "before = bool(find_spec('pytest'))\n"
        "hide_host_packages()\n"
        "seen = [before, *(bool(find_spec(name)) for name in ('pytest', 'yaml', 'numba'))]\n"
        "open(snakemake.output[0], 'w').write(str(seen))\n"
    )
    (tmp_path / "Snakefile").write_text(
        f"rule probe:\n    output: 'seen'\n    conda: '{ROOT}/envs/compute.yaml'\n"
        "    script: 'probe.py'\n"
    )
    call(BIN / "snakemake", "--cores", 1, *conda, cwd=tmp_path)
    assert (tmp_path / "seen").read_text() == "[True, False, False, True]"
