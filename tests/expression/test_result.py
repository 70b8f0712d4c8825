"""A results folder's expression, from Python."""

import shutil

import numpy as np
import pandas as pd
import pytest

from celweave import InputError
from celweave.expression.result import StudyExpression
from celweave.simulate.study import simulate_study
from tests.commands import celweave, study_flags

pytestmark = pytest.mark.slow


def test_matrices_are_read_by_method_and_gene_without_the_work_folder(tmp_path):
    study = simulate_study(tmp_path, "plain", n_arrays=3, n_probesets=100)
    flags = ["--annotation", study.annotation, "--set", "normalization.methods=[scaling]"]
    celweave("run", *study_flags(study), *flags, "--out", tmp_path / "out", "--until", "expression")
    shutil.rmtree(tmp_path / "out/work")
    result = StudyExpression(tmp_path / "out")
    assert (result.methods, result.primary) == (["scaling"], "scaling")
    assert "100 probesets in 3 samples" in repr(result)

    table = pd.read_csv(tmp_path / "out/expression/scaling.tsv", sep="\t", index_col=0)
    pd.testing.assert_frame_equal(result.matrix(), table[result.samples], atol=1e-6)
    symbol = result.genes["gene"].iloc[-1]
    rows = table.index[table["symbol"] == symbol].tolist()
    assert result.matrix(genes=[symbol.lower(), table.index[0]]).index.tolist() == [
        *rows,
        table.index[0],
    ]
    drawn = result.plot_gene(symbol).axes[0].lines[0].get_ydata()
    np.testing.assert_array_equal(drawn, result.matrix().loc[rows[0]])
    with pytest.raises(InputError, match="It has: scaling"):
        result.matrix("quantile")
    with pytest.raises(InputError, match="not a gene of this study"):
        result.matrix(genes="nonsense")


def test_a_matrix_source_gives_its_values_as_analysed(tmp_path):
    values = pd.DataFrame(np.random.default_rng(1).normal(8, 1, (50, 4)), columns=list("abcd"))
    values = values.add_prefix("g", axis=0).rename_axis("gene")
    values.to_csv(tmp_path / "matrix.csv")
    celweave("run", tmp_path / "matrix.csv", "--out", tmp_path / "out", "--until", "expression")
    result = StudyExpression(tmp_path / "out")
    assert (result.methods, result.primary) == ([], None)
    pd.testing.assert_frame_equal(result.matrix(), values)
