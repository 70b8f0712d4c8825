from collections import Counter

import numpy as np
import pandas as pd
import pytest

import celweave
from celweave.errors import InputError
from celweave.expression.matrix.scale import take_logs
from celweave.formats.matrix import read_matrix
from celweave.formats.sample_sheet import read_design, read_sheet
from celweave.formats.series_matrix import read_samples


def group_sizes(design):
    return sorted(Counter(filter(None, design.groups)).values())


def cel_names(folder):
    return sorted(path.name for path in (folder / "cel").iterdir())


def test_hgfocus(data):
    design = read_design(data / "hgfocus/pdata.txt", cel_names(data / "hgfocus"), [])
    assert group_sizes(design) == [3, 3, 3, 3]
    assert (design.samples[11], design.groups[11]) == ("sample12", "NuGen / Insensitive")


def test_latin_square(data):
    folder = data / "latin_square"
    probesets = pd.read_csv(folder / "affy_rma.tsv.gz", sep="\t").iloc[:, 0].tolist()
    design = read_design(folder / "sampleinfo.txt", cel_names(folder), probesets)
    assert design.groups == ["group 1", "group 2"] * 3
    assert len(design.spikes) == 16
    assert design.spikes["684_at"] == [0.25, 0.5] * 3


def test_liver(data):
    path, sheet = data / "matrices/liver_expression.tsv.gz", data / "matrices/liver_traits.tsv"
    matrix = read_matrix(path, sheet=sheet)
    np.testing.assert_array_equal(matrix.values, pd.read_csv(path, sep="\t", index_col=0))
    assert np.isnan(matrix.values).sum() == 2340
    design = read_design(sheet, matrix.samples, [])
    assert len(design.numeric) == 26
    assert design.numeric["weight_g"][:2] == [38, 33.5]


def test_golub(data):
    path, sheet = data / "matrices/golub_expression.tsv.gz", data / "matrices/golub_samples.tsv"
    matrix, raw = (
        read_matrix(path, sheet=sheet),
        pd.read_csv(path, sep="\t", index_col=0).to_numpy(),
    )
    take_logs(matrix.values)
    assert np.isfinite(matrix.values).all()
    assert len(np.unique(matrix.values)) == len(np.unique(raw))
    np.testing.assert_allclose(matrix.values[raw > 2000], np.log2(raw[raw > 2000]), atol=0.01)
    design = read_design(sheet, matrix.samples, [])
    assert Counter(design.categorical["ALL.AML"]) == {"ALL": 47, "AML": 25}
    assert list(design.numeric) == ["pctBlasts", "PS"]


@pytest.mark.parametrize(
    ("name", "column", "first", "sizes"),
    [
        ("covdesc", "column 1", "GSM44906", []),
        ("estrogen_phenoData.txt", "filename", "low10-1", [2] * 4),
        ("estrogen_targLimma.txt", "FileName", "low10-1", [2] * 4),
        ("GSE177477_targets.csv", "fileNames", "GSM5374839_S1", [11, 18, 18]),
        ("GSE3311_series_matrix.txt.gz", "file", "GSM74493", [3, 3]),
        ("E-MEXP-31.sdrf.txt", "file", "SG2_u34a", [4] * 5),
        ("E-AFMX-1.sdrf.txt", "file", "s2", [2, 2, 2, 3, 6]),
    ],
)
def test_sample_tables(data, name, column, first, sizes):
    path = data / "sample_tables" / name
    design = read_design(path, read_sheet(path)[column].tolist(), [])
    assert (design.samples[0], group_sizes(design)) == (first, sizes)


def test_a_series_matrix_as_a_source(data):
    path = data / "sample_tables/GSE3311_series_matrix.txt.gz"
    matrix = read_matrix(path)
    assert matrix.values.shape == (15923, 6)
    assert matrix.values[0, 0] == pytest.approx(3683, abs=1)
    assert [(s.platform, s.cel_files) for s in read_samples(path)] == [
        ("GPL341", [f"{gsm}.CEL.gz"]) for gsm in matrix.samples
    ]


@pytest.mark.parametrize("sheet", [None, "ClinicalTraits.csv"])
def test_the_wgcna_tutorials_matrix_as_it_is(data, sheet):
    folder = data / "tutorial"
    matrix = read_matrix(folder / "LiverMale3600.csv.gz", sheet=sheet and folder / sheet)
    assert matrix.values.shape == (3600, 124)
    assert (matrix.genes[1], matrix.symbols[1], matrix.samples[0]) == (
        "MMT00000046",
        "Mast2",
        "F2_4",
    )


@pytest.mark.parametrize(
    "name", ["matrices/liver_traits.tsv", "matrices/flu_samples.tsv", "tutorial/ClinicalTraits.csv"]
)
def test_real_sheets_are_not_taken_for_matrices(data, name):
    with pytest.raises(InputError, match="looks like a sample sheet"):
        read_matrix(data / name)


@pytest.mark.slow
def test_the_tutorials_files_give_a_module_that_follows_weight(data):
    files = (data / "tutorial" / name for name in ("LiverMale3600.csv.gz", "ClinicalTraits.csv"))
    network = celweave.coexpression(*files)
    assert (len(network.genes), len(network.eigengenes)) == (3600, 124)
    weights = pd.read_csv(data / "tutorial/ClinicalTraits.csv", index_col="Mice")["weight_g"]
    assert network.eigengenes.set_index("sample").corrwith(weights).abs().max() > 0.4
