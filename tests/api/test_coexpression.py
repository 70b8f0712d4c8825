"""`celweave.coexpression` against the workflow, and on what users really pass."""

from contextlib import suppress

import numpy as np
import pandas as pd
import pytest

import celweave
from celweave.api.inputs import analysis_settings, study_in_memory
from celweave.network.result import Network
from celweave.simulate.network import simulate_expression
from celweave.store.result import Table
from tests import commands
from tests.workflow.odd_studies import odd_study

QUICK = {"correlation": "pearson", "min_module_size": 10}


@pytest.fixture
def expression():
    values, _ = simulate_expression(120, 32, n_modules=2)
    return pd.DataFrame(values).add_prefix("g", axis=0).add_prefix("s")


@pytest.fixture
def sheet(expression):
    rng = np.random.default_rng(1)
    diet = ["Fat", *(["fat", "fat", "chow", None] * 8)[1:]]
    columns = {"weight": rng.normal(30, 3, 32), "diet": diet}
    return pd.DataFrame(columns, expression.columns).sample(frac=1, random_state=1)


def read(expression, samples=None, **settings):
    return study_in_memory(expression, samples, None, analysis_settings(settings))


def assert_same_files(network, results, scratch):
    parts = [getattr(Network, name) for name in network.held]
    tables = [part for part in parts if isinstance(part, Table)]
    network.save(scratch, *tables)
    assert {"nodes", "edges", "modules", "eigengenes", "module_traits"} < {t.name for t in tables}
    for table in tables:
        assert (scratch / table.path).read_bytes() == (results / table.path).read_bytes()


@pytest.mark.slow
def test_the_tables_are_the_workflows(expression, sheet, tmp_path):
    expression = (2**expression).mask(np.random.default_rng(1).random(expression.shape) < 0.01)
    expression = expression.rename(index={"g3": "AFFX-3", "g5": "g4"})
    expression.insert(0, "symbol", [f"S{i // 2}" for i in range(120)])
    sheet["exclude"] = sheet.index == "s7"
    expression.to_csv(tmp_path / "matrix.csv")
    sheet.to_csv(tmp_path / "sheet.csv")
    (tmp_path / "c.yaml").write_text("seed: 3\nnetwork: {genes: 100, min_module_size: 10}")
    flags = ["--samples", "sheet.csv", "--config", "c.yaml", "--until", "network"]
    commands.celweave("run", "matrix.csv", *flags, cwd=tmp_path)
    network = celweave.coexpression(expression, sheet, genes=100, min_module_size=10, seed=3)
    assert len(network.module_traits) == 2 * len(network.modules) > 0
    assert_same_files(network, tmp_path / "results", tmp_path / "saved")


def test_a_network_is_built_whatever_the_threads_and_the_input_is_left_alone(expression, sheet):
    linear = 2**expression
    symbols = pd.Series({"g1": "TP53", "g2": None})
    one, two = (
        celweave.coexpression(linear, sheet, symbols=symbols, threads=n, **QUICK) for n in (1, 2)
    )
    assert linear.equals(2**expression)
    np.testing.assert_allclose(one.expression, expression)
    assert "log2(x)" in repr(one)
    assert one.nodes["symbol"].tolist() == ["", "TP53", *[""] * 118]
    assert set(one.module_traits["trait"]) == {"weight", "diet"}
    assert one.correlation.matrix("g1").shape == (1, 120)
    assert one.edges.equals(two.edges)
    assert one.nodes.equals(two.nodes)


def test_a_sheet_is_joined_by_name_in_any_form(expression, sheet, tmp_path):
    sheet.to_csv(tmp_path / "sheet.csv")
    design = read(expression, str(tmp_path / "sheet.csv")).design
    assert design.numeric == {"weight": sheet["weight"][expression.columns].tolist()}
    assert set(design.categorical["diet"]) == {"chow", "fat", None}
    for form in (sheet, sheet.reset_index(names="mouse"), sheet.convert_dtypes()):
        assert read(expression, form).design == design
    assert read(expression, sheet["weight"]).design.numeric == design.numeric


def test_a_matrix_is_read_in_any_form(expression, sheet, tmp_path):
    expression.iloc[0, 0] = np.nan
    expression.to_csv(tmp_path / "matrix.csv")
    forms = [expression.T, expression.reset_index(), expression.convert_dtypes()]
    for form in [*forms, expression.astype(object), tmp_path / "matrix.csv"]:
        found = read(form, sheet).expression
        assert pd.DataFrame(found.values, found.genes, found.samples).equals(expression)
    assert read(expression.to_numpy()).expression.samples[:2] == ["0", "1"]


def test_settings_may_be_bare_or_nested():
    bare = analysis_settings({"fdr": 0.01, "genes": np.int64(50), "scale": "log", "seed": 2})
    nested = {"network": {"fdr": 0.01}, "genes": 50, "matrix.scale": "log", "seed": 2}
    assert bare == analysis_settings(nested) == analysis_settings(nested | {"genes": "50"})
    assert (bare.network.fdr, bare.network.genes, bare.matrix.scale) == (0.01, 50, "log")


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (None, {"fdr": 2}, "network.fdr: 2 is not allowed"),
        (None, {"min_size": 2}, "Did you mean 'min_module_size'"),
        (None, {"fdr": 0.1, "network": {"fdr": 0.2}}, "set twice"),
        (None, {"out": "results"}, "Use celweave.run"),
        (None, {"threads": 0}, "threads: is 0"),
        (None, {"symbols": ["A"]}, "not a list of 120"),
        (None, {"symbols": {"other": "A"}}, "names none of the genes"),
        (None, {"samples": ["a"]}, "samples: is a list"),
        (None, {"samples": "absent.csv"}, "does not exist"),
        (None, {"samples": pd.DataFrame({"id": ["s0"]})}, "- samples: There is no row for 's1'"),
        (lambda x: x.iloc[:, :7], {}, "has 7 samples"),
        (lambda x: x[:0], {}, "not a table of values"),
        (lambda x: x["s0"], {}, "not a table of values"),
        (lambda x: x.assign(note="a"), {}, "not numbers: note"),
        (lambda x: x.rename(columns={"s1": "s0"}), {}, "the same name: s0"),
        (lambda x: x.set_index("s0", append=True), {}, "MultiIndex"),
        (lambda x: 0 * x + 5, {}, "fewer than 2 genes"),
    ],
)
def test_bad_input_is_explained(expression, change, options, message):
    with pytest.raises(celweave.InputError, match=message):
        celweave.coexpression(change(expression) if change else expression, **options)


@pytest.mark.slow
@pytest.mark.filterwarnings("error::RuntimeWarning", "error::UserWarning")
@pytest.mark.parametrize("seed", [*range(12, 34), 94])  # in 94, no correlation is defined
def test_an_odd_study_is_refused_plainly_or_gives_a_whole_network(seed):
    matrix, sheet, settings = odd_study(seed)
    try:
        network = celweave.coexpression(matrix, sheet, threads=1, **settings)
    except celweave.InputError:
        return
    assert network.modules["genes"].sum() == np.count_nonzero(network.nodes["module"])
    assert network.to_anndata().shape == (len(network.eigengenes), len(network.nodes))
    assert "Co-expression network of" in network._repr_html_()
    for name in dir(network):
        if name.startswith("plot_"):
            with suppress(celweave.InputError):  # there may be nothing to draw
                assert getattr(network, name)().axes
