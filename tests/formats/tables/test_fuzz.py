"""Damaged input is read or refused, and nothing else. CELWEAVE_FUZZ_ROUNDS makes it longer."""

import io
import json
import os
import random
import re
import zipfile
from contextlib import suppress

import pytest

from celweave.errors import InputError
from celweave.formats.annotation import read_annotation
from celweave.formats.matrix import read_matrix
from celweave.formats.sample_sheet import read_design
from celweave.formats.series_matrix import read_samples
from celweave.study.sources.arrayexpress import study_files
from celweave.study.sources.bioconductor import package_index
from celweave.study.sources.geo import file_list
from tests.formats.tables import test_annotation, test_matrix, test_sample_sheet
from tests.formats.tables.ways_to_save import ALL_WAYS
from tests.study.sources.stand_in import series_matrix, zip_of

ROUNDS = int(os.environ.get("CELWEAVE_FUZZ_ROUNDS", "120"))
PIECES = [
    *(bytes([byte]) for byte in b"\t\n\r\0\"',;. #!-e\xff\x1a\x0b\x1c"),
    *(text.encode() for text in ("NA", "inf", "1e999", "²", "\u2028", "\ufeff", "9" * 400, "///")),
]
SERIES = series_matrix(
    "GPL1",
    {"GSM1": ["a: 1", "b"], "GSM2": ["a: 2"]},
    ["x/a.CEL", "NONE"],
    ["1_at\t1\t2", "2_at\t3\t4"],
)
SDRF = "Source Name\tCharacteristics[a]\tUnit[b]\tArray Data File\n" + "".join(
    f"s\t{i % 2}\tday\t{name}\n" for i, name in enumerate(test_sample_sheet.FILES)
)
PARSERS = {
    "sheet": (
        lambda path: read_design(path, test_sample_sheet.FILES, ["1024_at"]),
        [save(test_sample_sheet.ROWS) for save in ALL_WAYS.values()],
    ),
    "matrix": (read_matrix, [SERIES, *(save(test_matrix.rows_of()) for save in ALL_WAYS.values())]),
    "annotation": (
        lambda path: read_annotation(path, test_annotation.PROBESETS),
        [text[:2000] for text in test_annotation.KINDS.values()],
    ),
    "workbook": (read_matrix, [ALL_WAYS["xlsx"](test_matrix.rows_of())]),
    "series matrix": (read_samples, [SERIES]),
    "sdrf": (lambda path: read_design(path, test_sample_sheet.FILES, []), [SDRF]),
    "study": (study_files, [json.dumps({"accno": "E", "files": [[{"path": "a", "size": 1}]]})]),
    "file list": (file_list, ["#Archive/File\tName\nFile\ta.CEL.gz\t01/01/2013\t12\tCEL\n"]),
    "packages": (package_index, ["Package: acdf\nVersion: 2.18.0\nMD5sum: 00\n\nPackage: b\n"]),
}


def damaged(data, rng):
    if data.startswith(b"PK") and rng.random() < 0.8:  # inside, or the checksum alone is tested
        with zipfile.ZipFile(io.BytesIO(data)) as book:
            members = {name: book.read(name) for name in book.namelist()}
        name = rng.choice([name for name in members if re.search("sheet|workbook|Strings", name)])
        return zip_of(members | {name: damaged(members[name], rng)})
    for _ in range(rng.choice([1, 1, 2, 6])):
        start = rng.randrange(len(data) + 1)
        stop = start + rng.choice([0, 1, 1, 5, 40, len(data)])
        new = rng.choice(
            [b"", rng.choice(PIECES), rng.choice(PIECES), rng.randbytes(1), data[start:stop] * 3]
        )
        data = data[:start] + new + data[stop:]
    return data


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", PARSERS)
def test_only_clean_refusals(saved, name):
    parse, seeds = PARSERS[name]
    rng, read = random.Random(name), 0
    for _ in range(ROUNDS):
        seed = rng.choice(seeds)
        with suppress(InputError):
            parse(saved(damaged(seed.encode() if isinstance(seed, str) else seed, rng)))
            read += 1
    assert 0 < read < ROUNDS
