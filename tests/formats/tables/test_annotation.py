import datetime
import gzip

import numpy as np
import pytest

from celweave.errors import InputError
from celweave.expression.collapse import choose_rows, row_statistic
from celweave.formats.annotation import read_annotation
from tests.formats.tables.ways_to_save import ALL_WAYS, workbook

PROBESETS = ["1_at", "2_at", "3_at", "4_at"]
SYMBOLS = ["TP53", "DDR1 /// MIR4640", "", ""]
KINDS = {
    "GEO's curated": gzip.compress(
        b"^Annotation\n!Annotation_date = Jan 01 2016\n#ID = ID\n!platform_table_begin\n"
        b"ID\tGene title\tGene symbol\tGene ID\tGO\tGO\n"
        b'2_AT\t"odd title\tMIR4640///DDR1\t780///1\t\t\n'
        b'1_at\tp53"\tTP53\t7157\t\t\n3_at\t\t\t\t\t\n'
        b"!platform_table_end\n"
    ),
    "a family SOFT file": (
        "^DATABASE = GeoMiame\r\n^PLATFORM = GPL1\r\n!platform_table_begin\r\n"
        "ID\tGB_ACC\tGene Symbol\r\n1_at\tX1\tTP53\r\n2_at\tX2\tDDR1 /// MIR4640\r\n3_at\r\n"
        "!platform_table_end\r\n^SAMPLE = GSM1\r\n"
        "!sample_table_begin\r\nID_REF\tVALUE\r\n4_at\t1\r\n"
        "!sample_table_end\r\n"
    ),
    "gene_assignment": (
        "ID\tseqname\tgene_assignment\n"
        f"1_at\tchr17\t{' /// '.join(['NM_1 // TP53 // tumor protein // 17p13 // 7157'] * 4000)}\n"
        "2_at\tchr6\tNM_2 // DDR1 // a // 6p // 780 /// X // --- // b /// NR_3 // MIR4640 // c\n"
        "3_at\t---\t---\n"
    ),
    "NetAffx": (
        "##For information, see the README\n#%chip_type=HG-U133A\n#%genome-version=hg19\n"
        '"Probe Set ID","GeneChip Array","Gene Title","Gene Symbol"\n'
        '"1_at","U133A","p53, tumor","TP53"\n"2_at","U133A","a; b","DDR1 /// MIR4640"\n'
        '"3_at","U133A","---","---"\n'
    ),
    "AnnotationDbi": '"PROBEID" "SYMBOL"\n"1" "1_at" "TP53"\n"2" "2_at" "DDR1"\n'
    '"3" "2_at" "MIR4640"\n"4" "3_at" NA\n',
    "any two columns": "old,new\n1_at,TP53\n2_at,DDR1///MIR4640\n3_at,\n",
    "symbols first": "gene,chip id\nTP53,1_at\nDDR1 /// MIR4640,2_at\n,3_at\n",
}


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_of_table(saved, kind):
    annotation = read_annotation(saved(KINDS[kind]), PROBESETS)
    assert annotation.symbols == SYMBOLS
    assert annotation.notes == [
        "2 of 4 probesets have a gene symbol; 1 have several; 1 are not in table.txt."
    ]


@pytest.mark.parametrize("way", ALL_WAYS)
def test_every_way_of_saving(saved, way):
    rows = [["probeset", "symbol"], ["3_at", "---"], ["2_at", "DDR1///MIR4640"], ["1_at", "TP53"]]
    assert read_annotation(saved(ALL_WAYS[way](rows)), PROBESETS).symbols == SYMBOLS


def test_symbols_that_became_dates_are_reported(saved):
    dates = ["1-Mar", "Sep-02", "02. Sep", "3/1/2021", "44256", datetime.date(2021, 12, 1)]
    real = ["SEPT2", "MARCH1", "DEC1", "Oct4", "Mar-1x", "7A5"]
    rows = [[f"{i}_at", symbol] for i, symbol in enumerate([*dates, *real])]
    annotation = read_annotation(saved(workbook([["ID", "Symbol"], *rows])), [r[0] for r in rows])
    assert annotation.symbols == [""] * 6 + real
    assert "6 gene names look like dates (1-Mar" in annotation.notes[1]


def test_the_wrong_table(saved):
    with pytest.raises(InputError, match="None of the probesets, such as 'x_at'"):
        read_annotation(saved(KINDS["NetAffx"]), ["x_at"])
    assert read_annotation(saved(KINDS["GEO's curated"]), ["x_at"]).symbols == [""]
    with pytest.raises(InputError, match="Name them `probeset` and `symbol`"):
        read_annotation(saved("probeset,x,y\n1_at,1,2\n"), PROBESETS)


def test_the_probeset_with_the_highest_mean_stands_for_its_gene():
    nan = np.nan
    values = np.array([[1, 9], [6, nan], [6, 6], [20, 20], [nan, nan], [0, 0], [nan, nan], [9, 9]])
    symbols = ["A", "A", "A", "", "B", "B", "C", "A /// B"]
    statistic = np.concatenate([row_statistic(values[:3]), row_statistic(values[3:])])
    assert choose_rows(symbols, statistic).tolist() == [1, 5, 6, 7]
