"""Properties of the interpreter that celweave's processes depend on."""

import sys

from tests.commands import ROOT, call


def test_a_progress_bar_leaks_no_semaphore_when_a_worker_exits():
    script = "import os, celweave.parallel as p; list(p.progress([1], 'label')); os._exit(0)"
    assert call(sys.executable, "-c", script) == ""


def test_modules_with_type_checking_imports_keep_annotations_as_strings():
    """Otherwise `inspect.signature` raises NameError."""
    sources = {path: path.read_text() for path in (ROOT / "src").rglob("*.py")}
    guarded = [path for path, source in sources.items() if "if TYPE_CHECKING" in source]
    assert [path for path in guarded if "import annotations" not in sources[path]] == []
