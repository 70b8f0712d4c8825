import bz2
import gzip
import struct
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from celweave.errors import InputError
from celweave.formats.cel.header_text import chip_name, scan_date
from celweave.formats.cel.model import CelHeader
from celweave.formats.cel.read import read_cel, read_cel_header
from celweave.formats.cel.text_cells import parse_cells
from celweave.simulate.cel_files import write_cel
from tests.formats.chips.chip_samples import CEL_FORMATS, COLS, ROWS, grid, patched

every_format = pytest.mark.parametrize("format", CEL_FORMATS)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "array 1.CEL"


def refusal(path, content=None):
    """The cause that is given; the message must also name the file and a remedy."""
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(InputError) as caught:
        read_cel(path)
    assert caught.value.subject == str(path) and caught.value.remedy
    return caught.value.cause


@every_format
@pytest.mark.parametrize("name", ["a.cel", "b.CEL", "c.cel.gz"])
def test_a_non_square_array_survives_writing_and_reading(tmp_path, format, name):
    values = np.random.default_rng(0).lognormal(5, 4, (ROWS, COLS)).astype(np.float32)
    assert values.max() > 65_536
    write_cel(tmp_path / name, values, format, "HG-U133_Plus_2", "2009-03-04T05:06:07")
    cel = read_cel(tmp_path / name)
    assert cel.header == CelHeader(format, ROWS, COLS, "HG-U133_Plus_2", "2009-03-04T05:06:07")
    assert cel.intensities.dtype == np.float32
    np.testing.assert_array_equal(cel.intensities, values.ravel())


@every_format
@pytest.mark.parametrize(
    "pack",
    [
        gzip.compress,
        bz2.compress,
        lambda data: gzip.compress(gzip.compress(data)),
        lambda data: gzip.compress(data) + bytes(512),
        lambda data: gzip.compress(data[:5000]) + gzip.compress(data[5000:]) + gzip.compress(b""),
        lambda data: b"".join(map(gzip.compress, [data[:4000], data[4000:-4000], data[-4000:]])),
    ],
    ids=["gzip", "bzip2", "twice", "padded", "bgzip", "equal members"],
)
def test_compression_is_told_from_the_bytes(path, cel_bytes, format, pack):
    path.write_bytes(pack(cel_bytes[format]))
    np.testing.assert_array_equal(read_cel(path).intensities, grid().ravel())


@every_format
def test_chip_and_date_may_be_absent(path, format):
    write_cel(path, grid(), format, chip=None, scan_date=None)
    assert read_cel(path).header == CelHeader(format, ROWS, COLS, None, None)


def test_written_bytes_do_not_depend_on_the_name_or_time(tmp_path):
    for name in "a.CEL.gz", "b.CEL.gz":
        write_cel(tmp_path / name, grid())
    content = (tmp_path / "a.CEL.gz").read_bytes()
    assert content == (tmp_path / "b.CEL.gz").read_bytes() and content[4:8] == bytes(4)


def test_binary_with_columns_first_follows_its_header_text(path, cel_bytes):
    path.write_bytes(patched(cel_bytes["binary"], 8, "<2i", COLS, ROWS))
    header = read_cel(path).header
    assert (header.rows, header.cols) == (ROWS, COLS)


def resaved_text(data, how):
    head, cells, tail = (
        data.partition(b"NPIXELS\r\n")[0],
        *data.split(b"NPIXELS\r\n")[1].split(b"\r\n\r\n", 1),
    )
    return {
        "unix": data.replace(b"\r\n", b"\n"),
        "doubled returns": data.replace(b"\r\n", b"\r\r\n"),
        "bom": b"\xef\xbb\xbf" + data,
        "spaces": data.replace(b"\t", b"  "),
        "no tail": head + b"NPIXELS\r\n" + cells + b"\r\n",
        "reversed": b"\r\n".join([head + b"NPIXELS", *cells.split(b"\r\n")[::-1], b"", tail]),
    }[how]


@pytest.mark.parametrize("how", ["unix", "doubled returns", "bom", "spaces", "no tail", "reversed"])
def test_text_as_other_programs_save_it(path, cel_bytes, how):
    path.write_bytes(resaved_text(cel_bytes["text"], how))
    np.testing.assert_array_equal(read_cel(path).intensities, grid().ravel())


