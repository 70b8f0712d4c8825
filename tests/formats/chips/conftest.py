import pytest

from celweave.simulate.cel_files import write_cel
from celweave.simulate.layout_files import write_layout
from tests.formats.chips.chip_samples import CEL_FORMATS, LAYOUT_FILES, awkward_layout, grid


@pytest.fixture(scope="session")
def cel_bytes(tmp_path_factory):
    """One scan in each format."""
    folder = tmp_path_factory.mktemp("cel")
    for format in CEL_FORMATS:
        write_cel(folder / format, grid(), format)
    return {format: (folder / format).read_bytes() for format in CEL_FORMATS}


@pytest.fixture
def layouts(tmp_path):
    """One layout in each format."""
    folder = tmp_path / "layouts"
    folder.mkdir()
    for format, name in LAYOUT_FILES.items():
        write_layout(folder / name, awkward_layout(), format)
    return {format: folder / name for format, name in LAYOUT_FILES.items()}
