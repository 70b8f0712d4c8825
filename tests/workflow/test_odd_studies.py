"""Whatever `celweave check` lets through runs to a report; all else is refused plainly.

tests/api takes more of these studies through the network alone. ODD_SEEDS="20 21" tries others.
"""

import os
import subprocess

import pytest
import yaml

from tests.commands import BIN, celweave
from tests.workflow.odd_studies import odd_study

SEEDS = [int(seed) for seed in os.environ.get("ODD_SEEDS", "0 1 3 5 6 7 9 10 11 13 17").split()]


@pytest.mark.slow
@pytest.mark.parametrize("seed", SEEDS)
def test_a_study_is_refused_by_the_check_or_runs_to_its_report(tmp_path, seed):
    matrix, sheet, network = odd_study(seed)
    config = {"source": "matrix.csv", "network": network, "evaluation": {"study_repetitions": 20}}
    matrix.to_csv(tmp_path / "matrix.csv")
    if sheet is not None:
        sheet.to_csv(tmp_path / "sheet.csv")
        config["samples"] = "sheet.csv"
    (tmp_path / "config.yaml").write_text(yaml.safe_dump(config))

    flags = ["--config", "config.yaml", "--cores", "1"]
    run = subprocess.run([BIN / "celweave", "run", *flags], cwd=tmp_path, capture_output=True)
    logs = [log.read_bytes() for log in tmp_path.glob("results/work/logs/**/*.log")]
    printed = b"".join([run.stdout, run.stderr, *logs]).decode()
    assert "Traceback" not in printed, printed
    assert "Warning" not in printed, printed
    assert (tmp_path / "results/report.html").exists() == (run.returncode == 0)
    if run.returncode:
        assert celweave("check", *flags, cwd=tmp_path, ok=False).startswith("celweave: "), printed