@given(
    st.lists(st.floats(1e-6, 1e9), min_size=1, max_size=20),
    st.sampled_from(["{:.1f}", "{:.0f}", "{!r}", "{:e}", "{:.3E}", "{:.25f}", "-{:.2f}"]),
)
def test_the_text_kernel_agrees_with_float(values, style):
    words = [style.format(value) for value in values]
    content = "".join(f"{x:3d}\t  0\t{word}\t1.0\t 16\n" for x, word in enumerate(words)).encode()
    out = np.full(len(words), np.nan, np.float32)
    stop = parse_cells(np.frombuffer(content, np.uint8), 0, 1, len(words), out)
    assert stop == (len(words), len(content))
    np.testing.assert_array_equal(out, np.array([float(word) for word in words], np.float32))


@every_format
@pytest.mark.parametrize("share", [0.01, 0.3, 0.5, 0.95])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_file_cut_short(path, cel_bytes, format, share, pack):
    whole = pack(cel_bytes[format])
    assert "cut short" in refusal(path, whole[: int(share * len(whole))])


@every_format
def test_a_file_that_lacks_only_its_last_bytes(path, cel_bytes, format):
    whole = cel_bytes[format]
    if format == "text":
        whole = whole.replace(b"[OUTLIERS]\r\nNumberCells=0", b"[OUTLIERS]\r\nNumberCells=2")
        whole = whole.partition(b"\r\n[MODIFIED]")[0] + b"1\t2\r\n3\t4\r\n"
    assert "cut short" in refusal(path, whole[:-6])


