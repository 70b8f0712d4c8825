import gzip

import pytest

from celweave.errors import InputError
from celweave.formats.gmt import GeneSet, read_gmt
from tests.formats.tables.ways_to_save import workbook
from tests.study.sources.stand_in import zip_of

PLAIN = "GO:0001\tone, first\tA\tB\tC\nGO:0002\ttwo\tB\n"
SETS = [GeneSet("GO:0001", "one, first", ["A", "B", "C"]), GeneSet("GO:0002", "two", ["B"])]
FILES = {
    "a.gmt": PLAIN.encode(),
    "a.gmt.gz": gzip.compress(PLAIN.replace("\n", "\r\n").encode()),
    "a.gmt.zip": zip_of({"sets/a.gmt": PLAIN, "README": "a\tb\tc"}),
    "utf16.txt": PLAIN.encode("utf-16"),
    "a.xlsx": workbook([line.split("\t") for line in PLAIN.splitlines()]),
    "padded.txt": b'My sets\t\t\n\nGO:0001\t"one, first"\tA \tB\tC\nGO:0002\ttwo\tB\t\t\n',
    "a.csv": b'GO:0001,"one, first",A,B,C\nGO:0002,two,B,,\n',
    "german.csv": b"GO:0001;one, first;A;B;C\nGO:0002;two;B;;\n",
    "untidy.gmt": f"# a\tb\tc\n{PLAIN.replace('C', 'C,1.0')}empty\tna\n{PLAIN[-14:]}".encode(),
}


@pytest.mark.parametrize("name", FILES)
def test_each_way_of_saving(tmp_path, name):
    (tmp_path / name).write_bytes(FILES[name])
    assert read_gmt(tmp_path / name) == SETS


@pytest.mark.parametrize(
    ("fields", "set_id", "name"),
    [
        ("HALLMARK_HYPOXIA\thttps://example.invalid/cards/1", *["HALLMARK_HYPOXIA"] * 2),
        ("Peptide chain elongation\tR-HSA-156902", "R-HSA-156902", "Peptide chain elongation"),
        ('"Unclosed quote\tna', *['"Unclosed quote'] * 2),
        ("Ribosome\tcustom", "Ribosome", "Ribosome"),
    ],
)
def test_the_leading_fields_of_each_publisher(tmp_path, fields, set_id, name):
    (tmp_path / "a.gmt").write_text(f"{fields}\tA\tB\nOther\tcustom\tC\n")
    assert read_gmt(tmp_path / "a.gmt")[0] == GeneSet(set_id, name, ["A", "B"])


@pytest.mark.parametrize(
    ("text", "cause"), [("set\tgene\na\tB\n", "no gene set"), ("a\tb\tC\n\td\tE\n", "line 2")]
)
def test_what_is_no_gmt(tmp_path, text, cause):
    (tmp_path / "a.gmt").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_gmt(tmp_path / "a.gmt")
