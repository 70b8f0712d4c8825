import gzip

import pytest

from celweave.errors import InputError
from celweave.formats.design import Design
from celweave.formats.sample_names import sample_name
from celweave.formats.sample_sheet import read_design, read_sheet
from tests.formats.tables.record import get_exclusions
from tests.formats.tables.ways_to_save import ALL_WAYS, delimited
from tests.study.sources.stand_in import series_matrix

FILES = ["a.CEL", "b.cel.gz", "c.CEL", "d.CEL"]
ROWS = [
    ["file", "group", "site", "weight", "exclude", "1024_at"],
    ["c.CEL", "drug", "Genève sud", "30.25", "no", "512"],
    ["a.CEL", "none", "Genève sud", "31.5", "no", "0.25"],
    ["d.CEL", "drug", "Bern", "29", "yes", "512"],
    ["b.CEL", "none", "Bern", "NA", "no", "0"],
]


@pytest.fixture
def design(saved):
    def read(text, names=FILES, probesets=(), **options):
        return read_design(saved(text.replace("|", "\n")), names, probesets, **options)

    return read


@pytest.mark.parametrize("way", ALL_WAYS)
def test_every_way_of_saving_gives_the_same_design(saved, way):
    found = read_design(saved(ALL_WAYS[way](ROWS)), FILES, ["1024_at", "2_at"])
    if way == "windows-1252":
        assert "not in UTF-8" in found.notes.pop()
    assert found == Design(
        samples=["a", "b", "c", "d"],
        excluded=[False, False, False, True],
        groups=["none", "none", "drug", None],
        categorical={
            "group": ["none", "none", "drug", None],
            "site": ["Genève sud", "Bern", "Genève sud", None],
        },
        numeric={"weight": [31.5, None, 30.25, None]},
        spikes={"1024_at": [0.25, 0, 512, None]},
        notes=[],
    )


def test_included(saved):
    kept = read_design(saved(delimited(ROWS)), FILES, ["1024_at"]).included()
    assert (kept.samples, kept.spikes["1024_at"]) == (["a", "b", "c"], [0.25, 0, 512])


def test_without_a_sheet():
    assert read_design(None, FILES, []).samples == ["a", "b", "c", "d"]
    assert [sample_name(n) for n in ("x/a.b.Cel.GZ", "WT/1", "cel")] == ["a.b", "WT/1", "cel"]
    with pytest.raises(InputError, match=r"'a\.CEL' and 'a\.CEL\.gz' share the sample name"):
        read_design(None, ["a.CEL", "a.CEL.gz"], [])


@pytest.mark.parametrize(
    ("names", "cells"),
    [
        (["001.CEL", "1.CEL", "NA.CEL"], ["001", "1", "NA"]),
        (["a.CEL", "A.CEL", "b.CEL.gz"], ["a", "A.cel.gz", "B.CEL"]),
        (["GSM1_x.CEL.gz", "GSM12.CEL", "gsm123_y.cel"], ["GSM1", "GSM12", "GSM123"]),
        (["GSM1", "GSM2", "GSM3"], ["GSM1_a.CEL.gz", "GSM2_b.CEL.gz", "GSM3.CEL"]),
        (["a.CEL", "b.CEL", "c.CEL"], ["raw/a.CEL", "C:\\data\\b.CEL", "./c.CEL"]),
        (["X1.a", "X39", "b.c"], ["1-a", "39.0", "b c"]),
        (["e\u0301.CEL", "$(x) {y}.CEL", "=z.CEL"], ["é", "$(x) {y}", "'=z"]),
    ],
)
def test_rows_are_joined_on_text(saved, names, cells):
    rows = [["anything", "group"], *reversed([[cell, f"g{i}"] for i, cell in enumerate(cells)])]
    assert read_design(saved(delimited(rows)), names, []).groups == ["g0", "g1", "g2"]


