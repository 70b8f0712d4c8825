"""Seeded damage to good files must end in a valid result or a clean refusal.

CELWEAVE_FUZZ_ROUNDS lengthens the run.
"""

import gzip
import lzma
import os
import random
import re
import shutil
import tracemalloc
from pathlib import Path

import numba
import numpy as np
import pytest

from celweave.errors import InputError
from celweave.formats.archives import find_cel_files
from celweave.formats.cel.read import read_cel
from celweave.formats.cel.text_cells import parse_cells
from celweave.formats.layouts.model import build_layout
from celweave.formats.layouts.read import read_layout
from celweave.simulate.cel_files import write_cel
from celweave.simulate.layout_files import write_layout
from tests.formats.chips.chip_samples import CEL_FORMATS, LAYOUT_FILES, grid
from tests.formats.chips.test_archives import KINDS, WANTED, make_archive

ROUNDS = int(os.environ.get("CELWEAVE_FUZZ_ROUNDS", 100))
FIXTURES = Path(__file__).parents[2] / "fixtures" / "chips"
WORDS = [b"\xff\xff\xff\xff", b"\x7f\xff\xff\xff", b"\xff\xff\xff\x7f", bytes(4), b"\0\0\1\0"]
TOKENS = [b"\n", b"\t", b"\r", b"[", b"=", b"-1", b"0", b"9" * 30, b"1e999", b"NaN", b"\xff", b""]

pytestmark = pytest.mark.filterwarnings("error")


def damaged(data, rng):
    data = bytearray(data)
    for _ in range(rng.choice([1, 1, 2, 5])):
        at = rng.randrange(min(len(data), rng.choice([64, 1024, len(data)])) or 1)
        match rng.randrange(7):
            case 0:
                data[at : at + 1] = bytes([rng.randrange(rng.choice([32, 256]))])
            case 1:
                data[at : at + 4] = rng.choice(WORDS)
            case 2:
                data[at : at + rng.randrange(3)] = rng.choice(TOKENS)
            case 3:
                del data[at : at + rng.choice([1, 4, 50, len(data)])]
            case 4:
                data[at:at] = data[rng.randrange(at + 1) : at][:200]
            case 5 if data:
                data[at] ^= 1 << rng.randrange(8)
            case 6 if number := re.compile(rb"\d+").search(bytes(data), at):
                data[number.start() : number.end()] = rng.choice(TOKENS)
    return bytes(data)


def fuzz(path, read):
    whole, rng, refused = path.read_bytes(), random.Random(path.name), 0
    read(path)  # imports and compiles
    tracemalloc.start()
    try:
        for _ in range(ROUNDS):
            path.write_bytes(damaged(whole, rng))
            try:
                read(path)
            except InputError as error:
                assert path.parent.name in error.subject and error.remedy
                refused += 1
        assert tracemalloc.get_traced_memory()[1] < 50e6
    finally:
        tracemalloc.stop()
    assert refused


def read_valid_cel(path):
    cel = read_cel(path)
    assert cel.intensities.size == cel.header.rows * cel.header.cols
    assert np.isfinite(cel.intensities).all() and cel.intensities.min() >= 0


def read_valid_layout(path):
    layout = read_layout(path)
    assert layout.probesets == sorted(set(layout.probesets))
    assert np.diff(layout.offsets).min() > 0 and layout.offsets[-1] == layout.x.size
    assert min(layout.x.min(), layout.y.min()) >= 0


@pytest.mark.parametrize("name", [*CEL_FORMATS, "binary.gz"])
def test_cel_files(tmp_path, name):
    write_cel(tmp_path / name, grid(shape=(4, 6)), name.removesuffix(".gz"))
    fuzz(tmp_path / name, read_valid_cel)


@pytest.mark.parametrize("name", [*LAYOUT_FILES.values(), "chip.clf", "listed.clf", "chip.mps"])
def test_layouts(tmp_path, name):
    layout = build_layout("Simulated", "abc", np.arange(15) // 5, np.arange(15), None, 4, 6)
    format = {file: format for format, file in LAYOUT_FILES.items()}.get(name, "pgf")
    write_layout(tmp_path / LAYOUT_FILES[format], layout, format)
    if name == "listed.clf":
        clf = (tmp_path / "chip.clf").read_bytes()
        (tmp_path / name).write_bytes(clf.replace(b"#%sequential=1\n", b""))
    fuzz(tmp_path / name, read_valid_layout)


@pytest.mark.parametrize(("name", "codec"), [("with_size.rda", gzip), ("from_function.rda", lzma)])
def test_r_data(tmp_path, name, codec):
    (tmp_path / name).write_bytes(codec.decompress((FIXTURES / name).read_bytes()))
    fuzz(tmp_path / name, read_valid_layout)


@pytest.mark.parametrize("kind", KINDS)
def test_archives(tmp_path, kind):
    def unpack(path):
        shutil.rmtree(tmp_path / "work", ignore_errors=True)
        for found in find_cel_files(path, tmp_path / "work"):
            assert found.resolve().is_relative_to(tmp_path / "work")

    fuzz(make_archive(tmp_path / f"study.{kind}", WANTED), unpack)


@pytest.mark.slow
def test_the_text_kernel_stays_in_bounds():
    """Compiled with bounds checks, it raises IndexError at any stray read or write."""
    checked = numba.njit(boundscheck=True)(parse_cells.py_func)
    rng = random.Random(0)
    good = b"".join(b"%3d\t%3d\t1.5e2\t0.1\t16\r\n" % (i % 3, i // 3) for i in range(6))
    for _ in range(100 * ROUNDS):
        text = np.frombuffer(damaged(good, rng), np.uint8)
        compiled, plain = np.full((2, 6), np.nan, np.float32)
        assert checked(text, 0, 2, 3, plain) == parse_cells(text, 0, 2, 3, compiled)
        np.testing.assert_array_equal(plain, compiled)
