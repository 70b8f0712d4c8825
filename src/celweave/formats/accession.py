"""Tells an accession from a path."""

import re


def is_accession(text: str) -> bool:
    return bool(re.fullmatch(r"GSE[0-9]{1,9}|E-[A-Z]{4}-[0-9]{1,9}", text, re.IGNORECASE))


def canonical(accession: str) -> str:
    """E-GEOD-n is ArrayExpress's copy of GSEn, and is not kept up to date."""
    return re.sub(r"^E-GEOD-", "GSE", accession.upper())
