"""Reads the cells of one sheet column as missing values, measurements or levels."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from statistics import median
from unicodedata import normalize

from celweave.formats.cells import is_missing, readings

type Cells = list[str | None]

# Markers of missing values that are also labels: a genotype, no treatment, sodium.
_AMBIGUOUS_MARKER = re.compile(r"(?i:null)|-|Na")
_MEASUREMENT = re.compile(
    r"(?P<limit>[<>≤≥]=? ?)?(?P<number>[+−-]?\.?\d[\d.,]*(?:[eE][+-]?\d+)?) ?"
    r"(?P<unit>(?:[^\W\d_]|[%°])[^\d]{0,15}[²³23]?)?"
)
_TIME_UNITS = {
    "y": "year",
    "yr": "year",
    "mo": "month",
    "wk": "week",
    "d": "day",
    "hr": "h",
    "hour": "h",
}
_MIN_CONTINUOUS_VALUE_COUNT = 5
_SIZE_RATIO = 0.75  # groups whose sizes are within this ratio count as equally large
_MAX_DESIGN_VALUE_COUNT = 30  # of doses or time points
# In allele notation, case is dominance: AA, Aa and aa; Ob/ob, ob/ob and ob/+.
_GENOTYPE = re.compile(r"(([a-z])/?\2[ ;]*)+|(.*\W)?([a-z]\w*)/(\4|[+-])(\W.*)?")


@dataclass(frozen=True)
class Measurements:
    numbers: Cells  # as text, without limit signs and units; None for a missing value or a word
    unit: str
    censored: list[str]  # cells such as <4.5
    words: list[str]


class AmbiguousCaseError(Exception):
    """Its arguments are spellings that could be one level or several."""


def find_numeric_markers(columns: Iterable[Sequence[str]]) -> set[str]:
    """The markers of missing values that occur among measurements, where they are no labels."""
    markers = set()
    for counts in map(Counter, columns):
        missing = set(filter(is_missing, counts))
        numbers = counts.keys() - missing
        is_numeric = any(missing) and numbers and all(map(readings, numbers))
        if is_numeric and not _is_discrete([counts[text] for text in numbers]):
            markers |= missing
    return markers


def mask_missing(cells: Cells, numeric_markers: Collection[str]) -> Cells:
    """Replace missing values by None, unless a marker such as `null` or `-` forms a group."""
    counts = Counter(filter(None, cells))
    missing = set(filter(is_missing, counts))
    if {"+", "++"} & counts.keys():  # a status
        missing -= {"-", "--"}
    sizes = [counts[text] for text in counts.keys() - missing]
    for marker in [
        m for m in missing if sizes and counts[m] > 1 and _AMBIGUOUS_MARKER.fullmatch(m)
    ]:
        has_group_size = _SIZE_RATIO <= counts[marker] / median(sizes) <= 1 / _SIZE_RATIO
        is_label = marker not in numeric_markers
        if all(map(readings, counts.keys() - missing)):
            is_label = is_label and has_group_size and _is_discrete(sizes)
        else:
            is_label = is_label or has_group_size
        if is_label:
            missing.remove(marker)
    return [text if text and text not in missing else None for text in cells]


def parse_measurements(cells: Cells) -> Measurements | None:
    """The column as measurements, or None if it holds levels, such as doses and `vehicle`."""
    counts = Counter(filter(None, cells))
    numbers = {text: text for text in counts if readings(text)}
    if len(numbers) == len(counts):
        return Measurements(cells, "", [], [])
    matches = {
        text: match
        for text in counts.keys() - numbers
        if (match := _MEASUREMENT.fullmatch(text)) and readings(match["number"])
    }
    units = {text: _normalize_unit(match["unit"]) for text, match in sorted(matches.items())}
    unit_counts = Counter({"": sum(counts[text] for text in numbers)})
    for text, unit in units.items():
        unit_counts[unit] += counts[text]
    unit = unit_counts.most_common(1)[0][0]
    numbers |= {text: matches[text]["number"] for text in units if units[text] in ("", unit)}
    censored = sorted(text for text in numbers if text in matches and matches[text]["limit"])
    words = sorted(counts.keys() - numbers)
    exact_counts = [counts[text] for text in numbers.keys() - censored]
    if len(exact_counts) <= len(words):
        return None
    can_be_tested = (
        counts.total() >= 2 * len(counts) or len(exact_counts) < _MIN_CONTINUOUS_VALUE_COUNT
    )
    if _is_discrete(exact_counts) and can_be_tested:
        # A word that occurs once, among many values that each occur often, is not a group.
        are_strays = all(counts[text] == 1 for text in words) and median(exact_counts) > 2
        if unit or not are_strays or len(exact_counts) < _MIN_CONTINUOUS_VALUE_COUNT:
            return None
    spelling = next((matches[text]["unit"] for text in units if unit and units[text] == unit), "")
    return Measurements([text and numbers.get(text) for text in cells], spelling, censored, words)


def merge_spellings(cells: Cells, letter_case: str) -> dict[str, str]:
    """Map each label to its level: the commonest spelling among those that are merged.

    Spacing, underscores, a final full stop and u for µ never separate levels. Case does so if
    `letter_case` is "distinct", and with "auto" unless the counts show a typing error.
    """
    counts = Counter(filter(None, cells))
    by_key: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for text in sorted(counts, key=lambda text: (-counts[text], text)):
        key = _normalize_label(text)
        by_key[key.casefold()][key].append(text)
    sizes = {
        key: sorted(sum(counts[text] for text in texts) for texts in variants.values())
        for key, variants in by_key.items()
    }
    # If several labels come in two cases, the sheet was typed in two styles.
    has_two_styles = sum(len(s) > 1 and not _GENOTYPE.fullmatch(k) for k, s in sizes.items()) > 1
    levels: dict[str, str] = {}
    for key, variants in by_key.items():
        groups = list(variants.values())
        if len(groups) > 1:
            is_merged: bool | None = letter_case == "merged"
            if letter_case == "auto" and not _GENOTYPE.fullmatch(key):
                other_sizes = [sum(size) for other, size in sizes.items() if other != key]
                is_merged = _is_stray_case(sizes[key], other_sizes, has_two_styles)
            if is_merged is None:
                raise AmbiguousCaseError(*(texts[0] for texts in groups))
            groups = [[text for texts in groups for text in texts]] if is_merged else groups
        levels |= {text: texts[0] for texts in groups for text in texts}
    return levels


def find_near_duplicates(cells: Cells) -> dict[str, str]:
    """Map each level that occurs once to a frequent level that it may be a misspelling of."""
    counts = Counter(filter(None, cells))
    if len(counts) > _MAX_DESIGN_VALUE_COUNT:
        return {}
    frequent = sorted(text for text, count in counts.items() if count > 1)
    return {
        text: level
        for text in sorted(counts.keys() - frequent)
        for level in get_close_matches(text, frequent, n=1, cutoff=0.8)
        if re.findall(r"\d+", text) == re.findall(r"\d+", level)
    }


def _normalize_label(text: str) -> str:
    """One spelling of spaces, minus signs and `µ`. A gap between digits is kept."""
    text = re.sub(r"[\s_]+", " ", normalize("NFKC", text).replace("−", "-")).rstrip(".")
    return re.sub(r"(?<=\d)μ", "u", re.sub(r"(?<!\d) | (?!\d)", "", text))


def _normalize_unit(unit: str | None) -> str:
    unit = normalize("NFKC", unit or "").casefold().replace("μ", "u").rstrip(".").removesuffix("s")
    return _TIME_UNITS.get(unit, unit)


def _is_discrete(counts: list[int]) -> bool:
    """Whether values with these counts were set by design: few, and repeated about equally."""
    if len(counts) < _MIN_CONTINUOUS_VALUE_COUNT:
        return max(counts) > 1 or len(counts) == 1
    is_balanced = 2 <= median(counts) >= max(counts) / 2 and 3 * counts.count(1) <= len(counts) + 1
    return len(counts) <= _MAX_DESIGN_VALUE_COUNT and (is_balanced or 1 not in counts)


def _is_stray_case(
    variant_sizes: list[int], other_sizes: list[int], has_two_styles: bool
) -> bool | None:
    """Whether the rarer spellings are typing errors; None if they could also be groups."""
    *_, second, first = variant_sizes
    if second == 1:
        return True
    if has_two_styles:  # unless they are two genes' alleles, in groups of one size
        return True if second < _SIZE_RATIO * first else None
    if not other_sizes or second >= _SIZE_RATIO * median(other_sizes):
        return False  # merging would leave nothing to compare, or remove a group of the usual size
    return True if 2 * second <= first else None
