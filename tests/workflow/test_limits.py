"""Snakemake itself says what the flags of a local run allow."""

from itertools import accumulate

import pytest

from celweave.cli.run import local_limits
from tests.commands import BIN, call

SNAKEFILE = """
rule all:
    input: expand("{{number}}.log", number=range(9))

rule wait:
    output: "{{number}}.log"
    threads: {threads}
    shell:
        "date '+%s%N {{threads}}' > {{output}}; sleep 1; date '+%s%N -{{threads}}' >> {{output}}"
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("overbook", "threads", "most"), [(True, 8, 8), (True, 1, 4), (False, 2, 4)]
)
def test_jobs_have_at_most_twice_the_cores(overbook, threads, most, tmp_path):
    (tmp_path / "Snakefile").write_text(SNAKEFILE.format(threads=threads))
    call(BIN / "snakemake", *local_limits(4, overbook), cwd=tmp_path)
    lines = (line for log in tmp_path.glob("*.log") for line in log.read_text().splitlines())
    events = sorted(tuple(map(int, line.split())) for line in lines)
    assert max(accumulate(change for _, change in events)) <= most
    assert max(change for _, change in events) == min(threads, 4)
