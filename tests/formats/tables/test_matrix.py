import numpy as np
import pytest

from celweave.errors import InputError
from celweave.formats.matrix import read_matrix
from celweave.formats.results import write_matrix
from tests.formats.tables.record import get_exclusions
from tests.formats.tables.ways_to_save import ALL_WAYS, delimited
from tests.study.sources.stand_in import series_matrix

VALUES = np.random.default_rng(0).normal(7, 2, (9, 4)).round(2)
VALUES[2, 1] = VALUES[4, 3] = np.nan
GENES = ["001", "NA", "é x", *(f"g{i}" for i in range(6))]
SAMPLES = ["s1", "s 2", "007", "39"]


def rows_of(values=VALUES, genes=GENES, samples=SAMPLES, corner="gene"):
    cells = [["NA" if np.isnan(v) else str(v) for v in row] for row in values]
    return [[corner, *samples], *([gene, *row] for gene, row in zip(genes, cells, strict=True))]


def check(matrix, values=VALUES, genes=GENES, samples=SAMPLES):
    assert (matrix.genes, matrix.samples) == (genes, samples)
    np.testing.assert_array_equal(matrix.values, values)


@pytest.mark.parametrize("way", ALL_WAYS)
def test_every_way_of_saving_gives_the_same_matrix(saved, way):
    check(read_matrix(saved(ALL_WAYS[way](rows_of()))))


def test_our_own_expression_table_reads_back(tmp_path):
    genes, symbols = ["=a", "-b", *GENES[2:]], ["", "@x", "A /// B", *"CDEFGH"]
    samples = ["+s", *SAMPLES[1:]]
    write_matrix(tmp_path / "own.tsv", {"probeset": genes, "symbol": symbols}, samples, [VALUES])
    matrix = read_matrix(tmp_path / "own.tsv")
    check(matrix, genes=genes, samples=samples)
    assert matrix.symbols == symbols


def test_annotation_and_statistics_are_not_samples(saved):
    rows = [
        [row[0], *extra[:3], *row[1:], *extra[3:]]
        for i, row in enumerate(rows_of())
        for extra in [
            ["kinase", 7157 + i, "" if i < 4 else "TP53", "P", 0.01]
            if i
            else ["Title", "EntrezID", "Gene Symbol", "call", "s1 Detection p-value"]
        ]
    ]
    matrix = read_matrix(
        saved(delimited([*rows, ["Total", "", "", "", *np.nansum(VALUES, axis=0), "", 1]]))
    )
    check(matrix)
    assert matrix.symbols == [""] * 3 + ["TP53"] * 6
    assert list(get_exclusions(matrix)) == [
        "Title",
        "call",
        "EntrezID",
        "s1 Detection p-value",
        "Total",
    ]


def test_a_gct_file_and_entrez_ids_as_names(saved):
    rows = [
        [row[0], "na" if i else "Description", *row[1:]]
        for i, row in enumerate(rows_of(corner="Name"))
    ]
    check(read_matrix(saved("#1.2\n9\t4\n" + delimited(rows))))
    ids = [str(i) for i in (1, 2, 9, 10, 12, 13, 14, 15, 16)]
    check(read_matrix(saved(delimited(rows_of(genes=ids, corner="")))), genes=ids)


def test_a_transposed_matrix_is_noticed(saved):
    def transposed(values=VALUES, genes=GENES, samples=SAMPLES, corner=""):
        return saved(delimited(rows_of(values.T, samples, genes, corner)))

    sheet = saved("id\n" + "\n".join(SAMPLES), "sheet.txt")
    check(read_matrix(transposed(corner="gene"), sheet=sheet))
    check(read_matrix(transposed(corner="sample")))
    check(read_matrix(transposed(), genes_in="columns"))
    probesets = [f"{i}_at" for i in range(9)]
    check(read_matrix(transposed(genes=probesets)), genes=probesets)
    many, names = np.tile(VALUES, (120, 1)), [f"g{i}" for i in range(1080)]
    matrix = read_matrix(transposed(many, names, corner="gene"))
    check(matrix, many, names)
    assert "transposed" in matrix.notes[0]
    with pytest.raises(InputError, match=r"either could be the genes.*matrix\.genes_in"):
        read_matrix(transposed())