def test_row_numbers_are_not_taken_for_numbered_samples(design):
    assert design(",sample,group|1,2,x|2,3,y|3,1,z", ["1", "2", "3"]).groups == ["z", "x", "y"]
    with pytest.raises(InputError, match="both name the arrays, but disagree"):
        design("cage,mouse|1,2|2,3|3,1", ["1", "2", "3"])


def test_all_problems_come_at_once_with_the_nearest_match(design):
    with pytest.raises(InputError) as raised:
        design(
            "file,exclude,1_at|liver1,,1|liver2,maybe,2|livr3,,3|liver1,,4|kidney,,ten|old,yes,1",
            ["liver1.CEL", "liver2.CEL", "liver3.CEL", "kidney.CEL"],
            ["1_at"],
        )
    found = [str(error) for error in raised.value.errors]
    expected = [
        "'maybe' in row 3",
        "Rows 2 and 5 both describe 'liver1.CEL'",
        "Row 4 names 'livr3', which is not in the source. Did you mean 'liver3.CEL'?",
        "no row for 'liver3.CEL'. Did you mean 'livr3'?",
        "'ten' in row 6",
    ]
    assert all(part in message for part, message in zip(expected, found, strict=True))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a.CEL,x|b.CEL,x|c.CEL,y|d.CEL,y", "add a header"),
        ("id,group|p,x|q,y", "No column names the arrays"),
        ("file,group", "no rows"),
        ("file,exclude|a,1|b,TRUE|c,x|d,Yes", "Every array is excluded"),
        ("file,sample|a,s|b,s|c,t|d,u", "share the sample name 's'"),
        ("file,group,Group|a,1,1|b,1,2|c,2,2|d,2,2", "Two columns are named"),
        ("file,1_at|a,-1|b,1|c,1|d,1", "negative concentration"),
        ("file\tdose|a\t1,250|b\t2|c\t3|d\t4", "could be 1.25 or 1250"),
    ],
)
def test_refusals(design, text, cause):
    with pytest.raises(InputError, match=cause):
        design(text, probesets=["1_at"])


def test_every_compression_that_is_read_is_dropped_from_the_name(design):
    found = design("file|a|b|c", names=["a.CEL.bz2", "b.cel.xz", "c.CEL.gz.gz"])
    assert found.samples == ["a", "b", "c"]


def test_a_column_taken_for_a_numbering_by_its_values_alone_is_reported(design):
    found = design("file,group,day,mouse_id|a,x,2,1|b,x,1,2|c,y,4,3|d,y,3,4")
    assert not found.numeric
    reason = "an identifier: it numbers the samples"
    assert get_exclusions(found) == {
        "day": f"{reason}; count from 0 to test it",
        "mouse_id": reason,
    }


def test_the_sample_column_gives_names(design):
    assert design("Sample,File|001,a|,b|NA,c|<b>,d").samples == ["001", "b", "NA", "<b>"]


def test_another_chips_files_need_no_row_and_no_name_of_their_own(design):
    found = design("file,sample|a,s|b,t|c,s", unused={"c.CEL", "d.CEL"})
    assert found.included().samples == ["s", "t"]


def test_replicates_agree_in_every_column_but_identifiers(design):
    found = design(
        "file,label,mouse_id,Rep,diet,hours|a,p,17,1,fat,2|b,q,4,2,fat,2|c,r,9,1,fat,8|d,s,6,1,lean,8"
    )
    assert found.groups == ["fat / hours 2", "fat / hours 2", None, None]
    assert (list(found.categorical), list(found.numeric)) == (["diet"], ["hours"])
    assert "agree in diet and hours count as replicates" in found.notes[0]
    assert design("file,diet,dose|a,fat,1|b,fat,2|c,fat,4|d,fat,8").groups == [None] * 4
    assert design("file|a|b|c|d").groups == [None] * 4


