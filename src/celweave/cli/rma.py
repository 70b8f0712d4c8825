"""`celweave rma`."""

import shutil
import sys
from argparse import Namespace
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from isal import igzip

from celweave.cli.settings import settings_of
from celweave.errors import InputError
from celweave.expression.direct_rma import direct_rma
from celweave.files import atomic
from celweave.formats.input_record import SAMPLE, format_exclusions
from celweave.formats.output_formats import is_expression_table
from celweave.formats.results import write_matrix
from celweave.parallel import available_cores
from celweave.store.ownership import check_replaceable, is_stream
from celweave.study.locate import locate


def rma(options: Namespace) -> None:
    config, output = settings_of(options), options.output
    with TemporaryDirectory(prefix="celweave-") as scratch:
        study = locate(config, Path(scratch))
        _check_output(output, [*study.paths(), *filter(None, [options.config])])
        method = options.method or config.normalization.primary_method
        result = direct_rma(study, config, method, options.cores or available_cores())
        labels = {"probeset": result.genes}
        if study.annotation or study.fetched or config.organism:
            from celweave.study.genes.annotate import annotate

            annotated = annotate(result.genes, study, replace(config, gene_sets=[]))
            study.notes += annotated.notes
            labels |= {"symbol": annotated.symbols} if any(annotated.symbols) else {}
        samples = (item for item in study.items if item.kind == SAMPLE)
        for note in [*format_exclusions(samples), *study.notes]:
            print(note, file=sys.stderr)

        def write(path: Path) -> Path:
            write_matrix(path, labels, result.samples, [result.values])
            return path

        if str(output) == "-" or is_stream(output):
            stream = nullcontext(sys.stdout.buffer) if str(output) == "-" else output.open("ab")
            with stream as target, write(Path(scratch, "table")).open("rb") as table:
                shutil.copyfileobj(table, target)
        elif output.suffix == ".gz":
            with (
                write(Path(scratch, "table")).open("rb") as table,
                atomic(output.resolve()) as partial,
                partial.open("wb") as raw,
                igzip.GzipFile("", "wb", fileobj=raw, mtime=0) as packed,
            ):
                shutil.copyfileobj(table, packed)
        else:
            with atomic(output.resolve()) as partial:
                write(partial)


def _check_output(output: Path, inputs: list[Path]) -> None:
    if output.is_dir() or output.resolve() in {path.resolve() for path in inputs}:
        raise InputError(output, "is an input or a folder", "Give -o a new file's name.")
    if {".csv", ".xls", ".xlsx", ".h5"} & {suffix.lower() for suffix in output.suffixes[-2:]}:
        raise InputError(
            output, "the table is tab-separated text", "End its name in .tsv or .tsv.gz."
        )
    if str(output) != "-":
        check_replaceable(output, "an expression table of celweave's", is_expression_table)
