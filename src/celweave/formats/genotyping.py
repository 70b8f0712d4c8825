"""Tells genotyping and copy-number chips, whose CEL files look like any other, by name."""

import re

from celweave.formats.malformed import Malformed

_CHIPS = re.compile(
    r"genomewide(snp|ex)|mapping\d+k|axiom|cytoscan|cytogenetics|oncoscan|dmet|mousediv"
    r"|cent(hind|xba)|husnp|pharmacoscan|carrierscan"
)


def not_expression(evidence: str) -> Malformed:
    return Malformed(
        f"this is not an expression array: {evidence}",
        "Give expression arrays only; in a study with several chip types, choose one with `chip`.",
    )


def refuse_genotyping_chip(name: str | None) -> None:
    plain = re.sub(r"[^a-z0-9]", "", (name or "").lower()).removeprefix("pd")
    if _CHIPS.match(plain):
        raise not_expression(f"{name} is a genotyping chip")
