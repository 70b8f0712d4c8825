import pytest


@pytest.fixture
def saved(tmp_path):
    """Writes text or bytes to a file, exactly."""

    def write(content, name="table.txt"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write