@every_format
def test_an_unfinished_download_that_is_padded_with_zeros(path, cel_bytes, format):
    whole = cel_bytes[format]
    cause = refusal(path, whole[: len(whole) // 2].ljust(len(whole), b"\0"))
    assert any(words in cause for words in ("zeros", "cut short", "damaged"))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"\n<!DOCTYPE html><html>Are you a robot?</html>", "web page"),
        (gzip.compress(b"<html><body>404</body></html>"), "web page"),
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
        (b"\0\5\x16\7\0\2\0\0Mac OS X", "not a text, binary or Command Console CEL"),
        (b"BCEL\r\n\x1a\n" + bytes(100), "BCEL"),
        (b"CCEL\r\n\n8" + bytes(100), "CCEL"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_files_that_are_something_else(path, content, cause):
    assert cause in refusal(path, content)


def test_a_missing_file_and_a_folder(path, tmp_path):
    assert "cannot be read" in refusal(path)
    assert "cannot be read" in refusal(tmp_path)


def test_a_flipped_bit_in_gzip(path, cel_bytes):
    packed = bytearray(gzip.compress(cel_bytes["binary"]))
    packed[len(packed) // 2] ^= 4
    assert "damaged" in refusal(path, packed)


@pytest.mark.parametrize("format", ["binary", "command_console"])
@pytest.mark.parametrize(("old", "new"), [(b"\n", b"\r\n"), (b"\n", b"\r"), (b"\r\n", b"\n")])
def test_line_end_conversion_of_a_binary_file(path, format, old, new):
    values = grid()
    values[3, 3] = struct.unpack("<f", b"\r\n\rC")[0]  # holds CR LF in one byte order
    values[4, 4] = struct.unpack("<f", b"\n\r\rC")[0]  # and in the other
    write_cel(path, values, format)
    assert "line-end conversion" in refusal(path, path.read_bytes().replace(old, new))


@every_format
@pytest.mark.parametrize(
    ("value", "cause"), [(np.nan, "NaN"), (np.inf, "infinite"), (-1, "negative")]
)
def test_impossible_intensities(path, format, value, cause):
    values = grid()
    values[5, 7] = value
    write_cel(path, values, format)
    assert cause in refusal(path)


@every_format
def test_zeros_are_refused_only_if_there_is_nothing_else(path, format):
    values = np.zeros((ROWS, COLS))
    write_cel(path, values, format)
    assert "all of its intensities are zero" in refusal(path)
    values[0, 0] = 1
    write_cel(path, values, format)
    assert read_cel(path).intensities.sum() == 1


@pytest.mark.parametrize("line", [b"  0\t  0\t", b" 37\t  0\t", b"  1\t 23\t", b"1\t", b"1\t0\t5,"])
def test_a_text_cell_that_is_repeated_off_the_grid_or_malformed(path, cel_bytes, line):
    damaged = cel_bytes["text"].replace(b"\n  1\t  0\t", b"\n" + line)
    assert "line 26 is not" in refusal(path, damaged)


def peak_megabytes(call):
    tracemalloc.start()
    try:
        return call(), tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


@every_format
def test_a_header_that_claims_a_huge_grid(path, cel_bytes, format):
    data = cel_bytes[format]
    if format == "text":
        data = data.replace(b"Rows=23", b"Rows=2000000")
    elif format == "binary":
        data = patched(data, 8, "<3i", 46_000, 46_000, 46_000**2)
    else:
        name = "affymetrix-cel-rows".encode("utf-16-be")
        data = patched(data, data.index(name) + len(name) + 4, ">i", 2_000_000)
    cause, peak = peak_megabytes(lambda: refusal(path, data))
    assert "limits" in cause and peak < 1


@every_format
@pytest.mark.parametrize("honest_size", [True, False])
def test_a_gzip_bomb_behind_a_good_header(path, cel_bytes, format, honest_size):
    bomb = gzip.compress(cel_bytes[format]) + gzip.compress(bytes(2**22)) * 1000
    if not honest_size:
        bomb = bomb[:-4] + struct.pack("<I", 1000)
    cause, peak = peak_megabytes(lambda: refusal(path, bomb))
    assert "limit" in cause and peak < 20


def test_a_gzip_bomb_whose_header_claims_the_largest_grid(path, cel_bytes):
    header = cel_bytes["text"].replace(b"Rows=23", b"Rows=3000").replace(b"Cols=37", b"Cols=4000")
    header = header.replace(b"Cells=851", b"Cells=12000000")
    bomb = gzip.compress(header) + gzip.compress(bytes(2**22)) * 150
    cause, peak = peak_megabytes(lambda: refusal(path, bomb))
    assert "limit" in cause and peak < 40


def test_a_short_text_file_takes_no_memory_for_the_grid_it_claims(path, cel_bytes):
    data = cel_bytes["text"].replace(b"Rows=23", b"Rows=3000").replace(b"Cols=37", b"Cols=4000")
    data = data.replace(b"Cells=851", b"Cells=12000000")
    cause, peak = peak_megabytes(lambda: refusal(path, data))
    assert "cut short" in cause and peak < 1


def test_headers_nested_without_end(path):
    empty_header_with_a_parent = struct.pack(">6i", 0, 0, 0, 0, 0, 1)
    assert "nested" in refusal(path, b";\1" + bytes(8) + empty_header_with_a_parent * 5000)


def test_a_header_without_end(path):
    assert "header is longer" in refusal(path, gzip.compress(b"[CEL]\n" + b"a=b\n" * 2**21))


@every_format
@pytest.mark.parametrize("chip", ["GenomeWideSNP_6", "Mapping250K_Nsp", "CytoScanHD_Array"])
def test_a_genotyping_chip_is_listed_but_not_read(path, format, chip):
    write_cel(path, grid(), format, chip)
    assert read_cel_header(path).chip == chip
    assert "not an expression array" in refusal(path)


def test_command_console_files_of_other_types(path, cel_bytes):
    def retyped(kind):
        old = b"\0\0\0\x1baffymetrix-calvin-intensity"
        return cel_bytes["command_console"].replace(old, struct.pack(">i", len(kind)) + kind)

    assert "not an expression" in refusal(path, retyped(b"affymetrix-calvin-multi-intensity"))
    assert "not a CEL file" in refusal(path, retyped(b"affymetrix-expression-probeset-analysis"))


def test_the_scanner_line():
    line = (
        "[0..9]  01/02/03 x:CLS=1 2.0 02/25/ 0 10:35:25 \x14 GridVerify=None \x14 Hu6800.1sq \x14"
    )
    assert (chip_name(line), scan_date(line)) == ("Hu6800", "2000-02-25T10:35:25")
    assert scan_date("12/31/99 23:59:59") == "1999-12-31T23:59:59"
    assert scan_date("13/31/99 23:59:59") is None


def test_only_what_is_needed_is_imported(path, layouts):
    write_cel(path, grid())
    code = f"""
import sys, pathlib
import celweave.formats.archives
from celweave.formats.layouts.files import layout_files
from celweave.formats.layouts.read import read_layout
layout_files(pathlib.Path({str(layouts["pgf"])!r}))
assert "numpy" not in sys.modules
from celweave.formats.cel.read import read_cel
read_cel({str(path)!r}), read_layout({str(layouts["table"])!r})
assert not {{"numba", "pandas"}} & set(sys.modules)"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_content_too_large_to_keep_unmeasured_is_still_read(path, cel_bytes, monkeypatch):
    monkeypatch.setattr("celweave.formats.compressed._KEPT_UNMEASURED", 100)
    path.write_bytes(bz2.compress(cel_bytes["binary"]))
    np.testing.assert_array_equal(read_cel(path).intensities, grid().ravel())
