"""The manual's commands run, and its generated pages and links are current."""

import os
import re
import runpy
import tomllib

import pandas as pd
import pytest

from celweave.simulate.network import simulate_expression
from celweave.simulate.study import simulate_study
from tests.commands import BIN, ROOT, call, celweave, editable_copy, study_flags
from tests.docs.generate import config_page, schema_text
from tests.oracle import run_r

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return "\n".join(
        re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.S)
    )


def shell(script, folder):
    env = os.environ | {"PATH": f"{BIN}:{os.environ['PATH']}"}
    return call("bash", "-ec", script, cwd=folder, env=env)


def test_the_settings_page_follows_the_schema():
    assert (ROOT / "docs/config.md").read_text() == config_page()
    assert (ROOT / "config/config.schema.json").read_text() == schema_text()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles]


def test_the_readme_lists_every_page():
    assert [
        page.name for page in PAGES[1:] if f"docs/{page.name}" not in PAGES[0].read_text()
    ] == []


@pytest.mark.slow
def test_the_tutorial_and_reading_its_results(tmp_path, monkeypatch):
    printed = shell(blocks("tutorial.md", "sh"), tmp_path)
    assert printed.count("] ingest") == 1
    assert printed.count("] correlate") == 2
    for name in re.findall(r"`(example/[\w./-]+)`", (ROOT / "docs/tutorial.md").read_text()):
        assert (tmp_path / name).exists()
    strong = pd.read_table(tmp_path / "example/network/module_traits.tsv").query("pearson > 0.75")
    modules = strong.groupby("trait")["module"].nunique()
    assert (modules["weight"], modules["treatment"]) == (1, 2)

    monkeypatch.chdir(tmp_path)
    (tmp_path / "example").rename("results")
    (tmp_path / "snippet.py").write_text(blocks("hdf5.md", "python"))
    python = runpy.run_path("snippet.py")
    shown = 'cat(dim(expression), expression[2, "sim02"], first_gene[[2]])'
    r = map(float, run_r(blocks("hdf5.md", "r") + shown, tmp_path).split())
    expression, first_gene = python["expression"], python["first_gene"]
    assert list(r) == pytest.approx(
        [*expression.shape, expression["sim02"].iloc[1], first_gene.iloc[1]]
    )


@pytest.mark.slow
def test_the_recipe_for_users_ci(tmp_path):
    simulate_study(tmp_path, "plain", n_arrays=4, n_probesets=200)
    assert "The results agree" in shell(blocks("reproducing.md", "sh"), tmp_path)


def write_the_architectures_files(package):
    page = (ROOT / "docs/architecture.md").read_text()
    for name, code in re.findall(r"```python\n# (\S+)\n(.*?)```", page, re.S):
        path = package / name.replace("src/celweave/", "").replace("rules/", "bundled/rules/")
        path.parent.mkdir(exist_ok=True)
        path.write_text(code)


@pytest.mark.slow
def test_a_new_analysis_is_one_folder_one_rule_file_and_its_settings(tmp_path):
    package, env = editable_copy(tmp_path)
    write_the_architectures_files(package)
    field = "    busiest: BusiestSettings = field(default_factory=BusiestSettings)\n"
    for name, before, line in [
        ("bundled/Snakefile", 'include: "rules/targets.smk"', 'include: "rules/busiest.smk"\n'),
        ("settings/run.py", "    blocks:", field),
        ("settings/run.py", "@dataclass", "from celweave.settings.busiest import *\n"),
    ]:
        (package / name).write_text((package / name).read_text().replace(before, line + before, 1))
    values = pd.DataFrame(simulate_expression(60, 12)[0]).add_prefix("s").add_prefix("g", axis=0)
    values.to_csv(tmp_path / "matrix.csv")
    changes = ["--set", "busiest.genes=3", "--set", "evaluation.study_repetitions=20"]
    celweave("run", "matrix.csv", *changes, cwd=tmp_path, env=env)
    assert len(pd.read_table(tmp_path / "results/network/busiest.tsv")) == 3
    assert "The busiest genes" in (tmp_path / "results/report.html").read_text()
    assert "Genes were ranked by" in (tmp_path / "results/methods.md").read_text()


@pytest.mark.slow
def test_a_new_normalization_is_one_module_and_one_line(tmp_path):
    package, env = editable_copy(tmp_path)
    write_the_architectures_files(package)
    with (package / "settings/methods.py").open("a") as registry:
        registry.write('METHODS["median"] = Method(f"{_HERE}.median")\n')
    study = simulate_study(tmp_path, "plain", n_arrays=6, n_probesets=200)
    (tmp_path / "c.yaml").write_text("normalization: {methods: median}")
    celweave("run", *study_flags(study), "--config", "c.yaml", cwd=tmp_path, env=env)
    assert "\nmedian\t" in (tmp_path / "results/evaluation/summary.tsv").read_text()


@pytest.mark.slow
def test_the_page_for_python_users(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "page.py").write_text(blocks("python.md", "python"))
    page = runpy.run_path("page.py")
    network, nodes = page["network"], page["network"].nodes.set_index("gene")
    best = network.module_traits.sort_values("q").iloc[0]
    largest = nodes["module"].reindex(page["expression"].index[page["planted"] == 1])
    assert (best["module"], best["trait"]) == (largest.mode()[0], "weight")
    assert page["results"].network.nodes["module"].tolist() == nodes["module"].tolist()
    assert page["data"].shape == (40, len(nodes))
    assert (tmp_path / "module_traits.pdf").read_bytes().startswith(b"%PDF")


def test_the_two_gpu_environments_differ_only_in_cuda():
    thirteen, twelve = ((ROOT / f"envs/{name}.yaml").read_text() for name in ("gpu", "gpu-cu12"))
    assert thirteen.replace("cu13", "cu12") == twelve


def test_one_python_version_is_named_everywhere():
    version = (ROOT / ".python-version").read_text().strip()
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    assert project["project"]["requires-python"].startswith(f">={version},")
    assert project["tool"]["ruff"]["target-version"] == f"py{version.replace('.', '')}"
    assert project["tool"]["mypy"]["python_version"] == version
    assert f'python-version: "{version}"' in blocks("reproducing.md", "yaml")
    for path in (ROOT / "envs").glob("*.yaml"):
        assert f"- python={version}." in path.read_text()
