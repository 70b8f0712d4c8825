"""A Snakemake profile decides the executor and its limits, as it does in plain Snakemake."""

import os
import re

import pytest
from snakemake import cli

from celweave.cli.main import main
from tests.commands import celweave, study_flags

pytestmark = pytest.mark.slow


def write_profile(directory, content):
    (directory / "profile").mkdir()
    (directory / "profile/config.yaml").write_text(content)
    return str(directory / "profile")


def test_a_cluster_job_is_not_limited_to_the_login_nodes_memory(study, tmp_path):
    content = "executor: slurm\njobs: 10\nset-resources: {ingest: {mem_mb: 20000000}}"
    env = os.environ | {"SNAKEMAKE_PROFILE": write_profile(tmp_path, content)}
    flags = ["--until", "expression", "--", "--dry-run"]
    output = celweave("run", *study_flags(study), *flags, cwd=tmp_path, env=env)
    assert "mem_mb=20000000" in output


@pytest.mark.parametrize(
    ("content", "core_count", "memory_mb"),
    [
        ("keep-going: true", os.process_cpu_count(), r"\d+"),
        ("cores: 3\nresources: {mem_mb: 4321}", 3, "4321"),
    ],
)
def test_a_local_profile_sets_or_inherits_limits(study, tmp_path, content, core_count, memory_mb):
    flags = ["--", "provenance", "--profile", write_profile(tmp_path, content)]
    output = celweave("run", *study_flags(study), *flags, cwd=tmp_path)
    assert f"Provided cores: {core_count}" in output
    assert re.search(rf"Provided resources: .*mem_mb\D+{memory_mb}", output)


def test_jobs_in_a_local_profile_limits_the_cores(monkeypatch, study, tmp_path):
    parsed_options = []
    monkeypatch.setattr(cli, "args_to_api", lambda options, _: parsed_options.append(options))
    flags = ["--out", tmp_path / "out", "--", "--profile", write_profile(tmp_path, "jobs: 3")]
    with pytest.raises(SystemExit):
        main(["run", *map(str, [*study_flags(study), *flags])])
    # Snakemake takes --jobs for --cores only if `cores` is unset.
    assert (parsed_options[0].cores, parsed_options[0].jobs) == (None, 3)
