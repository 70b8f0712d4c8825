"""Seeded property tests: names, order, encoding and separator change no result."""

import numpy as np
import pandas as pd
from hypothesis import example, given, settings
from hypothesis import strategies as st

import celweave
from tests.formats.tables.studies import (
    TWO_GROUPS,
    analyse_column,
    make_sheet,
    name_replicates,
    simulate_logs,
)

WORDS = [
    *("TGFβ", "IFNγ", "α", "Δ9", "+/+", "+/-", "-/-", "+", "-", "10 µM", "5 uM", "1 uM", "2 uM"),
    *("20 uM", "24h", "37°C", "50%", "<5", "intensity", "signal", "counts", "TPM", "null", "FC"),
    *("mean", "ratio", "length", "total", "B", "pvalue", "vehicle", "none", "Start", "age", "WT"),
]
SAMPLE_PATTERNS = ["{word}_{i}", "{word} {i}", "m{i}.{word}", "{word}_{letter}", "{letter} {word}"]


def count_roles(result):
    record = result.input_record.query("kind != 'matrix column'")
    roles = record["role"].str.replace(r".* trait", "trait", regex=True)
    return [int((roles == role).sum()) for role in ("sample", "level", "trait")]


@settings(max_examples=60)
@given(st.lists(st.sampled_from(WORDS), min_size=2, max_size=6, unique=True))
@example(["1 uM", "2 uM", "5 uM", "20 uM", "10 µM"])
def test_renaming_levels_changes_no_count(levels):
    assert count_roles(analyse_column(np.repeat(levels, 3))) == [3 * len(levels), len(levels), 1]


@settings(max_examples=100)
@given(
    st.lists(st.sampled_from(WORDS), min_size=8, max_size=8, unique=True),
    st.sampled_from([*SAMPLE_PATTERNS, "{word}"]),
    st.sampled_from(["log", "counts", "ratios"]),
)
def test_renaming_samples_loses_none_unless_they_are_named(words, pattern, scale):
    labels = words if pattern == "{word}" else np.repeat(words[:2], 4)
    names = [pattern.format(word=w, i=i % 4, letter="abcd"[i % 4]) for i, w in enumerate(labels)]
    matrix = simulate_logs(np.repeat([0, 2], 4), names)
    if scale == "counts":
        matrix = (2**matrix * np.geomspace(0.4, 2.5, 8)).round()
    elif scale == "ratios":
        matrix = (
            matrix.sub(matrix.iloc[:, :4].mean(axis=1), axis=0)
            + simulate_logs([0] * 8, names, 1) / 50
        )
    try:
        result = celweave.gene_traits(matrix, None)
    except celweave.InputError as error:
        assert any(word in str(error) for word in labels)
        assert "matrix.keep" in str(error)
    else:
        assert count_roles(result)[0] == 8


@settings(max_examples=10)
@given(
    st.randoms(),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    st.sampled_from("\t,;"),
)
def test_order_encoding_and_separator_change_no_gene_test(tmp_path_factory, random, encoding, sep):
    matrix = simulate_logs(TWO_GROUPS, name_replicates("sérum", "5µM"))
    matrix["P.Value"] = np.linspace(0, 1, len(matrix))[
        np.argsort(matrix.iloc[:, 0].to_numpy() % 0.01)
    ]
    columns = {
        "dose": ["véhicule"] * 6 + ["5 µM"] * 6,
        "sex": list("Mffm" * 3),
        "rin": range(3, 15),
    }
    sheet = make_sheet(matrix.iloc[:, :12], **columns).set_index("sample")
    expected = celweave.gene_traits(matrix, sheet, letter_case="merged").genes
    directory = tmp_path_factory.mktemp("shuffled")
    for name, table in {"matrix": matrix, "sheet": sheet}.items():
        rows, columns = (random.sample(range(size), size) for size in table.shape)
        table.iloc[rows, columns].to_csv(directory / name, sep=sep, encoding=encoding)
    actual = celweave.gene_traits(directory / "matrix", directory / "sheet", letter_case="merged")
    keys = ["trait", "level", "gene"]
    tables = (table.sort_values(keys, ignore_index=True) for table in (actual.genes, expected))
    pd.testing.assert_frame_equal(*tables, rtol=1e-8)
