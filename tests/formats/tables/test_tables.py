import gzip
import math
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from celweave.errors import InputError
from celweave.formats import lines
from celweave.formats.cells import to_number, unquoted
from celweave.formats.results import write_table
from celweave.formats.tables import Table
from tests.formats.tables.ways_to_save import WAYS, delimited, workbook

ROWS = [
    ["file", "id", "site", "dose"],
    ["a.CEL", "001", "Zürich west", "0.5"],
    ["b.CEL", "NA", "Málaga’s", "12"],
    ["c.CEL", "1e3", "=1+1", "1.25"],
]


def read_table(path):
    return Table(path).frame()


def rows_of(table):
    return [list(table.columns), *table.to_numpy().tolist()]


@pytest.mark.parametrize("way", WAYS)
def test_every_way_of_saving_gives_the_same_text(saved, way):
    rows = [[cell.lstrip("=") for cell in row] for row in ROWS]  # a workbook would make a formula
    assert rows_of(read_table(saved(WAYS[way](rows)))) == rows


@pytest.mark.parametrize("way", WAYS)
def test_two_columns_of_words(saved, way):
    rows = [["probeset", "symbol"], ["p1", "TP53"], ["p2", "MYC"], ["p3", "ACTB"]]
    assert rows_of(read_table(saved(WAYS[way](rows)))) == rows


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_one_accent_far_down_a_long_file(saved, encoding):
    text = "id\tname\n" + "1\tplain\n" * 20_000 + "2\tcafé – 5 µg\n"
    assert read_table(saved(text.encode(encoding))).iloc[-1, 1] == "café – 5 µg"


NAMES = st.text("ab é宝\t\"',;=+-@$<>{}#0.", min_size=1, max_size=8).map(
    lambda text: f"{text}x".strip()
)


@given(st.lists(NAMES, min_size=1, max_size=6))
def test_our_own_tables_read_back(tmp_path_factory, names):
    path = tmp_path_factory.mktemp("own") / "table.tsv"
    write_table(path, pd.DataFrame({"gene": "g", "symbol": names, "other": names}))
    assert read_table(path)["symbol"].tolist() == names


def test_the_index_counts_rows_as_a_spreadsheet_does(saved):
    table = read_table(saved('Title\n\nfile,note\na.CEL,"two\nlines"\n\nb.CEL\n'))
    assert table["note"].to_dict() == {4: "two\nlines", 6: ""}


def test_a_cell_merged_down_its_rows_belongs_to_each(tmp_path):
    book = openpyxl.Workbook()
    for row in ["file", "group"], ["a.CEL", "drug"], ["b.CEL"], ["c.CEL"]:
        book.active.append(row)
    book.active.merge_cells("B2:B3")
    book.save(tmp_path / "merged.xlsx")
    assert read_table(tmp_path / "merged.xlsx")["group"].tolist() == ["drug", "drug", ""]


def test_headers_that_are_blank_repeated_or_a_comment(saved):
    table = read_table(saved("\tx\tx\t\na.CEL\t1\t2\t\n"))
    assert list(table.columns) == ["column 1", "x", "x (column 3)"]
    assert rows_of(read_table(saved("#probeset\tx\ty\n1_at\t1\t2\n")))[1] == ["1_at", "1", "2"]
    assert len(read_table(saved("file\t\t\tdose\na.CEL\tu\tv\t1\nb.CEL\tu\tv\t2\n"))) == 2


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("\n \n\t\t\n", "empty"),
        ("<!DOCTYPE html><p>a,b", "web page"),
        (b"\x40\0\0\0\4\0\0\0" * 20, "not a text file"),
        (gzip.compress(delimited(ROWS).encode())[:-12], "cut short"),
        (workbook(ROWS)[:-40], "workbook"),
        ("file,a\nx,1\ny,2,3\nz,4\n", "Row 3 has more cells"),
        ("file,a\n" + "x,1\n" * 500 + "y,2,3\n", "Row 502 has more cells"),
        ("file\tgroup\na.CEL\tx\t1\nb.CEL\ty\t2\n", "fewer names"),
        ('file,a\nx,1\ny,"2\nz,4\n', "quotation mark in row 3"),
        ('file,a\nx,"1\ny,2\nz,4"\nw,5\n', "quotation mark in row 2"),
        ("file a b\nx 1 2\ny 3\nz 4 5\n", "Row 3 has 2 of the header's 3 cells"),
        ("!Series_title\tx\n!series_matrix_table_begin\nID\ta\n1\t2\n", "cut short"),
    ],
    ids=lambda value: "" if len(value) > 40 or isinstance(value, bytes) else None,
)
def test_refusals_name_the_file_and_the_cause(saved, content, cause):
    with pytest.raises(InputError, match=rf"table\.txt: .*{cause}"):
        read_table(saved(content))


