"""`celweave compare`: selects the files of two directories, and reports those that differ."""

import sys
from argparse import Namespace
from collections import Counter
from pathlib import Path

from celweave.cli.differences import find_difference
from celweave.combination.tables import CONDITIONS, CombinedTables
from celweave.errors import InputError
from celweave.formats.wording import counted

_FIGURE_DIRECTORIES = (
    *("qc/figures", "evaluation/figures", "traits/figures", f"{CONDITIONS}/figures"),
    *("network/figures", "network/biweight_figures", "network/enrichment_figures"),
)


def compare(options: Namespace) -> None:
    expected_directory, actual_directory = options.expected, options.actual
    expected, actual = _list_files(expected_directory), _list_files(actual_directory)
    is_combination = Path(CombinedTables.studies.path) in expected | actual
    skip_patterns = _get_skip_patterns(options.kept, is_combination)
    names, skipped = [], Counter[str]()
    for name in sorted(expected if options.kept else expected | actual):
        reasons = [key for key, globs in skip_patterns.items() if any(map(name.full_match, globs))]
        skipped.update(reasons[:1])
        if not reasons:
            names.append(name)
    if not expected.intersection(names):
        remedy = "Give the --out directory of a run, or one with copies of its tables."
        raise InputError(expected_directory, "holds no celweave results", remedy)

    lines = []
    for name in names:
        if name not in expected or name not in actual:
            directory = actual_directory if name in expected else expected_directory
            lines.append(f"{name}: missing from {directory}")
        elif difference := find_difference(
            expected_directory / name, actual_directory / name, options.tolerance
        ):
            lines.append(f"{name}: {difference}")
    agreement = f"The results agree within {options.tolerance:g}: {counted(len(names), 'file')}."
    print("\n".join(lines) or agreement)
    counts = [f"{reason} ({counted(count, 'file')})" for reason, count in sorted(skipped.items())]
    print(f"Skipped: {', '.join([*counts, 'any hidden files'])}.")
    sys.exit(1 if lines else 0)


def _get_skip_patterns(only_kept: bool, is_combination: bool) -> dict[str, list[str]]:
    """Patterns of the relative paths that describe a run instead of its data, by reason."""
    directories = [*_FIGURE_DIRECTORIES, *(["figures"] if is_combination else [])]
    patterns = {
        "logs": ["work/logs/**"],
        "provenance": ["provenance.json", "work/network/correlation_origin.json"],
        "the report and its figures": [
            *("report.html", "methods.md", "snakemake.html", "work/report/**"),
            *(f"{name}/*.{suffix}" for name in directories for suffix in ("png", "pdf")),
        ],
    }
    if not only_kept:  # these depend on block sizes and on the target
        patterns["intermediates"] = ["work/**", *(f"{name}/*.tsv" for name in directories)]
    return patterns


def _list_files(directory: Path) -> set[Path]:
    """Relative paths. Hidden files belong to celweave's run state, Snakemake or version control."""
    if not directory.is_dir():
        raise InputError(directory, "is not a directory", "Give the --out directory of a run.")
    names: set[Path] = set()
    for parent, subdirectories, files in directory.walk(
        on_error=_raise_error, follow_symlinks=True
    ):
        subdirectories[:] = [name for name in subdirectories if not name.startswith(".")]
        names.update(parent.relative_to(directory) / f for f in files if not f.startswith("."))
    return names


def _raise_error(error: OSError) -> None:
    """`Path.walk` would otherwise omit an unreadable directory silently."""
    raise error
