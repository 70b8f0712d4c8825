"""Problems that show only when CEL files, layout and sheet are seen together."""

import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from celweave import read_cel
from celweave.errors import InputError
from celweave.settings.resolve import resolve
from celweave.simulate.cel_files import write_cel
from celweave.simulate.study import simulate_study
from celweave.study import scans
from celweave.study.locate import locate
from celweave.workflow.prepare import prepare


@pytest.fixture
def study(tmp_path):
    return simulate_study(tmp_path / "in", "plain", n_arrays=4, n_probesets=1000)


@pytest.fixture
def plan(study, tmp_path):
    def make(**settings):
        config = resolve({"source": study.cel_folder, "layout": study.layout} | settings)
        return prepare(locate(config, tmp_path / "scratch"), config, tmp_path / "scratch", 2)

    return make


def rewrite(study, source, name, change=0, **options):
    cel = read_cel(study.cel_folder / f"{source}.CEL.gz")
    image = cel.intensities.reshape(cel.header.rows, cel.header.cols) + np.float32(change)
    write_cel(study.cel_folder / name, image, **{"chip": cel.header.chip} | options)


def sheet(study, *rows):
    study.samples.write_text("\n".join(rows))
    return study.samples


def test_every_problem_is_listed_at_once(study, plan):
    cut = study.cel_folder / "sim02.CEL.gz"
    cut.write_bytes(cut.read_bytes()[:-500])
    (study.cel_folder / "page.CEL").write_text("<html><body>Not found</body></html>")
    rewrite(study, "sim03", "copy.CEL", format="text")
    rows = ["file", "sim01", "sim02", "sim03", "sim44", "page", "copy"]
    with pytest.raises(InputError) as caught:
        plan(samples=sheet(study, *rows))
    message = str(caught.value)
    assert "5 problems" in message
    assert all(word in message for word in ("sim02.CEL.gz", "page.CEL", "sim44"))
    twins = next(line for line in message.splitlines() if "same scan" in line)
    assert "copy.CEL" in twins
    assert "sim03.CEL.gz" in twins


def test_a_text_copy_that_lost_decimals_is_still_the_same_scan(study, plan):
    rewrite(study, "sim01", "a.CEL", 7.25)
    rewrite(study, "sim01", "b.CEL", 7.25, format="text")
    with pytest.raises(InputError, match="same scan"):
        plan()


@pytest.mark.parametrize(("share", "format"), [(132 / 300_304, "binary"), (0.03, "text")])
def test_a_scan_that_comes_twice_with_some_cells_changed(study, plan, share, format):
    cel = read_cel(study.cel_folder / "sim02.CEL.gz")
    change = 500.0 * (np.random.default_rng(1).random(len(cel.intensities)) < share)
    change[cel.intensities == scans.sample_cells(cel)[0]] = 500  # a sampled cell, too
    rewrite(study, "sim02", "twin.CEL", change.reshape(cel.header.rows, -1), format=format)
    with pytest.raises(InputError, match=r"twin.CEL: holds the same scan as .*sim02"):
        plan()


def test_scans_that_share_only_their_padding_are_distinct(tmp_path):
    found = {}
    for seed in range(2):
        image = np.ones((100, 100))
        image[:2] = np.random.default_rng(seed).integers(20, 5000, (2, 100))
        write_cel(path := tmp_path / f"{seed}.CEL", image)
        found[path] = scans.Scan(scans.sample_cells(read_cel(path)))
    assert not list(scans.duplicates(found))


def test_of_many_dim_arrays_only_the_twins_are_read_again(monkeypatch):
    samples = np.random.default_rng(1).integers(20, 60, (5000, 32)).astype(float)
    samples[4000, 1:] = samples[17, 1:]
    compared = []
    monkeypatch.setattr(scans, "_same_scan", lambda *pair: compared.append(pair))
    list(scans.duplicates({Path(str(i)): scans.Scan(row) for i, row in enumerate(samples)}))
    assert compared == [(Path("17"), Path("4000"))]


@pytest.mark.parametrize("name", [b"caf\xe9.CEL", b"caf\xe9/a.CEL"])
def test_a_name_that_is_not_utf8_is_refused_plainly(study, plan, name):
    (study.cel_folder / os.fsdecode(name)).parent.mkdir(exist_ok=True)
    rewrite(study, "sim01", os.fsdecode(name), 5)
    with pytest.raises(InputError, match=r"caf\\xe9.*not UTF-8. Rename"):
        plan()


