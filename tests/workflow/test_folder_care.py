"""The lock and the ledger, without Snakemake."""

import json
import os
import pickle
import socket
import subprocess
import sys

import pytest

from celweave.errors import InputError, InputErrors
from celweave.files import atomic
from celweave.workflow.earlier import EarlierResults
from celweave.workflow.ledger import Ledger
from celweave.workflow.lock import holder, locked
from celweave.workflow.machine import memory_limits
from tests.commands import files_in


def make(out, step, name, *inputs):
    with atomic(out / name) as partial:
        partial.write_text(step)
        Ledger(out).record({"step": step}, {}, [out / i for i in inputs], {out / name: partial})


def test_a_second_run_is_refused_while_the_first_lives(tmp_path):
    with locked(tmp_path), pytest.raises(InputError, match="in use"), locked(tmp_path):
        pass
    assert holder(tmp_path) is None


def test_the_lock_of_a_dead_run_is_cleared(tmp_path):
    code = "import os, sys, pathlib; from celweave.workflow.lock import locked\n"
    code += "with locked(pathlib.Path(sys.argv[1])): os._exit(9)"
    subprocess.run([sys.executable, "-c", code, tmp_path])
    dead = holder(tmp_path)
    with locked(tmp_path):
        assert dead not in (None, holder(tmp_path))


def test_a_lock_from_another_machine_comes_with_the_command_that_clears_it(tmp_path):
    out = tmp_path / "my results"
    (out / ".celweave").mkdir(parents=True)
    (out / ".celweave/lock").symlink_to(json.dumps([f"not-{socket.gethostname()}", 1, 0]))
    with pytest.raises(InputError) as caught, locked(out):
        pass
    subprocess.run(str(caught.value).split("run: ")[1], shell=True, check=True)
    assert holder(out) is None


def test_stale_results_are_set_aside_with_all_that_came_of_them(tmp_path):
    make(tmp_path, "first", "a")
    make(tmp_path, "second", "b", "a")
    make(tmp_path, "third", "c", "b")
    make(tmp_path, "aside", "d", "a")
    (tmp_path / "notes.txt").write_text("mine")
    everything, ledger, earlier = files_in(tmp_path), Ledger(tmp_path), EarlierResults(tmp_path)
    earlier.set_aside(ledger, ledger.outdated(lambda entry: entry.step != "second"))
    assert {path.name for path in tmp_path.iterdir()} == {".celweave", "a", "d", "notes.txt"}
    earlier.put_back()
    assert files_in(tmp_path) == everything


def test_ctrl_c_while_results_are_set_aside_loses_none(tmp_path, monkeypatch):
    make(tmp_path, "first", "a")
    everything, ledger, earlier = files_in(tmp_path), Ledger(tmp_path), EarlierResults(tmp_path)

    def interrupted(source, target):
        source.rename(target)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("shutil.move", interrupted)
        earlier.set_aside(ledger, set(ledger.entries))
    earlier.put_back()
    assert files_in(tmp_path) == everything


@pytest.mark.parametrize("name", ["methods.md", "quantile.h5"])
def test_an_edit_is_seen_though_size_and_date_stay(tmp_path, name):
    make(tmp_path, "first", name)
    before = (tmp_path / name).stat()
    Ledger(tmp_path).require_ours([tmp_path / name], "delete")
    (tmp_path / name).write_text("First")
    os.utime(tmp_path / name, ns=(before.st_atime_ns, before.st_mtime_ns))
    with pytest.raises(InputError, match=f"{name}: was edited"):
        Ledger(tmp_path).require_ours([tmp_path / name], "delete")


@pytest.mark.parametrize("content", [b"", b"{}", b"[]", b"\0\0\0\xff"])
def test_a_damaged_entry_leaves_its_files_to_the_user(tmp_path, content):
    make(tmp_path, "first", "a")
    next(iter(Ledger(tmp_path).entries)).write_bytes(content)
    with pytest.raises(InputError, match="the record of it is lost"):
        Ledger(tmp_path).require_ours([tmp_path / "a"], "replace")


def test_a_result_is_known_behind_any_link(tmp_path):
    out = tmp_path / "out"
    make(out, "first", "expression/quantile.tsv")
    (out / "expression").rename(tmp_path / "big disk")
    (out / "expression").symlink_to(tmp_path / "big disk")
    (tmp_path / "link.tsv").symlink_to(out / "expression/quantile.tsv")
    for source in ("out/expression/quantile.tsv", "big disk/quantile.tsv", "link.tsv"):
        with pytest.raises(InputError, match="is a result"):
            Ledger(out).require_others([tmp_path / source])


@pytest.mark.parametrize(
    ("groups", "files"),
    [
        ("0::/job/step", {"job/step/memory.max": "max", "job/memory.max": "2000"}),
        ("0::/", {"memory.max": "2000"}),
        ("5:cpu:/x\n4:memory:/job/step", {"memory/job/memory.limit_in_bytes": "2000"}),
        ("4:memory:/docker/hidden", {"memory/memory.limit_in_bytes": "2000"}),
    ],
)
def test_memory_limits_of_both_cgroup_versions_and_of_parents(tmp_path, groups, files):
    files = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in (files | {"proc/self/cgroup": groups}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    assert list(memory_limits(tmp_path)) == [2000]


def test_several_problems_survive_pickling():
    errors = InputErrors([InputError("a", "is wrong", "Mend it."), InputError("b", "too", "")])
    assert str(pickle.loads(pickle.dumps(errors))) == str(errors)


def test_a_failed_write_leaves_the_old_file(tmp_path):
    (tmp_path / "a").write_text("old")
    with pytest.raises(OSError, match="full"), atomic(tmp_path / "a") as partial:
        partial.write_text("ne")
        raise OSError("full")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("a", "old")]


def test_planning_loads_no_numerical_library():
    code = "import sys, celweave.cli.run, celweave.workflow.session; print('numpy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"
