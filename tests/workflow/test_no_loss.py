"""No command loses a finished study, and every failure is told in plain words."""

import os
import shutil
import signal
import subprocess
import time

import pandas as pd
import psutil
import pytest

from celweave.cli.main import main
from celweave.files import cache_folder
from celweave.settings.resolve import resolve
from celweave.simulate.network import simulate_expression
from celweave.simulate.study import simulate_study
from celweave.workflow.earlier import EarlierResults
from celweave.workflow.ledger import Ledger
from celweave.workflow.planner import plan_ahead
from tests.commands import BIN, ROOT, call, celweave, files_in, jobs_of

RUN = ["run", "cel", "--layout", "layout.tsv", "--set", "normalization.methods=quantile"]
UNTIL = ["--until", "expression"]
CHANGED = [*RUN, "--set", "normalization.methods=scaling"]


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    simulate_study(folder, "plain", n_arrays=6, n_probesets=200)
    simulate_study(folder / "other", "plain", 2, n_arrays=6, n_probesets=200)
    celweave(*RUN, *UNTIL, cwd=folder)
    return folder


@pytest.fixture
def project(finished, tmp_path, monkeypatch):
    """A moved copy of a finished project, as the working directory."""
    monkeypatch.chdir(shutil.copytree(finished, tmp_path / "project"))
    return tmp_path / "project"


def matrix(path, seed, samples=slice(None)):
    values = pd.DataFrame(simulate_expression(60, 12, seed=seed)[0])
    values.add_prefix("s").add_prefix("g", axis=0).iloc[:, samples].to_csv(path)


OTHER = ["other/cel", "--layout", "other/layout.tsv"]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        (["celweave", "run", *OTHER], "--replace"),
        pytest.param(["celweave", "run", "matrix.csv"], "--replace", marks=pytest.mark.slow),
        (["snakemake", "-s", ROOT / "Snakefile", "--cores", 1], "config file"),
        (["celweave", *CHANGED, "--out", ""], "--out: is empty"),
        (["celweave", *CHANGED, "--", "until_expresion"], "until_expresion"),
    ],
)
def test_a_slip_changes_nothing(project, command, message):
    matrix(project / "matrix.csv", 1)
    before = files_in(project)
    assert message in call(BIN / command[0], *command[1:], ok=False)
    assert files_in(project) == before


def test_rma_replaces_only_its_own_tables_outside_a_run(project):
    command = ["rma", "cel", "--layout", "layout.tsv", "-o"]
    (project / "limma.tsv").write_text("probeset\tlogFC\nsim0001_at\t0.123456789\n")
    before = files_in(project)
    for name in ("limma.tsv", "annotation.tsv", "other/layout.tsv", "other/cel/sim01.CEL.gz"):
        with pytest.raises(SystemExit, match="exists and is not an expression table"):
            main([*command, name])
    with pytest.raises(SystemExit, match="is part of the results in"):
        main([*command, "results/expression/quantile.tsv"])
    assert files_in(project) == before
    for name in ("rma.tsv", "rma.tsv.gz"):
        (project / name).touch()
        main([*command, name, "--annotation", "annotation.tsv"])
        main([*command, name, "--method", "scaling"])
        main([*command, name])
        assert pd.read_table(name).equals(pd.read_table("results/expression/quantile.tsv"))


def test_check_tells_a_different_study_from_a_changed_one(project):
    with pytest.raises(SystemExit, match="another study"):
        main(["check", *OTHER])
    main(["check", *OTHER, "--replace"])
    moved = (project / "cel").rename(project / "moved")
    (moved / "sim01.CEL.gz").unlink()
    (moved / "sim02.CEL.gz").rename(moved / "renamed.CEL.gz")
    shutil.copy(project / "other/cel/sim01.CEL.gz", moved / "added.CEL.gz")
    main(["check", "moved", "--layout", "layout.tsv"])


@pytest.mark.slow
def test_other_cel_files_with_the_same_paths_are_another_study(project):
    celweave(*RUN, *UNTIL)  # records the paths of this copy
    shutil.copytree(project / "other/cel", project / "cel", dirs_exist_ok=True)
    with pytest.raises(SystemExit, match="another study"):
        main(["check", "cel", "--layout", "other/layout.tsv"])


def test_a_study_that_a_failed_run_left_set_aside_is_still_the_folders(project):
    ledger = Ledger(project / "results")
    EarlierResults(ledger.out).set_aside(ledger, set(ledger.entries))
    with pytest.raises(SystemExit, match="another study"):
        main(["check", *OTHER])
    main(["check", *RUN[1:]])


def test_check_names_the_users_files_that_are_in_a_runs_way(project, capsys):
    (project / "results/expression/quantile.tsv").write_text("edited")
    main(["check", *RUN[1:]])
    assert "quantile.tsv: was edited" in capsys.readouterr().out
    (project / "results/methods.md").write_text("mine")
    with pytest.raises(SystemExit, match=r"methods\.md: is not celweave's"):
        main(["check", *RUN[1:]])


