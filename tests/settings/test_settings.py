import os
from argparse import Namespace
from dataclasses import asdict
from pathlib import Path

import pytest

from celweave.cli.settings import settings_of
from celweave.errors import InputError
from celweave.settings.resolve import resolve
from celweave.settings.yaml_text import read_config


def settings(tmp_path, text, encoding="utf-8"):
    path = tmp_path / "config.yaml"
    path.write_text("source: cel\n" + text, encoding=encoding)
    return resolve(read_config(path), [path])


def runaway(shape):
    """A few lines whose aliases stand for a billion values."""
    lines = (f"a{i + 1}: &a{i + 1} " + shape.format(f"*a{i}, " * 10) for i in range(9))
    return "\n".join(["a0: &a0 {x: 1}", *lines])


def test_set_overrides_the_file_and_a_flag_overrides_both(tmp_path):
    (tmp_path / "c.yaml").write_text("network: {fdr: 0.2, genes: 50}\nnetwork.breakdown: 0.3")
    changes = ["network.fdr=1e-2", "network.breakdown=0.1", "chip=[a, 010]", "out=x"]
    given = Namespace(config=tmp_path / "c.yaml", set=changes, source="cel", out="y")
    config = settings_of(given)
    assert (config.network.fdr, config.network.breakdown, config.network.genes) == (0.01, 0.1, 50)
    assert (config.chip, config.out) == (["a", "010"], "y")
    with pytest.raises(InputError, match="is not KEY=VALUE"):
        settings_of(Namespace(config=None, set=["network.fdr"]))


def test_a_tilde_without_its_slash_is_a_plain_name():
    config = resolve({"source": "~$matrix.xlsx", "out": "~results"})
    assert (Path(config.source).name, config.out) == ("~$matrix.xlsx", "~results")


def test_a_path_that_is_not_utf8_is_named():
    with pytest.raises(InputError, match="its path is not UTF-8"):
        resolve({"source": os.fsdecode(b"r\xe9sultats")})


def test_defaults_fill_what_is_not_given(tmp_path):
    network = settings(tmp_path, "network: {fdr: 0.01}\nnormalization:\n").network
    assert (network.fdr, network.breakdown, network.genes) == (0.01, 0.2, 20000)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_values_are_taken_as_people_type_them(tmp_path, encoding):
    text = (
        "chip: HG-Focus\nnetwork: {fdr: 1e-3, genes: 5e3, power: 6}\n"
        "normalization: {methods: scaling, baseline: 010}\nevaluation: {baseline_groups: [1.10, b]}"
    )
    config = settings(tmp_path, text, encoding)
    assert config.chip == ["HG-Focus"]
    assert [config.network.fdr, config.network.genes, config.network.power] == [0.001, 5000, 6]
    assert config.normalization.methods == ["scaling"]
    assert config.normalization.baseline == "010"
    assert config.evaluation.baseline_groups == ["1.10", "b"]
    assert resolve(asdict(config)) == config


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "network: {breakdwon: 0.2}",
            "'network.breakdwon' is not a setting. Did you mean 'breakdown'",
        ),
        ("fdr: 0.1", "Use 'network.fdr'"),
        (
            "network: {breakdown: 0.7}",
            "network.breakdown: 0.7 is not allowed (it should be less than or equal to 0.5)",
        ),
        ("network: {fdr: nan}", "network.fdr"),
        ("network: {genes: many}", "network.genes: 'many' is not allowed"),
        ("network: {correlation: perason}", "Did you mean 'pearson'"),
        ("normalization: {methods: [quantiles]}", "Did you mean 'quantile'"),
        ("chip: &a [*a]", "nests them"),
        ("seed: " + "[" * 1000 + "]" * 1000, "nests them"),
        (runaway("[{}]"), "more than 100,000 values"),
        (runaway("{{<<: [{}]}}"), "docs/config.md"),
        ("out: ''", "`out` is empty"),
        ("seed: 1\nseed: 2", "seed is set twice"),
        ("network:\n\tfdr: 0.1", "is not valid YAML"),
    ],
)
def test_a_mistake_names_the_file_and_the_key(tmp_path, text, message):
    with pytest.raises(InputError, match=r"config\.yaml") as caught:
        settings(tmp_path, text)
    assert message in str(caught.value)


def test_a_dotted_key_is_nested(tmp_path):
    network = settings(tmp_path, "network.fdr: 0.01\nnetwork: {genes: all}").network
    assert (network.fdr, network.genes) == (0.01, "all")


def test_all_mistakes_are_listed_at_once(tmp_path):
    with pytest.raises(InputError, match="2 problems"):
        settings(tmp_path, "sede: 1\nnetwork: {fdr: 2}")


def test_paths_are_found_beside_the_config_file(tmp_path):
    (tmp_path / "cel").mkdir()
    assert Path(settings(tmp_path, "").source) == tmp_path / "cel"