def test_levels(design):
    found = design("file,group,locus,ER|a,Ctrl,AA,+|b,ctrl.,Aa,-|c,Ctrl,aa,-|d,1,aa,NA")
    assert found.categorical == {
        "group": ["Ctrl", "Ctrl", "Ctrl", "1"],
        "locus": ["AA", "Aa", "aa", "aa"],
        "ER": ["+", "-", "-", None],
    }
    assert found.notes[0] == "In the sheet's column group, 'ctrl.' is read as 'Ctrl'."
    assert "'AA', 'Aa' and 'aa' are separate levels" in found.notes[1]


def test_a_censored_measurement_takes_its_limit(design):
    found = design("file,age|a,31|b,45|c,52|d,>90|e,28|f,60", list("abcdef"))
    assert found.numeric["age"] == [31, 45, 52, 90, 28, 60]
    assert ">90" in found.notes[0]


def test_a_word_in_the_first_row_does_not_make_it_the_header(design):
    found = design(",age|a,>90|b,45|c,52|d,31|e,28|f,60", list("abcdef"))
    assert found.numeric["age"] == [90, 45, 52, 31, 28, 60]


def test_spikes_as_r_spells_them(design):
    text = "file,X1024_at,AFFX.BioB.5_at,9_at|a,1,2,3|b,1,2,3|c,2,2,3|d,2,2,3"
    found = design(text, probesets=["1024_at", "AFFX-BioB-5_at"])
    assert list(found.spikes) == ["1024_at", "AFFX-BioB-5_at"]
    assert get_exclusions(found) == {"9_at": "not a probeset of this layout"}


def test_a_series_matrix_is_read_by_key(saved):
    samples = {
        "GSM1": ["Age: 30", "group: a\rb", "drug: x", "drug: y: 5 µM"],
        "GSM2": ["group: c", "age: 41", "a smoker"],
    }
    text = series_matrix("GPL1", samples)
    sheet = read_sheet(saved(gzip.compress(text.encode())))
    assert sheet.iloc[:, 4:].to_dict("list") == {
        "Age": ["30", "41"],
        "group (submitted)": ["a b", "c"],
        "drug": ["x; y: 5 µM", ""],
        "characteristics": ["", "a smoker"],
    }
    for cut in (text.index("!series_matrix_table_end"), text.index("!Sample_platform_id")):
        with pytest.raises(InputError, match="cut short"):
            read_sheet(saved(text[:cut]))


def test_an_sdrf_with_its_traps(saved):
    header = "Source Name|Characteristics [age]|Unit[time]|Protocol REF|Protocol REF"
    text = f"{header}|Array Data File|FactorValue [Age]\n"
    text += (
        "p|1|day|x|y|a.CEL|1\nq|2|day|x|y|a.CEL|2\nr\xe9|3|week|x|y|b.CEL|3\ns|4|day|x|y|c.txt|4\n"
    )
    sheet = read_sheet(saved(text.replace("|", "\t").encode("latin-1")))
    assert sheet[["file", "age", "age unit"]].to_numpy().tolist() == [
        ["a.CEL", "1; 2", "day"],
        ["b.CEL", "3", "week"],
    ]
    with pytest.raises(InputError, match="Array Data File"):
        read_sheet(saved("Source Name\tArray Design REF\ns\tA-AFFY-1\n"))


@pytest.mark.parametrize("name", ["probeset", "Symbol", "gene"])
def test_a_sample_cannot_be_named_as_a_column_of_the_results(design, name):
    with pytest.raises(InputError, match=r"heads a column of the results.*`sample` column"):
        read_design(None, ["a.CEL", f"{name}.CEL"], [])
    with pytest.raises(InputError, match=f"'b.cel.gz' has the sample name '{name}'"):
        design(f"file,sample|a,s|b,{name}|c,t|d,u")
    assert design(f"file,sample|a,s|{name},t", names=["a.CEL", f"{name}.CEL"]).samples == ["s", "t"]


