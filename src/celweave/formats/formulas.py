"""Keeps users' text from running as a formula in a spreadsheet."""

import re

# A spreadsheet would run these as formulas. A leading apostrophe keeps them text.
_FORMULA = re.compile(r"'*(?![+-]?[\d.]*$)[=+\-@\t\r]")


def escape_formula(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) else text


def unescape_formula(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text
