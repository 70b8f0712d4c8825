"""`celweave run` and `celweave example`: Snakemake, with the results folder as its directory."""

import json
import os
import signal
import sys
from argparse import Namespace
from dataclasses import asdict, replace
from pathlib import Path
from typing import NoReturn

from platformdirs import user_cache_path

from celweave.cli.quiet import run_quietly
from celweave.cli.settings import settings_of
from celweave.errors import InputError
from celweave.files import atomic, cache_folder, can_write, digest, require_writable
from celweave.parallel import available_cores
from celweave.process import get_stop_signal
from celweave.settings.run import EXAMPLE
from celweave.store.ownership import check_no_saved_result
from celweave.workflow.bundle import bundled, snakefile
from celweave.workflow.lock import STATE
from celweave.workflow.machine import machine_memory_mb


def example(options: Namespace) -> None:
    out = "example" if options.out is None else options.out
    given = {"source": EXAMPLE, "out": out, "config": None, "until": None}
    run(Namespace(**vars(options) | given))


def run(options: Namespace) -> None:
    settings = settings_of(options)
    out = Path(settings.out).absolute()
    require_writable(out)
    check_no_saved_result(out)
    _find_writable_cache(out)
    settings = replace(settings, out=".")
    content = asdict(settings)
    # Named after its content, so that a second run cannot change it under this one's cluster jobs.
    config_file = out / STATE / "configs" / f"{digest(content)}.json"
    with atomic(config_file) as partial:
        partial.write_text(json.dumps(content))

    flags = [_profile(word) for word in options.snakemake]
    if {"--configfile", "--configfiles", "--directory", "-d"} & set(flags):
        cause = "celweave sets Snakemake's config file and directory itself"
        raise InputError(" ".join(flags), cause, "Use --config and --out, before the --.")
    if "--report" in flags:  # Snakemake's default name for its own report is also ours
        after = flags.index("--report") + 1
        if after == len(flags) or flags[after].startswith("-"):
            flags.insert(after, "snakemake.html")
    defaults = [
        "--snakefile",
        snakefile(),
        "--directory",
        str(out),
        "--configfile",
        str(config_file),
    ]
    defaults += ["--workflow-profile", str(bundled("profiles/default"))]
    target = [f"until_{options.until}"] if options.until else []

    if flags or os.environ.get("SNAKEMAKE_PROFILE"):
        defaults += ["--cores", str(options.cores)] if options.cores else []
        _run_snakemake([*target, *defaults, *flags])
    cores = options.cores or available_cores()
    defaults += local_limits(cores, overbook=cores == available_cores())
    run_quietly([*target, *defaults], out, settings, cores)
    print(out if options.until else out / "report.html")


def _run_snakemake(arguments: list[str]) -> NoReturn:
    """Run Snakemake with its own output and executor.

    With a local executor, this machine's cores and memory are the defaults for limits that neither
    `arguments` nor a profile sets.
    """
    from snakemake.cli import args_to_api, parse_args
    from snakemake.exceptions import print_exception
    from snakemake_interface_executor_plugins.registry import ExecutorPluginRegistry

    try:
        parser, options = parse_args(arguments)
        executor = ExecutorPluginRegistry().get_plugin(options.executor or "local")
        if executor.common_settings.local_exec:
            if options.cores is None and options.jobs is None:
                options.cores = available_cores()
            if not {"mem", "mem_mb", "mem_mib"} & set(options.resources):
                options.resources["mem_mb"] = machine_memory_mb()
        if options.dryrun:  # it prints to stdout, and has nothing to clean up
            signal.signal(signal.SIGPIPE, signal.SIG_DFL)
        succeeded = args_to_api(options, parser)
    except Exception as error:
        print_exception(error)
        succeeded = False
    sys.exit(128 + get_stop_signal() if get_stop_signal() else int(not succeeded))


def local_limits(cores: int, overbook: bool) -> list[str]:
    """Snakemake's flags for this machine.

    Few jobs keep all their threads busy. With `overbook` they may claim the cores twice over, and
    one job's idle core then works for another. There are still no more jobs than cores.
    """
    memory = ["--resources", f"mem_mb={machine_memory_mb()}"]
    if not overbook:
        return [*memory, "--cores", str(cores)]
    # Snakemake's --jobs would lift the limit on cores altogether, so a resource counts the jobs.
    jobs = [f"workers={cores}", "--default-resources", "workers=1"]
    return [*memory, *jobs, "--cores", str(2 * cores), "--max-threads", str(cores)]


def _find_writable_cache(out: Path) -> None:
    """Snakemake and matplotlib keep caches in the user's home, which may be read-only."""
    if not can_write(user_cache_path()):
        ours = os.environ["CELWEAVE_CACHE"] = str(cache_folder().absolute())
        others = Path(ours if can_write(Path(ours)) else out / STATE, "others")
        os.environ["XDG_CACHE_HOME"] = str(others)
        os.environ.setdefault("MPLCONFIGDIR", str(others / "matplotlib"))


def _profile(word: str) -> str:
    """An installed celweave has no `profiles/slurm` in the working directory: use its own."""
    return str(bundled(word)) if word == "profiles/slurm" and not Path(word).exists() else word
