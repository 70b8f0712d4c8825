"""Files of every released format version open whole."""

import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
from numpy.testing import assert_array_equal

from celweave.combination.stored import read_study
from celweave.correlation import stored as correlation
from celweave.errors import InputError
from celweave.expression import stored_probes as probes
from celweave.qc.probes import stored as quality
from celweave.store import expression, gene_sets, layout, measurements
from celweave.store.hdf5 import FORMAT_VERSION, create
from tests.store.write_version import GENES, INTENSITIES, SAMPLES, SETS, STUDY, VALUES, R, write_all

HERE = Path(__file__).parent


@pytest.fixture(params=["written now", *range(1, FORMAT_VERSION + 1)])
def folder(request, tmp_path):
    if request.param == "written now":
        write_all(tmp_path)
        return tmp_path
    return HERE / f"version{request.param}"


def test_results(folder):
    matrix = expression.read_expression(folder / "expression.h5")
    assert (matrix.genes, matrix.samples) == (GENES, SAMPLES)
    assert_array_equal(matrix.values, VALUES)
    assert correlation.read_genes(folder / "correlation.h5") == GENES
    assert_array_equal(correlation.read_rows(folder / "correlation.h5", slice(0, 2)), R)


def test_probes(folder):
    chip = layout.read_stored_layout(folder / "layout.h5")
    assert (chip.probesets, chip.rows, chip.cols) == (GENES, 2, 3)
    assert (chip.offsets.tolist(), chip.cells.tolist()) == ([0, 1, 4], [5, 0, 3, 1])
    ingested, normalized = [folder / "ingested.h5"], folder / "normalized.h5"
    first = probes.read_corrected(ingested, [folder / "corrected.h5"], normalized)[0]
    assert_array_equal(first.levels[first.codes], INTENSITIES[1] / 2)
    assert first.counts.tolist() == [1, 2, 1]
    values = probes.read_normalized(ingested, normalized, slice(1, 4))
    assert_array_equal(values, np.log2(INTENSITIES[::-1, 1:]))
    assert_array_equal(probes.read_batches(normalized)[0].model["target"], np.arange(4))
    assert probes.read_subset(folder / "subsets.h5", 0).tolist() == [0, 3]


def test_other_intermediates(folder):
    [(_, tile)] = correlation.read_part(folder / "correlation-part.h5")
    assert_array_equal(tile, R)
    assert_array_equal(quality.read_model([folder / "qc-model.h5"], "nuse"), 2 * R)
    assert_array_equal(measurements.read_measurements(folder / "measurements.h5")["values"], VALUES)


def test_gene_sets_and_studies(folder):
    np.testing.assert_equal(vars(gene_sets.read_gene_sets(folder / "gene-sets.h5")), vars(SETS))
    np.testing.assert_equal(vars(read_study(folder / "study.h5")), vars(STUDY))


def test_a_newer_version_is_refused(tmp_path):
    path = Path(shutil.copy(HERE / "version1/expression.h5", tmp_path))
    with h5py.File(path, "r+") as file:
        file.attrs["format_version"] = FORMAT_VERSION + 1
    with pytest.raises(InputError, match="Upgrade celweave"):
        expression.read_expression(path)


def test_an_unfinished_or_cut_file_is_refused(tmp_path):
    with pytest.raises(KeyError), create(tmp_path / "a.h5", "expression"):
        raise KeyError
    (tmp_path / "b.h5").write_bytes((HERE / "version1/expression.h5").read_bytes()[:-100])
    for name in ("a.h5", "b.h5"):
        with pytest.raises(InputError, match=name):
            expression.read_expression(tmp_path / name)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_is_one_plain_error(capfd):
    with pytest.raises(OSError, match="No space left"):
        expression.write_expression(Path("/dev/full"), ["g"], ["s"], [np.ones((1, 1))])
    assert capfd.readouterr().err == ""
