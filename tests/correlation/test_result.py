"""`Correlation`, from a results folder and from memory."""

import pickle
import shutil

import numpy as np
import pytest

from celweave.correlation import stored
from celweave.correlation.biweight.matrix import Correlator
from celweave.correlation.in_memory import correlate
from celweave.correlation.result import Correlation
from celweave.correlation.tables import FlagCounts, Summary
from celweave.errors import InputError
from celweave.settings.network import NetworkSettings
from celweave.store.expression import Expression
from tests.correlation.plain import messy
from tests.correlation.support import run_stage

GENES = ["001", "NA", *(f"g{i}" for i in range(2, 530))]
SAMPLES = ["$<b>", *(f"{i:02}" for i in range(1, 16))]
VALUES = messy(len(GENES), len(SAMPLES))
VALUES[::4, 0] += 40
VALUES[5], VALUES[520] = 1, VALUES[3]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return run_stage(tmp_path_factory.mktemp("out"), VALUES, genes=GENES, samples=SAMPLES).folder


def in_memory(**settings):
    expression, symbols = Expression(GENES, SAMPLES, VALUES), [gene.upper() for gene in GENES]
    return correlate(expression, symbols, NetworkSettings(**settings), threads=2)


def test_memory_gives_the_files_of_the_steps(folder, tmp_path):
    parts = (*Correlation.UNUSUAL, *Correlation.FLAGGED)
    in_memory().save(tmp_path, Correlation.stored, *parts)
    for part in parts:
        assert (tmp_path / part.path).read_bytes() == (folder / part.path).read_bytes()
    assert Correlation(tmp_path).matrix().equals(Correlation(folder).matrix())
    assert Correlation(tmp_path).stored.attributes == Correlation(folder).stored.attributes


def test_the_matrix_comes_whole_or_by_gene(folder):
    for result in Correlation(folder), in_memory():
        whole = result.matrix()
        assert np.array_equal(whole, Correlator(VALUES).matrix(), equal_nan=True)
        assert list(whole.index) == list(whole.columns) == GENES
        for genes in ["g529", "001", "g529"], []:
            assert result.matrix(genes).equals(whole.loc[genes])
        assert pickle.loads(pickle.dumps(result)).matrix("NA").equals(whole.loc[["NA"]])
        whole.iloc[0, 0] = 0
        assert result.matrix("001").iloc[0, 0] == 1
        with pytest.raises(InputError, match="no row is 'TP53'"):
            result.matrix(["001", "TP53"])


def test_only_the_rows_asked_for_are_read(folder, monkeypatch):
    read_rows, shapes = stored.read_rows, []

    def watched(*arguments):
        block = read_rows(*arguments)
        shapes.append(block.shape)
        return block

    monkeypatch.setattr(stored, "read_rows", watched)
    result = Correlation(folder)
    repr(result), result.matrix(["g520", "001"])
    assert shapes == [(2, len(GENES))]


def test_it_shows_itself_and_its_figures_without_the_work_folder(folder, tmp_path):
    assert "Pearson's correlation differs by more than 0.5 in" in repr(Correlation(folder))
    result = Correlation(shutil.copytree(folder / "network", tmp_path / "network").parent)
    assert "530 genes on 16 samples, by biweight at breakdown 0.2" in repr(result)
    assert "Suspect samples: $&lt;b&gt;" in result._repr_html_()
    assert len(result.plot_flagged_pairs().axes) == 8
    assert len(result.plot_flagged_samples().axes[0].patches) == len(SAMPLES)


def test_without_flags_a_figure_gives_the_reason():
    result = in_memory(correlation="pearson")
    assert "by pearson;" in repr(result)
    with pytest.raises(InputError, match="correlation: biweight"):
        result.plot_flagged_pairs()


def test_the_records_of_release_0_1_open(tmp_path):
    (tmp_path / "work/network").mkdir(parents=True)
    (tmp_path / "work/network/correlation.json").write_text(
        """{"estimator": "biweight", "samples": 9, "breakdown": 0.2, "tuning_constant": 5.07,
        "device": "cpu", "genes": 3, "pairs": 3, "unusual_genes": {"missing_values": 1},
        "unusual_pairs": {"collinear": 0}, "notes": []}"""
    )
    (tmp_path / "work/network/flagged.json").write_text(
        """{"compared": true, "threshold": 0.5, "pairs": 3, "flagged": 2, "listed": 2,
        "examined": 2, "suspects": []}"""
    )
    result = Correlation(tmp_path)
    assert result.summary == Summary("biweight", 0.2, 9, {"missing_values": 1}, {"collinear": 0})
    assert result.flag_counts == FlagCounts(0.5, 3, 2, 2)
