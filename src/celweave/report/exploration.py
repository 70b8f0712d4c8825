"""What an explorer adds to the written sections of a report."""

from dataclasses import dataclass
from urllib.parse import quote, urlencode

from celweave.report.section import Finding


@dataclass(frozen=True)
class Link:
    text: str
    address: str


def address(*words: object, **choices: object) -> str:
    """Of a view or a section, as templates/router.js reads it."""
    path = "/".join(quote(str(word), safe="") for word in words)
    return f"#{path}?{urlencode(choices)}" if choices else f"#{path}"


@dataclass(frozen=True)
class Highlight:
    """A biological finding for the first screen. Its genes follow its text."""

    title: Link
    text: str
    genes: list[Link]
    colour: str


@dataclass(frozen=True)
class Exploration:
    decisions: list[tuple[Finding, Link]]  # each with where to read on
    highlights: list[Highlight]
    remedy: str  # for findings that lack names
    views: dict[str, list[Link]]  # by chapter of the contents
    limits: list[str]  # what was left out to keep the file small
    study: str  # these two are in base64, for the script
    values: str
    script: str  # it must call startRouter
