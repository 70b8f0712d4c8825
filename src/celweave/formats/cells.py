"""What the text in a table's cell means: a name, a number or a missing value."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence

from celweave.formats.formulas import unescape_formula

MISSING = frozenset(
    {"", "na", "n/a", "n.a.", "nan", "null", "<na>", "#n/a", "#nv", "-", "--", "---", ".", "?"}
    | {"#value!", "#div/0!", "#num!", "#ref!", "#name?", "#null!"}
)

_INVISIBLE = re.compile(r"\x1b\[[0-9;]*m|[\u200b\u2060\ufeff]")
_QUOTED = re.compile(r' *"((?:[^"]+|"")*+)"')
_NUMBER = re.compile(r"[+-]?(?:(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?|inf|infinity)", re.IGNORECASE)
_GROUPED = {
    mark: re.compile(rf"[+-]?[1-9]\d{{0,2}}(?:[{marks}]\d{{3}})+(?:[{mark}]\d*)?")
    for mark, marks in {".": ", '’", ",": ". '’"}.items()
}
_SUMMARY = re.compile(r"\W*((grand[ _]?)?totals?|sum|mean|average)\W*", re.IGNORECASE)
_LONGEST_NUMBER = 64


def clean(text: str) -> str:
    """The cell as its author sees it: no padding, one spelling of each accent."""
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFC", _INVISIBLE.sub("", text))
    return unescape_formula(text.strip())


def is_clean(text: str) -> bool:
    """Whether stripped text surely has nothing to clean or unquote."""
    return text.isascii() and text.isprintable() and '"' not in text and "'" not in text


def unquoted(text: str) -> str:
    """A cell of a CSV file without its quotation marks, and cleaned."""
    if found := _QUOTED.match(text):
        text = found[1].replace('""', '"') + text[found.end() :]
    return clean(text)


def plain(header: str) -> str:
    """A column's name without case or punctuation: `Gene Symbol` and `gene_symbol` agree."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", header).casefold())


def is_missing(text: str) -> bool:
    return text.casefold() in MISSING


def is_number(text: str) -> bool:
    return bool(_NUMBER.fullmatch(text) or readings(text))


def readings(text: str) -> dict[str, float]:
    """The cell's value under each decimal mark that makes it a number."""
    if len(text) > _LONGEST_NUMBER:
        return {}
    text = unicodedata.normalize("NFKC", text).replace("−", "-")
    found = {}
    for mark, other in ((".", ","), (",", ".")):
        digits = re.sub(f"[{other} '’]", "", text) if _GROUPED[mark].fullmatch(text) else text
        if other not in digits and _NUMBER.fullmatch(digits := digits.replace(mark, ".")):
            found[mark] = float(digits)
    return found


def is_summary(label: str) -> bool:
    """Whether a row with this label may sum up the others."""
    return bool(_SUMMARY.fullmatch(label))


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark that the cells prove, as `12,5` does and `1,250` does not. None if not just one."""
    proofs = (readings(text) for text in cells if "," in text or "." in text)
    marks = {next(iter(found)) for found in proofs if len(found) == 1}
    return marks.pop() if len(marks) == 1 else None


def points_may_group(cells: Sequence[str]) -> bool:
    """Whether the cells read as whole numbers with points between thousands: 950, 1.204."""
    pointed = [text for text in cells if "." in text]
    whole = sum(text.isdecimal() and len(text) > 1 for text in cells)
    return min(len(pointed), whole) >= 3 and all(_GROUPED[","].fullmatch(t) for t in pointed)


def to_number(text: str, mark: str | None) -> float:
    """The cell's value, NaN if missing. The ValueError says what is wrong with it."""
    if is_missing(text):
        return math.nan
    if mark != "," and _NUMBER.fullmatch(text):
        return float(text)
    found = readings(text)
    if not found:
        raise ValueError("is not a number")
    if len(set(found.values())) == 1:
        return next(iter(found.values()))
    if mark is None and "," in text:
        raise ValueError(f"could be {found[',']:g} or {found['.']:g}")
    return found[mark or "."]
