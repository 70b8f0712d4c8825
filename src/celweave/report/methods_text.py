"""The Methods paragraph, from what really ran."""

import re
from dataclasses import dataclass
from typing import Any

from celweave import __version__
from celweave.report.citations import MOELDER_2021

_MARKUP = re.compile(r"[\\`*_<>\[\]$~|&]")


@dataclass(frozen=True)
class Methods:
    paragraph: str
    references: list[str]

    def markdown(self) -> str:
        references = "".join(f"- {_escaped(reference)}\n" for reference in self.references)
        return f"# Methods\n\n{_escaped(self.paragraph)}\n\n## References\n\n{references}"


def compose_methods(pages: list[dict[str, Any]], simulated: bool) -> Methods:
    """Each page has a stage's sentences under `methods`, and its papers under `citations`."""
    sentences = ["The data were simulated, not measured."] if simulated else []
    sentences += [sentence for page in pages for sentence in page["methods"]]
    sentences.append(
        f"All steps were run with celweave {__version__}, a Snakemake workflow "
        "(Mölder et al. 2021)."
    )
    references = {MOELDER_2021, *(cited for page in pages for cited in page["citations"])}
    return Methods(" ".join(sentences), sorted(references))


def _escaped(text: str) -> str:
    """A chip, sample or column may have Markdown in its name."""
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))
