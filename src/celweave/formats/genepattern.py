"""GenePattern's RES and GCT 1.3 files, whose lines below the header are not all genes."""

import re

_RES = re.compile(rb"Description\tAccession\t[^\n]*\n(\t[^\n]*\n|\n)?\d+\t*\n", re.IGNORECASE)
_GCT = re.compile(rb"#1\.3\t*\n\d+\t\d+\t\d+\t(\d{1,4})\t*\n")


def as_plain_table(data: bytes) -> bytes:
    """Any other text stays as it is. Lines are emptied, so that rows keep their numbers."""
    if found := _RES.match(data):
        header, *below = found[0].splitlines()
        # Each sample's name stands over its values, and nothing over its calls.
        return header.rstrip(b"\t") + b"\t\n" + b"\n" * len(below) + data[found.end() :]
    if found := _GCT.match(data):
        header, *below = data[found.end() :].split(b"\n", 1 + int(found[1]))
        return b"\n\n" + header + b"\n" * len(below) + b"".join(below[-1:])
    return data
