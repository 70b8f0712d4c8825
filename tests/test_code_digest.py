"""Only edits to code outdate results."""

import ast
import re

from celweave.code_digest import bare_code
from tests.commands import ROOT

CODE = '''"""A module."""
COLOUR = "#fff"  # it's white


def page():
    """Say "hello"."""
    return """a # b

    c"""
'''


def test_comments_and_docstrings_do_not_count():
    edited = CODE.replace("it's white", "pale").replace('"hello"', "hi").replace("A m", "Our m")
    assert bare_code(edited + "\n# The end.\n") == bare_code(CODE)


def test_strings_count_in_full():
    for old, new in [("#fff", "#ffe"), ("# b", "# d"), ("b\n\n", "b\n")]:
        assert bare_code(CODE.replace(old, new)) != bare_code(CODE)


def words(tree):
    """Every name, and every word of a string that is not a docstring."""
    docstrings = {id(node.value) for node in ast.walk(tree) if isinstance(node, ast.Expr)}
    for node in ast.walk(tree):
        if isinstance(node, ast.Name):
            yield node.id
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield from [] if id(node) in docstrings else re.findall(r"[A-Za-z]{4,}", node.value)


def test_no_code_of_ours_is_taken_for_a_remark():
    for path in (ROOT / "src").rglob("*.py"):
        source = path.read_text()
        bare = bare_code(source)
        assert [word for word in set(words(ast.parse(source))) if word not in bare] == [], path
