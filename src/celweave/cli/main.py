"""The command line. Each command imports what it needs, so that `--help` answers at once."""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from celweave import __version__
from celweave.errors import plain_errors
from celweave.process import exit_on_signals, tune_process
from celweave.settings.methods import METHODS

_SOURCE = "a folder or archive of CEL files, a GEO or ArrayExpress accession, or a matrix"


def main(arguments: Sequence[str] | None = None) -> None:
    if arguments is None:
        tune_process()
        exit_on_signals()
    words = list(sys.argv[1:] if arguments is None else arguments)
    split = words.index("--") if "--" in words else len(words)
    options = _parser().parse_args(words[:split])
    options.snakemake = words[split + 1 :]
    module, name = options.command.split(":")
    with plain_errors():
        getattr(import_module(f"celweave.cli.{module}"), name)(options)
        print(end="", flush=True)  # a closed pipe must raise here, not at interpreter exit


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "celweave", description="From Affymetrix CEL files to a robust co-expression network."
    )
    parser.add_argument("--version", action="version", version=f"celweave {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, function: str, text: str) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=text, description=text)
        sub.set_defaults(command=function)
        return sub

    example = command("example", "run:example", "simulate a study and run everything on it")
    run = command("run", "run:run", "run the workflow; flags after -- go to Snakemake")
    combine = command("combine", "run:run", "compare finished studies, and build their consensus")
    check = command("check", "check:check", "list every problem with the input; compute nothing")
    fetch = command("fetch", "check:fetch", "download all that a run needs")
    rma = command("rma", "rma:rma", "write one expression table, without the workflow")
    compare = command("compare", "compare:compare", "fail if two results folders differ")

    for sub in (run, check, fetch, rma):
        sub.add_argument("source", metavar="SOURCE", nargs="?", help=_SOURCE)
        sub.add_argument("--layout", metavar="FILE", help="the chip's layout (default: fetched)")
        sub.add_argument("--samples", metavar="FILE", help="the sample sheet")
        sub.add_argument("--annotation", metavar="FILE", help="gene symbols of the probesets")
        sub.add_argument("--organism", metavar="NAME", help="such as mouse (default: the chip's)")
        sub.add_argument("--chip", metavar="NAME", action="append", help="the chip type to use")
        sub.add_argument("--config", metavar="FILE", type=Path, help="settings, as YAML")
    for sub in (example, run, check, fetch):
        default = "example" if sub is example else "results"
        sub.add_argument("--out", metavar="DIR", help=f"the results folder (default: {default})")
    combine.add_argument("studies", metavar="RESULTS", nargs="+", help="results folders of runs")
    combine.add_argument("--out", metavar="DIR", required=True, help="the folder to write to")
    combine.add_argument("--match", choices=["symbol", "id"], help="default: symbols, or else IDs")
    combine.add_argument("--orthologues", metavar="FILE", help="a column for each organism")
    combine.add_argument("--organism", metavar="NAME", help="for --gene-sets go")
    combine.add_argument("--config", metavar="FILE", type=Path, help="settings, as YAML")
    combine.add_argument("--until", choices=["network"], help="only the tables, with no report")
    for sub in (example, run, combine, check, fetch, rma):
        sub.add_argument("--cores", metavar="N", type=_positive, help="default: all")
        sub.add_argument(
            "--set",
            metavar="KEY=VALUE",
            action="append",
            default=[],
            help="one setting, such as network.fdr=0.01; it overrides --config",
        )
    for sub in (example, run, combine, check):
        sub.add_argument(
            "--replace", action="store_true", help="replace a different study's results in --out"
        )
    for sub in (example, run, combine, check, fetch):
        sub.add_argument(
            "--gene-sets",
            metavar="FILE|go",
            nargs="+",
            action="extend",
            help="GMT files, or go for the Gene Ontology, to say what each module is",
        )
    run.add_argument("--until", choices=["expression", "qc", "evaluation", "traits", "network"])
    rma.add_argument("--method", choices=list(METHODS), help="default: quantile")
    rma.add_argument(
        "-o",
        "--output",
        metavar="FILE",
        type=Path,
        required=True,
        help=".tsv, .tsv.gz, or - to print",
    )
    compare.add_argument("expected", metavar="EXPECTED", type=Path)
    compare.add_argument("actual", metavar="ACTUAL", type=Path)
    compare.add_argument(
        "--tolerance",
        type=float,
        default=1e-4,
        help="absolute, or relative above 1; p and q are compared as logarithms (default: 1e-4)",
    )
    compare.add_argument(
        "--kept", action="store_true", help="compare only the files that EXPECTED holds"
    )
    return parser


def _positive(text: str) -> int:
    if not text.isdigit() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)
