from tests.study.sources.conftest import downloads, pauses, server  # noqa: F401