@pytest.mark.parametrize("corner", ["sample", "Sample ID", "patient"])
def test_a_corner_that_contradicts_the_shape_is_asked_about(saved, corner):
    path = saved(delimited(rows_of(corner=corner)))
    with pytest.raises(InputError, match=r"in its corner.*matrix\.genes_in"):
        read_matrix(path)
    check(read_matrix(path, genes_in="rows"))
    check(read_matrix(path, genes_in="columns"), VALUES.T, SAMPLES, GENES)
    check(read_matrix(path, sheet=saved("id\n" + "\n".join(SAMPLES), "sheet.txt")))


def test_a_corner_that_labels_the_header_yields_to_the_names_or_to_many_rows(saved):
    samples = [f"Sample_{i}" for i in range(4)]
    check(read_matrix(saved(delimited(rows_of(samples=samples, corner="sample")))), samples=samples)
    many, names = np.tile(VALUES, (120, 1)), [f"g{i}" for i in range(1080)]
    matrix = read_matrix(saved(delimited(rows_of(many, names, corner="sample"))))
    check(matrix, many, names)
    assert "rows were taken as the genes" in matrix.notes[0]


def test_few_genes_in_many_samples_stay_in_rows(saved):
    check(
        read_matrix(saved(delimited(rows_of(VALUES.T, SAMPLES, GENES)))), VALUES.T, SAMPLES, GENES
    )


def test_repeated_blank_and_converted_names_and_odd_values(saved):
    text = "gene,a,b,c|-,-,-,-|X,1,2,|X,3,-Inf,|X (2),5,6,|,7,8,|2-Sep,#DIV/0!,null,|"
    matrix = read_matrix(saved(text.replace("|", "\n")))
    values = [[1, 2], [3, np.nan], [5, 6], [7, 8], [np.nan, np.nan]]
    check(matrix, values, ["X", "X (3)", "X (2)", "row 6", "2-Sep"], ["a", "b"])
    assert get_exclusions(matrix) == {"c": "no numbers"}
    for said in (
        "have no name",
        "1 infinite",
        "look like dates (2-Sep)",
        "Repeated gene names",
    ):
        assert said in " ".join(matrix.notes)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("gene,a,a|x,1,2|y,3,4", "same name: a"),
        ("gene,a,b|x,1,2|y,3,4|z,5", "Row 4 has 2 of the header's 3 cells"),
        ("gene,a,b|x,1,2|y,3,4|z,5,low", "'low' in row 4, column 'b'"),
        ("gene,a,b|x,1,low|y,3,4|z,5,6|w,7,8", "'low' in row 2, column 'b'"),
        ("gene,a,,c|x,1,2,3|y,3,4,5", "Column 3 has values but no name"),
        ("x,1.5,2|y,3.5,4|z,5,6", "first row holds values"),
        ("1_at,15,2|2_at,35,4|3_at,5,6", "first row holds values"),
        ("s1,s2,s3|15,2,7|35,4,9", "first column holds values"),
        ("a,b|1.5,2|3.5,4", "first column holds values"),
        ("file,group|a.CEL,x|b.CEL,y", "No column holds numbers"),
        ("gene,a,b", "no rows"),
        ("gene,a,b|x,NA,NA|y,,", "Every value is missing"),
    ],
)
def test_refusals(saved, text, cause):
    with pytest.raises(InputError, match=cause):
        read_matrix(saved(text.replace("|", "\n")))


def test_a_series_matrix(saved):
    samples = {"GSM1": ["a: b\rc"], "GSM2": []}
    text = series_matrix("GPL1", samples, rows=['"1_at"\t1.5\tnull', "7892501\tNULL\t3"])
    check(
        read_matrix(saved(text)), [[1.5, np.nan], [np.nan, 3]], ["1_at", "7892501"], list(samples)
    )
    with pytest.raises(InputError, match="cut short"):
        read_matrix(saved(text[:-26]))
    with pytest.raises(InputError, match=r"no rows of values.*accession"):
        read_matrix(saved(series_matrix("GPL1", samples)))
