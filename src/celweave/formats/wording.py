"""Small pieces of English, for notes, messages and the report."""

from collections.abc import Sequence


def counted(number: int, noun: str) -> str:
    """`1 array`, `1,000 arrays`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(words: Sequence[str], most: int | None = None) -> str:
    """`a`, `a and b`, `a, b and c`; past the `most` that are named, `a, b and 7 more`."""
    if most is not None and len(words) > most:
        words = [*words[:most], f"{len(words) - most:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def percent(share: float) -> str:
    """Two significant digits, and never 0% for what did happen, nor 100% for what falls short."""
    if 0.995 <= share < 1:
        return "over 99%"
    if 0 < share < 0.001:
        return "under 0.1%"
    return f"{share:.1%}" if 0 < share < 0.0995 else f"{share:.0%}"
