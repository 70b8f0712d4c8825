"""What a type checker makes of the public functions."""

import sys

import pytest

from tests.commands import ROOT, call

CALLS = """
from typing import assert_type

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from celweave.correlation.api import biweight_cor, biweight_fit

r, status = biweight_cor(np.eye(3), genes=[0], return_status=True)
assert_type(r, NDArray[np.float32])
assert_type(status, NDArray[np.uint8])
assert_type(biweight_cor([[1, 2, 3]], 0.3, threads=1), NDArray[np.float32])
assert_type(biweight_cor(pd.DataFrame(), genes="A"), pd.DataFrame)
assert_type(biweight_cor(pd.DataFrame(), return_status=True), tuple[pd.DataFrame, pd.DataFrame])
assert_type(biweight_fit([1, 2, 3], np.ones(3)).weights, NDArray[np.float64])
assert_type(biweight_fit(pd.Series(), np.ones(3)).weights, pd.Series)
biweight_cor(np.eye(3), estimator="bicor")  # type: ignore[call-overload]
"""
# pandas ships no types, and without any a checker would accept all of the above.
PANDAS = "class DataFrame: ...\nclass Series: ...\ndef __getattr__(name: str): ..."


@pytest.mark.slow
def test_the_result_has_the_type_that_the_arguments_imply(tmp_path):
    pytest.importorskip("mypy")
    (tmp_path / "calls.py").write_text(CALLS)
    (tmp_path / "pandas.pyi").write_text(PANDAS)
    (tmp_path / "mypy.ini").write_text(
        f"[mypy]\nmypy_path = {ROOT / 'src'}\nfollow_imports = silent\nwarn_unused_ignores = true"
    )
    assert "Success" in call(sys.executable, "-m", "mypy", "calls.py", cwd=tmp_path)