@pytest.mark.slow
def test_two_matrices_are_not_one_study_for_coming_through_the_same_pipe(tmp_path):
    first, second = tmp_path / "first.csv", tmp_path / "second.csv"
    matrix(first, 1)
    matrix(second, 2)
    celweave("run", "/dev/stdin", *UNTIL, input=first.read_text(), cwd=tmp_path)
    celweave("check", "/dev/stdin", input=first.read_text(), cwd=tmp_path)
    printed = celweave("check", "/dev/stdin", input=second.read_text(), cwd=tmp_path, ok=False)
    assert "another study" in printed


def test_check_refuses_a_matrix_of_constant_genes(tmp_path):
    rows = [f"g{gene}" + f",{gene / 7:.2f}" * 10 for gene in range(50)]
    (tmp_path / "flat.csv").write_text("\n".join(["gene,a,b,c,d,e,f,g,h,i,j", *rows]))
    with pytest.raises(SystemExit, match=r"flat\.csv: has fewer than 2 genes"):
        main(["check", str(tmp_path / "flat.csv"), "--out", str(tmp_path / "out")])


@pytest.mark.slow
def test_replace_replaces(project):
    before = (project / "results/expression/quantile.tsv").read_bytes()
    celweave("run", *OTHER, *RUN[4:], *UNTIL, "--replace")
    assert (project / "results/expression/quantile.tsv").read_bytes() != before
    assert jobs_of(celweave("run", *OTHER, *RUN[4:], *UNTIL)) == {}
    assert list((project / "results/.celweave").glob("earlier-*")) == []


@pytest.mark.slow
def test_a_dry_run_says_what_would_go(project):
    before = files_in(project)
    printed = celweave(*CHANGED, *UNTIL, "--", "--dry-run")
    assert "would replace or remove" in printed
    assert "  expression/quantile.tsv\n" in printed
    assert files_in(project) == before


@pytest.mark.slow
def test_a_dry_run_meets_the_refusals_of_a_real_one_and_mends_damaged_records(project):
    (project / "results/.celweave/prepared/scans.json").write_text("")
    (project / "results/.celweave/prepared/draft.json").write_text("{}")
    (project / "results/methods.md").write_text("mine")
    assert "methods.md: is not celweave's" in celweave(*RUN, "--", "--dry-run", ok=False)


MODULE = """
import celweave
module arrays:
    snakefile: celweave.snakefile()
    config: {"source": "cel", "layout": "layout.tsv", "normalization": {"methods": "scaling"}}
use rule * from arrays as arrays_*
use rule ingest from arrays as arrays_ingest with:
    threads: 2
rule unrelated:
    output: touch("unrelated.txt")
"""


@pytest.mark.slow
def test_a_module_with_a_changed_rule_replaces_results_only_when_they_are_needed(project):
    (project / "Snakefile").write_text(MODULE)
    before = files_in(project / "results")
    call(BIN / "snakemake", "--cores", 1, "unrelated.txt")
    assert files_in(project / "results") == before
    call(BIN / "snakemake", "--cores", 1, "arrays_until_expression")
    assert {path.stem for path in project.glob("results/expression/*")} == {"scaling"}


@pytest.mark.slow
def test_the_profile_that_the_environment_names_is_followed(project):
    (project / "profile").mkdir()
    (project / "profile/config.yaml").write_text("executor: dryrun")
    before = files_in(project)
    celweave(*CHANGED, *UNTIL, env=os.environ | {"SNAKEMAKE_PROFILE": str(project / "profile")})
    assert files_in(project) == before


QUEUE = """
from snakemake_interface_executor_plugins.executors.base import SubmittedJobInfo
from snakemake_interface_executor_plugins.executors.remote import RemoteExecutor
from snakemake_interface_executor_plugins.settings import CommonSettings

common_settings = CommonSettings(
    non_local_exec=True, implies_no_shared_fs=False, job_deploy_sources=False
)

class Executor(RemoteExecutor):
    def run_job(self, job):
        self.report_job_submission(SubmittedJobInfo(job))

    async def check_active_jobs(self, jobs):
        for job in jobs:
            yield job

    def cancel_jobs(self, jobs):
        pass
"""


@pytest.mark.slow
def test_jobs_that_only_wait_in_a_queue_replace_nothing(project):
    plugin = project / "plugins/snakemake_executor_plugin_queue"
    plugin.mkdir(parents=True)
    (plugin / "__init__.py").write_text(QUEUE)
    paths = os.pathsep.join(filter(None, [str(plugin.parent), os.environ.get("PYTHONPATH")]))
    out, name = project / "results", "expression/quantile.tsv"
    before = (out / name).read_bytes()
    flags = ["--executor", "queue", "--jobs", 9, "--immediate-submit", "--notemp"]
    target = "expression/scaling.tsv"
    printed = celweave(*CHANGED, "--", target, *flags, env=os.environ | {"PYTHONPATH": paths})

    (earlier,) = out.glob(".celweave/earlier-*")
    assert str(earlier) in printed
    assert (earlier / name).read_bytes() == before
    celweave(*CHANGED, *UNTIL)
    assert not earlier.exists()