def test_excluded_arrays_may_be_damaged_or_repeated(study, plan):
    (study.cel_folder / "sim02.CEL.gz").write_bytes(b"broken")
    rewrite(study, "sim03", "copy.CEL")
    rows = ["file,exclude", "sim01,", "sim02,yes", "sim03,", "sim04,", "copy,yes"]
    made = plan(samples=sheet(study, *rows))
    assert made.samples == ["sim01", "sim03", "sim04"]
    assert [made.array_blocks[b][row][0][-12:-7] for b, row in made.places] == made.samples
    assert (
        "Excluded 2 samples (marked in the sheet's column exclude): copy and sim02." in made.notes
    )


def test_a_failed_scan_is_found_by_the_check_and_may_be_excluded(study, plan):
    cel = read_cel(study.cel_folder / "sim04.CEL.gz")
    rewrite(study, "sim04", "sim04.CEL.gz", 50 - cel.intensities.reshape(cel.header.rows, -1))
    with pytest.raises(InputError, match=r"sim04.CEL.gz: its background cannot be estimated"):
        plan()
    made = plan(samples=sheet(study, "file,exclude", "sim01,", "sim02,", "sim03,", "sim04,yes"))
    assert len(made.block_paths("0")) == 3


def test_chips_on_one_grid_are_listed_chosen_or_pooled(study, plan):
    for name, chip in [("sim01", "HG_U95A"), *((f"sim0{i}", "HG_U95Av2") for i in (2, 3, 4))]:
        rewrite(study, name, f"{name}.CEL.gz", chip=chip)
    with pytest.raises(InputError, match=r"HG_U95Av2 \(3\), HG_U95A \(1\)"):
        plan()
    assert plan(chip="HG_U95A").samples == ["sim01"]
    assert len(plan(chip="hg-u95av2").samples) == 3
    assert len(plan(chip=["HG_U95A", "HG_U95Av2"]).samples) == 4
    with pytest.raises(InputError, match="Did you mean 'HG_U95Av2'"):
        plan(chip="HG_U95Av3")


def test_without_chip_names_the_grid_is_still_checked(study, plan):
    rewrite(study, "sim01", "sim01.CEL.gz", chip=None)
    assert len(plan().samples) == 4
    write_cel(study.cel_folder / "odd.CEL", np.arange(1.0, 7).reshape(2, 3), chip=None)
    with pytest.raises(InputError, match=r"different grids.*odd\.CEL"):
        plan()


def test_a_layout_that_only_happens_to_fit_is_refused(study, plan):
    table = pd.read_csv(study.layout, sep="\t")
    table["probeset"] = np.random.default_rng(0).permutation(table["probeset"])
    table.to_csv(study.layout, sep="\t", index=False)
    with pytest.raises(InputError, match="another chip"):
        plan()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"baseline": "sim1"}, "no sample 'sim1'. Did you mean 'sim01'"),
        ({"within": "batch"}, "no column 'batch'"),
        ({"scaling_probesets": ["nope"]}, "no probeset 'nope'"),
    ],
)
def test_settings_must_name_things_in_the_study(plan, settings, message):
    with pytest.raises(InputError, match=message):
        plan(normalization=settings)


def test_cyclic_loess_runs_only_on_request_above_100_arrays(plan):
    made = plan()
    assert len(made.methods) == 6
    made.batches = [list(range(101))]
    assert "cyclic_loess" not in made.methods
    made.config.normalization.methods[:] = ["auto", "cyclic_loess"]
    assert (len(made.methods), made.primary) == (6, "quantile")
    made.config.normalization.methods[:] = ["cyclic_loess"]
    assert (made.methods, made.primary) == (["cyclic_loess"], "cyclic_loess")


def test_one_name_in_two_folders_is_refused_with_both_paths(study, plan):
    (study.cel_folder / "day2").mkdir()
    rewrite(study, "sim01", "day2/sim01.CEL.gz", 5)
    with pytest.raises(InputError, match=r"cel/sim01.CEL.gz: has the same name as .*day2/sim01"):
        plan()
