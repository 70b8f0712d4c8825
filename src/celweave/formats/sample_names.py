"""Samples' names, and how the names in a sheet are matched to files. Stdlib only."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import combinations

_MOST_WORDS = 24
_CEL_SUFFIX = re.compile(r"\.cel(\.gz|\.bz2|\.xz){0,2}$", re.IGNORECASE)


def is_cel_name(name: str) -> bool:
    return bool(_CEL_SUFFIX.search(name))


def sample_name(file_name: str) -> str:
    """A CEL file's name without its folder, `.CEL` and compression. Other names stay whole."""
    name = unicodedata.normalize("NFC", file_name)
    return _CEL_SUFFIX.sub("", re.split(r"[/\\]", name)[-1]) if is_cel_name(name) else name


def r_name(name: str) -> str:
    """What is left of a name once R has made a column name of it: `1-a` becomes `X1.a`."""
    return re.sub(r"[^\w]", ".", re.sub(r"^X(?=[\W\d_])", "", name))


def _loosely(name: str) -> str:
    return r_name(re.sub(r"^(\d+)[.,]0+$", r"\1", sample_name(name))).casefold()


def _accession(name: str) -> str:
    found = re.match(r"GSM\d+(?![^\W_])", sample_name(name), re.IGNORECASE)
    return found[0].upper() if found else ""


_DECIMAL = re.compile(r"-?\d+\.\d*[1-9]\d*(e-?\d+)?")
_KEYS: list[Callable[[str], str]] = [str, sample_name, _loosely, _accession]


class Matcher:
    """Finds the one name that a cell stands for, trying the strictest spelling first."""

    def __init__(self, names: Sequence[str]) -> None:
        self._has_decimals = any(re.fullmatch(r"X?\W?\d+\W\d+", name) for name in names)
        self._indexes = []
        for key in _KEYS:
            keys = [key(name) for name in names]
            counts = Counter(keys)
            self._indexes.append({k: i for i, k in enumerate(keys) if k and counts[k] == 1})

    def find(self, text: str) -> int | None:
        if not self._has_decimals and _DECIMAL.fullmatch(text):  # a measurement: spare the work
            return None
        found = (index.get(key(text)) for key, index in zip(_KEYS, self._indexes, strict=True))
        return next((position for position in found if position is not None), None)


def match_parts(cells: Sequence[str], names: Sequence[str]) -> list[int | None]:
    """For each cell, the one name that holds it or that it holds, as `out/s1.bam` holds `s1`."""
    in_names, in_cells = _owners_of_parts(names), _owners_of_parts(cells)
    found = [in_names.get(_words(cell)) for cell in cells]
    for position, name in enumerate(names):
        if (row := in_cells.get(_words(name))) is not None and found[row] is None:
            found[row] = position
    return found


def _owners_of_parts(names: Sequence[str]) -> dict[tuple[str, ...], int | None]:
    """Each run of words, with the position of the name that has it; None if several have."""
    owners: dict[tuple[str, ...], int | None] = {}
    for position, words in enumerate(map(_words, names)):
        for start, stop in combinations(range(len(words) + 1), 2):
            if not "".join(part := words[start:stop]).isdecimal():  # numbers recur by chance
                owners[part] = position if owners.get(part, position) == position else None
    return owners


def _words(name: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[^\W_]+", name.casefold())[-_MOST_WORDS:])