def test_gene_sets_from_a_pipe_are_left_to_the_process_that_has_it(project):
    config = resolve({"source": "cel", "layout": "layout.tsv", "gene_sets": "/dev/fd/63"})
    assert plan_ahead(config, 1) is None


def start(*words):
    options = {"stderr": subprocess.PIPE, "text": True, "start_new_session": True}
    return psutil.Popen([BIN / "celweave", *words], **options)


def worker_of(run, after=None):
    """The run's worker, as soon as there is one, and once the file `after` exists."""
    while run.poll() is None:
        if run.children() and (after is None or after.exists()):
            return run.children()[0]
        time.sleep(0.002)
    raise AssertionError(run.stderr.read())


@pytest.mark.slow
def test_a_killed_job_is_explained_and_the_earlier_results_can_be_had_back(project):
    out = project / "results"
    before = files_in(out)
    run = start(*CHANGED, "--cores", "1")
    worker_of(run, after=out / "work/logs/evaluation_section.log").kill()
    printed = run.communicate()[1]
    assert run.returncode == 1
    assert "evaluation_section: its job was killed, most likely for lack of memory" in printed
    assert "Traceback" not in printed
    assert "CalledProcessError" not in printed

    (earlier,) = out.glob(".celweave/earlier-*")
    assert str(earlier) in printed
    name = "expression/quantile.tsv"
    assert (earlier / name).read_bytes() == before[name]
    celweave(*CHANGED, *UNTIL, cwd=project)
    assert not earlier.exists()


@pytest.mark.slow
@pytest.mark.parametrize("log", [None, "evaluation_section.log"])
@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_a_signal_while_a_job_starts_or_runs(project, log, number, status):
    run = start(*CHANGED)
    worker_of(run, after=log and project / "results/work/logs" / log)
    time.sleep(0.03)
    os.killpg(run.pid, number)
    time.sleep(0.01)
    os.killpg(run.pid, number)
    printed = run.communicate()[1]
    assert run.returncode == status
    assert printed.count("Interrupted") == 1
    assert "Traceback" not in printed
    assert "memory" not in printed


@pytest.mark.slow
@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_a_signal_with_snakemakes_own_executor(project, number, status):
    run = start(*CHANGED, "--", "--keep-going")
    worker_of(run, after=project / "results/work/logs/evaluation_section.log")
    os.killpg(run.pid, number)
    printed = run.communicate()[1]
    assert run.returncode == status
    assert "lack of memory" not in printed


@pytest.mark.parametrize("words", [["rma", "-o", "-"], ["rma", "-o", "/dev/stdout"], ["check"]])
def test_a_closed_pipe_ends_the_command_without_a_message(project, words):
    read_end, write_end = os.pipe()
    os.close(read_end)
    command = [BIN / "celweave", *words, "cel", "--layout", "layout.tsv"]
    process = subprocess.run(command, stdout=write_end, stderr=subprocess.PIPE, text=True)
    os.close(write_end)
    assert (process.returncode, process.stderr) == (141, "")


@pytest.mark.slow
def test_a_home_that_cannot_be_written(project):
    (project / "home").touch()  # a file, since root may write in any folder
    env = {key: value for key, value in os.environ.items() if not key.startswith("XDG_")}
    env |= {"HOME": str(project / "home"), "CELWEAVE_CACHE": str(cache_folder())}
    assert jobs_of(celweave(*CHANGED, *UNTIL, env=env))["summarize"] == 1


@pytest.mark.slow
def test_a_matrix_study_through_changes_checks_and_a_deleted_figure(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    quick = ["--set", "evaluation.study_repetitions=20"]
    matrix("first.csv", 1)
    celweave("run", "first.csv", *quick, *UNTIL)
    # The plan is now kept, but the machine must still be checked before the stage that needs it.
    on_gpu = ["run", "first.csv", "--set", "network.device=gpu"]
    celweave(*on_gpu, *UNTIL)
    printed = celweave(*on_gpu, ok=False, env=os.environ | {"CUDA_VISIBLE_DEVICES": ""})
    assert "gpu" in printed.lower()
    assert jobs_of(printed) == {}

    celweave("run", "first.csv", *quick)
    figure = next(tmp_path.glob("results/network/figures/*.png"))
    figure.unlink()
    assert jobs_of(celweave("run", "first.csv", *quick)).keys() == {"network_section", "report"}
    assert figure.exists()

    matrix("fewer.csv", 1, slice(2, None))
    main(["check", "fewer.csv"])
    matrix("same names.csv", 2)
    with pytest.raises(SystemExit, match="another study"):
        main(["check", "same names.csv"])
