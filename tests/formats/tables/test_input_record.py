"""Every interface shows the same input record."""

import pytest

import celweave
from tests.commands import celweave as run_command
from tests.formats.tables.studies import TWO_GROUPS, make_sheet, simulate_logs


@pytest.mark.slow
def test_check_run_python_and_the_report_show_one_record(tmp_path):
    matrix = simulate_logs(TWO_GROUPS)
    matrix.assign(mean=matrix.mean(axis=1), note="x").to_csv(tmp_path / "matrix.csv")
    columns = {"group": TWO_GROUPS, "batch": TWO_GROUPS, "site": "A", "exclude": [1] + [0] * 11}
    make_sheet(matrix, **columns).to_csv(tmp_path / "sheet.csv", index=False)
    inputs = ["matrix.csv", "--samples", "sheet.csv", "--set", "evaluation.study_repetitions=20"]
    summary = run_command("check", *inputs, cwd=tmp_path).partition("\n")[2]
    assert "is confounded with the groups" in summary
    assert summary in run_command("run", *inputs, "--until", "network", cwd=tmp_path)
    run_command("run", *inputs, cwd=tmp_path)

    record = celweave.load(tmp_path / "results").input_record
    network = celweave.coexpression(tmp_path / "matrix.csv", tmp_path / "sheet.csv")
    assert record.to_numpy().tolist() == network.input_record.to_numpy().tolist()
    excluded = record.query("role == 'excluded'")["name"].tolist()
    assert excluded == ["note", "mean", "s0", "group", "site"]
    assert all(f": {name}." in summary for name in excluded)
    assert "Excluded input" in (tmp_path / "results/report.html").read_text()
    assert "Samples excluded from the input: s0" in (tmp_path / "results/methods.md").read_text()
