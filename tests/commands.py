"""Runs celweave and Snakemake as a user does."""

import os
import re
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

BIN = Path(sys.executable).parent
ROOT = Path(__file__).parents[1]


def call(*words, ok=True, **options):
    """Return all that the command prints, having checked how it ended."""
    done = subprocess.run(
        list(map(str, words)),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        **options,
    )
    assert (done.returncode == 0) == ok, done.stdout[-6000:]
    assert not re.search(r"Traceback|\w+Warning: ", done.stdout), done.stdout[-6000:]
    return done.stdout


def celweave(*words, **options):
    return call(BIN / "celweave", *words, **options)


def study_flags(study):
    return [study.cel_folder, "--layout", study.layout, "--samples", study.samples]


def jobs_of(output):
    """How many jobs of each rule ran, by celweave's lines, or were planned, by Snakemake's."""
    table = re.search(r"^Job stats:\n.*\n[- ]+\n((?:\w+ +\d+\n)+)", output, re.M)
    finished = Counter(re.findall(r"^\[\d+/\d+\] (\w+)", output, re.M))
    counts = dict(map(str.split, table[1].splitlines())) if table else finished
    bookkeeping = ("total", "all", "provenance")
    return {r: int(n) for r, n in counts.items() if r not in bookkeeping and "until_" not in r}


def tables_of(out):
    """The bytes of every result table."""
    stages = ("expression", "qc", "evaluation", "traits", "network")
    paths = (path for stage in stages for path in (out / stage).glob("[!.]*.tsv"))
    return {str(path.relative_to(out)): path.read_bytes() for path in paths}


def files_in(out):
    """The bytes of every file, less those that any command may leave."""
    litter = {".snakemake", "configs", "prepared"}
    paths = (path for path in out.rglob("*") if path.is_file() and not litter & set(path.parts))
    return {str(path.relative_to(out)): path.read_bytes() for path in paths}


def editable_copy(folder):
    """A copy of the package that a test may change, and the environment that runs it."""
    package = shutil.copytree(ROOT / "src/celweave", folder / "library/celweave")
    for name in ("config", "envs", "profiles", "rules", "scripts"):
        shutil.copytree(ROOT / name, package / "bundled" / name)
    shutil.copy(ROOT / "Snakefile", package / "bundled")
    return package, os.environ | {"PYTHONPATH": str(package.parent)}
