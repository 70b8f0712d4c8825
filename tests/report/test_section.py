from base64 import b64decode

import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import pdist

from celweave.formats.results import read_json, read_result
from celweave.numerics import colours
from celweave.report import saving, section, style
from celweave.settings.methods import METHODS


def test_a_figure_has_its_files_and_its_table_beside_it(page, hostile):
    figures = page.with_name("figures")
    assert (figures / "bars.png").read_bytes().startswith(b"\x89PNG")
    assert (figures / "bars.pdf").read_bytes().startswith(b"%PDF")
    assert list(read_result(figures / "bars.tsv", ["sample"])["sample"]) == hostile


@style.styled
def cloud():
    figure, axes = style.new_figure(width=4)
    axes.scatter(*np.random.default_rng(1).uniform(1, 1000, (2, 20_000)), s=1)
    axes.set(xscale="log", title=r"$\nonsense$ 肝")
    return figure, axes


def test_figure_files_are_the_same_every_time(tmp_path):
    for name in "ab":
        saving.save_figure(cloud()[0], tmp_path, name)
    for suffix in ("png", "pdf"):
        assert (tmp_path / f"a.{suffix}").read_bytes() == (tmp_path / f"b.{suffix}").read_bytes()
    assert b"CreationDate" not in (tmp_path / "a.pdf").read_bytes()


def test_clouds_are_rasterized_and_log_scales_read_plainly(tmp_path):
    figure, axes = cloud()
    saving.save_figure(figure, tmp_path, "cloud")
    assert axes.collections[0].get_rasterized()
    assert {"1", "10", "1,000"} <= {label.get_text() for label in axes.get_xticklabels()}


def test_even_a_picture_of_noise_is_embedded_small(tmp_path):
    figure, axes = style.new_figure(height=6)
    axes.imshow(np.random.default_rng(1).random((1000, 1000)))
    source = saving.save_figure(figure, tmp_path, "noise")["source"]
    assert (tmp_path / "noise.png").stat().st_size > saving.EMBEDDED_BYTES
    assert len(b64decode(source.split(",")[1])) <= saving.EMBEDDED_BYTES


def test_a_long_table_is_cut_and_keeps_its_types(tmp_path):
    frame = pd.DataFrame({"count": np.arange(5000), "share": np.float32(0.5), "flag": True})
    frame["names"] = "a; " * 500
    content = section.Section("", "", items=[section.Table("", "", frame, "long.tsv")])
    section.write_section(content, tmp_path / "page.json", tmp_path / "figures", "figures")
    (table,) = read_json(tmp_path / "page.json")["items"]
    assert (len(table["rows"]), table["total"]) == (section.MAX_ROWS, 5000)
    assert [(value, type(value)) for value in table["rows"][1]] == [
        (1, int),
        (0.5, float),
        (True, bool),
        ("a; " * 100 + "…", str),
    ]


def test_each_method_and_module_has_a_colour_of_its_own():
    assert len({style.METHOD_COLOURS[method] for method in METHODS}) == len(METHODS)
    assert len({colours.module_colour(module) for module in range(200)}) == 200


def test_no_two_of_forty_modules_look_alike():
    places = colours.oklab([colours.module_colour(module) for module in range(41)])
    assert pdist(places).min() > 0.07  # 0.02 is just noticeable


@given(st.text(), st.integers(3, 40))
def test_a_short_label_fits_on_one_line(label, length):
    shortened = style.short(label, length)
    assert len(shortened) == min(length, len(label))
    assert shortened.isprintable()
