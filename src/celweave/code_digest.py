"""A digest of a module and all of celweave that it imports, to notice edits to the library."""

import hashlib
import re
from functools import cache
from pathlib import Path

_ROOT = Path(__file__).parent.parent
# A pattern is enough, and far quicker than parsing: ruff bans relative imports.
_IMPORT = re.compile(r"^ *(?:from|import) (celweave[\w.]*)(?: import (\([^)]*\)|.*))?", re.M)
_TRIPLE_QUOTED = r'"""(?:[^"\\]|\\.|"(?!""))*+"""'
_STRING = rf"""{_TRIPLE_QUOTED}|'''.*?'''|"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'"""
# Strings are matched, and kept, so that a `#` inside one is not taken for a comment.
_REMARKS = re.compile(
    rf"(?:\A|(?<=:\n) +){_TRIPLE_QUOTED}$|(?P<keep>{_STRING})|#[^\n]*", re.M | re.S
)


@cache
def code_digest(*modules: str) -> str:
    reached: set[str] = set()
    waiting = set(modules)
    while waiting:
        module = waiting.pop()
        reached.add(module)
        waiting |= _read(module)[1] - reached
    digests = sorted(_read(module)[0] for module in reached)
    return hashlib.sha256(b"".join(digests)).hexdigest()[:16]


def bare_code(source: str) -> str:
    """Without comments, docstrings and blank lines, whose edits change no result."""
    code = _REMARKS.sub(lambda match: (match["keep"] or "").replace("\n", r"\n"), source)
    # Newlines inside strings are escaped by then, so that only those between lines of code go.
    return "\n".join(filter(None, map(str.rstrip, code.split("\n"))))


@cache
def _read(module: str) -> tuple[bytes, set[str]]:
    """A module's own digest, with its `templates` folder if it uses one, and its imports."""
    base = _ROOT.joinpath(*module.split("."))
    path = base / "__init__.py" if base.is_dir() else base.with_suffix(".py")
    if not path.is_file():  # a name inside a module
        return b"", set()
    text = bare_code(path.read_text(encoding="utf-8"))
    digest = hashlib.sha256(text.encode())
    if '"templates"' in text:
        for template in sorted(path.parent.glob("templates/*.*")):
            digest.update(template.read_bytes())
    imports = set()
    for parent, names in _IMPORT.findall(text):
        imports |= {parent, *(f"{parent}.{name}" for name in re.findall(r"\w+", names))}
    return digest.digest(), imports
