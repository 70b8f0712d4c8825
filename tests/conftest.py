import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of real public data."""
    if "CELWEAVE_TEST_DATA" not in os.environ:
        pytest.skip("CELWEAVE_TEST_DATA is not set")
    return Path(os.environ["CELWEAVE_TEST_DATA"]).resolve()


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium and "CI" not in os.environ:
        pytest.skip("chromium is not on PATH")
    assert chromium, "CI must install chromium"
    from tests.reader import launched

    with launched(chromium) as browser:
        yield browser
