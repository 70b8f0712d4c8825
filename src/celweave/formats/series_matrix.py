"""What a GEO series matrix says about its samples. `Table` reads the values below that."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import unquote

from celweave.errors import InputError
from celweave.formats.cells import clean
from celweave.formats.compressed import open_decompressed, read_start
from celweave.formats.limits import MB, expansion_limit
from celweave.formats.sample_names import is_cel_name
from celweave.formats.table_text import decode, marked_table
from celweave.formats.tidy_sheet import SheetRow, add_trait, tidy

if TYPE_CHECKING:
    import pandas as pd

_AGAIN = "Download it again."
_MAX_METADATA_BYTES = 256 * MB
_NEEDED = ("title", "platform_id", "characteristics", "supplementary_file")
_NAMED = re.compile(r"([^:]+(?=:)|[^=]+)[:=]")
_NEXT_NAME = re.compile(r"[;,|] ?([A-Za-z][\w ()/.-]{1,40})[:=]")
_TRAITS = {"source_name_ch1": "source", "organism_ch1": "organism"}


@dataclass
class GeoSample:
    accession: str
    title: str = ""
    platform: str = ""
    cel_files: list[str] = field(default_factory=list)  # names, without GEO's folders
    traits: dict[str, str] = field(default_factory=dict)


def is_series_matrix(data: bytes) -> bool:
    return data[:100].lstrip().startswith(b"!Series_")


def has_samples(path: Path) -> bool:
    """Whether the file is a series matrix, which can serve as its own sample sheet."""
    return is_series_matrix(read_start(path, 100))


def read_samples(path: Path) -> list[GeoSample]:
    """Pass over the values without holding them: a large series has gigabytes."""
    head, tail, size = b"", b"", 0
    limit = expansion_limit(path.stat().st_size)
    with open_decompressed(path) as stream:
        while piece := stream.read(4 * MB):
            size += len(piece)
            if size > limit or len(head) > _MAX_METADATA_BYTES:
                raise InputError(path, "It expands past the limit for a series matrix", _AGAIN)
            if b"_table_begin" in head:
                tail = tail[-100:] + piece
            else:
                head += piece
    return parse_samples(path, decode(path, head + tail).encode())


def parse_samples(path: Path, data: bytes) -> list[GeoSample]:
    """Read the `!Sample_` lines by key. `data` is the whole file, so that a cut is noticed."""
    table = marked_table(path, data)
    if table is None:
        raise InputError(path, "The file is cut short: it has no table markers", _AGAIN)
    # Only a line end before the next key ends a line: stray ones occur inside fields.
    lines = [
        (key, values)
        for line in re.split(r"\n(?=!)", data[: table[0]].decode())
        if line.startswith("!Sample_")
        for key, *values in [line.removeprefix("!Sample_").rstrip("\r\n").split("\t")]
    ]
    accessions = [_field(text) for text in dict(lines).get("geo_accession", [])]
    if not accessions or not all(re.fullmatch(r"GSM[0-9]+", text) for text in accessions):
        raise InputError(path, "It has no valid line !Sample_geo_accession", _AGAIN)
    samples = [GeoSample(accession) for accession in accessions]
    spellings: dict[str, str] = {}
    for key, values in lines:
        if len(values) > len(samples):  # a quoted field may hold a tab
            values = re.split(r'(?<=")\t(?=")', "\t".join(values))
        values = [_field(text) for text in values]
        if key.startswith(_NEEDED) and len(values) != len(samples):
            cause = f"A line !Sample_{key} has {len(values)} values for {len(samples)} samples"
            raise InputError(path, cause, _AGAIN)
        for sample, value in zip(samples, values, strict=False):
            _record(sample, key, value, spellings)
    return samples


def tidy_sheet(samples: list[GeoSample]) -> pd.DataFrame:
    """An accession stands for the file or the matrix column whose name starts with it."""
    return tidy([SheetRow(s.accession, s.accession, s.title, s.traits) for s in samples])


def _field(text: str) -> str:
    return clean(" ".join(text.strip().removeprefix('"').removesuffix('"').split()))


def _record(sample: GeoSample, key: str, value: str, spellings: dict[str, str]) -> None:
    if key == "title":
        sample.title = value
    elif key == "platform_id":
        sample.platform = value
    elif key in _TRAITS:
        add_trait(sample.traits, _TRAITS[key], value)
    elif key.startswith("supplementary_file"):
        name = re.split(r"[/\\]", unquote(value))[-1]
        if is_cel_name(name) and name not in sample.cel_files:
            sample.cel_files.append(name)
    elif key.startswith("characteristics_ch"):
        channel = "" if key.endswith("ch1") else f" (channel {key[-1]})"
        for name, text in _characteristics(value):
            add_trait(sample.traits, spellings.setdefault(name.casefold(), name) + channel, text)


def _characteristics(text: str) -> list[tuple[str, str]]:
    """Usually one `name: value`. Older series pack several into a field, or name none."""
    if not (first := _NAMED.match(text)):
        return [("characteristics", text)]
    # Each later name must be plain words, so that `drug: A, 5: 1` stays whole.
    value, *others = _NEXT_NAME.split(text[first.end() :])
    pairs = [(first[1], value), *zip(others[::2], others[1::2], strict=True)]
    return [(name.strip(), value.strip(" ;,")) for name, value in pairs]
