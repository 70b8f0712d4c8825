"""`celweave.run` and `celweave.combine`: the whole workflow, from Python."""

import json
import os
import signal
import subprocess
import sys
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

from celweave.api.inputs import with_sections
from celweave.api.results import CombinedResults, Results
from celweave.errors import InputError
from celweave.settings.resolve import overridden, resolve
from celweave.settings.run import Settings
from celweave.workflow.failures import FAILED


def run(
    source: str | os.PathLike[str],
    out: str | os.PathLike[str] = "results",
    *,
    until: Literal["expression", "qc", "evaluation", "traits", "network"] | None = None,
    cores: int | None = None,
    **settings: Any,
) -> Results:
    """Run the workflow, as `celweave run` does, and open its results.

    What is up to date in `out` is not computed again. Progress is printed as jobs finish.

    Args:
        source: A folder or archive of CEL files, an accession, or an expression matrix's file.
        out: The results folder.
        until: Make only the tables of this stage, without figures or report.
        cores: By default, all.
        **settings: Those of docs/config.md, such as `layout="HG-Focus.CDF"`, `replace=True` or
            `normalization={"methods": ["quantile"]}`. `fdr=0.01` is short for
            `network={"fdr": 0.01}`.

    Returns:
        The results, as from `celweave.load(out)`.

    Raises:
        InputError: If an input or a setting is at fault, or a job fails.

    Example:
        >>> results = celweave.run("cel", "results", layout="HG-Focus.CDF", samples="samples.tsv")
        >>> results.network.modules
    """
    cores = settings.pop("threads", cores)  # its name in the other functions
    config = resolve(with_sections(settings) | {"source": source, "out": out})
    return Results(_run_workflow(config, until, cores))


def combine(
    studies: Iterable[str | os.PathLike[str] | Results],
    out: str | os.PathLike[str] = "combined",
    *,
    until: Literal["network"] | None = None,
    cores: int | None = None,
    **settings: Any,
) -> CombinedResults:
    """Compare finished studies and build their consensus, as `celweave combine` does.

    Args:
        studies: Two or more results folders, or what `celweave.run` returned. They are only read.
        out: The folder to write to. What is up to date there is not computed again.
        until: With "network", make only the tables, without figures or report.
        cores: By default, all.
        **settings: Those of docs/config.md, such as `orthologues="table.tsv"`, `match="id"`,
            `gene_sets` or `fdr=0.01`.

    Returns:
        The preservation of each study's modules, the consensus as `.network`, and what changes.

    Raises:
        InputError: If the studies cannot be combined, a setting is at fault, or a job fails.

    Example:
        >>> both = celweave.combine(["female", "male"], "both")
        >>> both.preservation.query("z_summary < 2")
    """
    given = [studies] if isinstance(studies, str | os.PathLike | Results) else studies
    folders = []
    for study in given:
        if isinstance(study, Results):
            study.check_unchanged()
        folders.append(study.folder if isinstance(study, Results) else study)
    if not folders:
        raise InputError("studies", "is empty", "Give two or more results folders.")
    config = resolve(overridden(with_sections(settings), {"combine.studies": folders, "out": out}))
    return CombinedResults(_run_workflow(config, until, cores))


def _run_workflow(config: Settings, until: str | None, cores: int | None) -> Path:
    flags = [f"--{key}={v}" for key, v in {"until": until, "cores": cores}.items() if v is not None]
    with TemporaryDirectory() as folder:
        file = Path(folder, "settings.json")
        file.write_text(json.dumps(asdict(config), ensure_ascii=False), "utf-8")
        _run_command(["run", f"--config={file}", *flags], config.source)
    return Path(config.out).absolute()


def _run_command(arguments: Sequence[str], subject: str) -> None:
    """In its own process, since Snakemake takes over the working directory and signals."""
    command = [sys.executable, "-P", "-m", "celweave", *arguments]
    lines = []
    with subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, errors="replace"
    ) as process:
        assert process.stderr
        try:
            for line in process.stderr:
                lines.append(line)
                sys.stderr.write(line)
        except KeyboardInterrupt:  # a notebook's stop button may reach only this process
            process.send_signal(signal.SIGINT)
            process.communicate()
            raise
    if process.returncode:
        first = next((i for i, line in enumerate(lines) if line.startswith(FAILED)), 0)
        raise InputError(subject, "the run stopped", "".join(lines[first:]).removeprefix(FAILED))