def test_limits(saved, tmp_path):
    with pytest.raises(InputError, match="limit"):
        read_table(saved(gzip.compress(b"a\tb\n" * 5_000_000)))
    with pytest.raises(InputError, match="far shorter"):
        read_table(saved("a\t" * 2000 + "\n" * 10_000))
    with pytest.raises(InputError, match="200,000 columns"):
        read_table(saved("\t" * 200_000 + "a\tb\n"))
    with zipfile.ZipFile(tmp_path / "far.xlsx", "w") as book:
        book.writestr("xl/worksheets/sheet1.xml", '<c r="XFD1048576"><v>1</v></c>')
    with pytest.raises(InputError, match="20,000,000 cells"):
        read_table(tmp_path / "far.xlsx")


@pytest.mark.parametrize(
    ("text", "mark", "value"),
    [
        ("12,5", None, 12.5),
        ("0,125", None, 0.125),
        ("1,234.5", None, 1234.5),
        ("1.234,5", None, 1234.5),
        ("1\xa0234,5", None, 1234.5),
        ("1'234.5", None, 1234.5),
        ("1,234,567", None, 1234567),
        ("1,234", ".", 1234),
        ("1,234", ",", 1.234),
        ("1.234", None, 1.234),
        ("−1,5E-3", None, -0.0015),
        ("-Inf", None, -math.inf),
    ],
)
def test_numbers(text, mark, value):
    assert to_number(text, mark) == value


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["12", "1,234"], "'1,234' in row 3, column 'v', could be 1.234 or 1234"),
        (["12", "13", "1_000"], "'1_000' in row 4, column 'v', is not a number"),
        (["950", "1.204", "87", "12.001", "66", "3.500"], "decimals or thousands"),
    ],
)
def test_doubtful_numbers_are_refused(saved, cells, cause):
    with pytest.raises(InputError, match=cause):
        Table(saved(delimited([["id", "v"], *(["g", c] for c in cells)]))).read([0], [1])


@pytest.mark.parametrize("odd_cell", [False, True])
def test_numbers_equal_pythons_whatever_the_block_or_path(saved, monkeypatch, odd_cell):
    values = np.random.default_rng(0).normal(0, 100, (700, 3))
    values[::7, 2] = np.nan
    rows = [[f"{i:03}", *map(repr, row)] for i, row in enumerate(values.tolist())]
    rows[699][1], values[699, 0] = "−1.5" if odd_cell else "-1.5", -1.5
    monkeypatch.setattr(lines, "PIECE_BYTES", 2500)
    path = saved(delimited([["id", "a", "b", "c"], *rows[:50], *[[]] * 120, *rows[50:]]))
    content = Table(path).read([0], [1, 2, 3], threads=3)
    np.testing.assert_array_equal(content.numbers, values)
    assert content.text[0] == [row[0] for row in rows]


@pytest.mark.parametrize("row", ['y,"1",2,3', "y,1,2,3", "y,1", "y,1\t2", '"y,1,2'])
def test_a_row_of_numbers_that_does_not_fit_is_refused(saved, row):
    with pytest.raises(InputError, match=r"ow 502"):
        Table(saved("id,a,b\n" + "x,1,2\n" * 500 + f"{row}\nz,1,2\n")).read([0], [1, 2])


CELLS = st.text('a1é ,;"\n', max_size=5)


@given(
    st.lists(st.lists(CELLS, min_size=2, max_size=4), min_size=1, max_size=6), st.integers(1, 40)
)
def test_rows_are_split_as_the_csv_module_wrote_them(rows, piece):
    data = delimited([["first"], *rows], ",").encode()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(lines, "PIECE_BYTES", 60 + piece)
        found = [
            [unquoted(cell) for cell in cells]
            for part in lines.pieces(data, 0, b",", quoted=True)
            for cells in part.cells(np.arange(len(part.starts)))
        ]
    assert found[1:] == [[cell.strip() for cell in row] for row in rows]


SPELLINGS = st.one_of(
    st.integers(0, 10**17).map(str),
    st.floats(allow_nan=False).map(repr),
    st.sampled_from(["007", "+1", ".5", "5.", "1.104E+03", "NA", "", " 3 ", '"4"', "1e999"]),
)


@given(st.lists(st.tuples(SPELLINGS, SPELLINGS), min_size=1, max_size=5))
def test_every_spelling_gives_pythons_number(tmp_path_factory, rows):
    path = tmp_path_factory.getbasetemp() / "numbers.tsv"
    path.write_text("gene\ta\tb\n" + "".join(f"g\t{a}\t{b}\n" for a, b in [*rows, (1, 0.5)]))
    expected = [[float(c.strip('"').replace("NA", "") or "nan") for c in row] for row in rows]
    np.testing.assert_array_equal(Table(path).read([0], [1, 2]).numbers[:-1], expected)