def test_the_sheet_is_not_blamed_when_no_array_is_of_the_wanted_chip(design):
    files = {"a.CEL", "b.cel.gz", "c.CEL", "d.CEL"}
    assert design("file,group|a,x|b,x|c,y|d,y", unused=files).excluded == [True] * 4
    with pytest.raises(InputError, match="Every array is excluded"):
        design("file,exclude|a,yes", unused=files - {"a.CEL"})


@pytest.mark.parametrize(
    ("names", "cells"),
    [
        (["out/s1/Aligned.bam", "out/s2/Aligned.bam", "out/s11/Aligned.bam"], ["s1", "s2", "s11"]),
        (["WT_1_S7_L001.bam", "WT_2_S8_L002.bam", "KO_1_S9.bam"], ["WT_1", "wt-2", "KO 1"]),
        (["s1", "s2", "s11"], ["s1.fastq.gz", "s2.fastq.gz", "s11.fastq.gz"]),
    ],
)
def test_names_join_without_a_programs_folder_or_suffix(saved, names, cells):
    rows = [["sample", "group"], *reversed([[cell, f"g{i}"] for i, cell in enumerate(cells)])]
    found = read_design(saved(delimited(rows)), names, [])
    assert found.groups == ["g0", "g1", "g2"]
    assert found.samples == [min(pair, key=len) for pair in zip(names, cells, strict=True)]


def test_a_sheet_selects_a_subset_only_if_asked(design):
    with pytest.raises(InputError, match=r"no row for 'b\.cel\.gz'.*subset=true"):
        design("file,group|a,x|c,x|d,y")
    found = design("file,group|a,x|c,x|d,y", subset=True)
    assert found.included().samples == ["a", "c", "d"]
    assert get_exclusions(found) == {"b": "not in the sheet"}


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["31 cm", "34cm", "3.5 cm", "40 CM"], [31, 34, 3.5, 40]),
        (["1 year", "20 years", "35 years", "n/a"], [1, 20, 35, None]),
        (["5%", "7%", "11%", "unknown"], [5, 7, 11, None]),
        (["3 months", "2 years", "5 days", "7 weeks"], None),
        (["10 mg", "10 mg", "20 mg", "20 mg"], None),
    ],
)
def test_numbers_with_one_unit(design, cells, values):
    found = design("file,size|" + "|".join(map(",".join, zip("abcd", cells, strict=True))))
    assert found.numeric.get("size") == values
    assert "size" in [item.name for item in found.items]


@pytest.mark.parametrize("packed", ["age: {}; sex: {}", "age={}, sex={}", "Age: {} | Sex: {};"])
def test_traits_that_geo_packs_into_one_field(saved, packed):
    samples = {"GSM1": [packed.format(31, "M")], "GSM2": [packed.format(45, "F")]}
    sheet = read_sheet(saved(series_matrix("GPL1", samples)))
    assert sheet.iloc[:, 4:].to_numpy().tolist() == [["31", "M"], ["45", "F"]]


def test_text_whose_encoding_is_a_guess_is_quoted_in_a_note(saved):
    text = "file,group\na,Zürich\nb,Zürich\nc,Bern\nd,Bern\n"
    assert read_design(saved(text), FILES, []).notes == []
    for encoding, word in ("cp1252", "Zürich"), ("mac_roman", "ZŸrich"):
        (note,) = read_design(saved(text.encode(encoding)), FILES, []).notes
        assert f"If {word!r} is misspelt" in note


@pytest.mark.parametrize(
    ("genes", "header", "cause"),
    [
        (5, list("abcd"), "looks like an expression matrix"),
        (1500, [f"s{i}" for i in range(12)], "looks like an expression matrix"),
        (4000, [f"s{i}" for i in range(600)], "may have 2,000,000 cells"),
    ],
)
def test_a_matrix_given_as_the_sheet(saved, genes, header, cause):
    text = "\t".join(["gene", *header]) + ("\ng" + "\t1" * len(header)) * genes
    with pytest.raises(InputError, match=f"{cause}.*as the source"):
        read_design(saved(text), FILES, [])
