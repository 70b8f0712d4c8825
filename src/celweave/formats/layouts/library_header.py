"""The #%key=value lines that open PGF, CLF and MPS files. Stdlib only."""

import re
from dataclasses import dataclass

from celweave.formats.malformed import Malformed

HEADER_BYTES = 65_536
_COMMENTS = re.compile(rb"(?:\xef\xbb\xbf)?(?:#[^\n]*\n|\r?\n)*")


@dataclass(frozen=True)
class LibraryHeader:
    values: dict[str, list[str]]  # keys may repeat
    end: int
    first_line: bytes  # after the comments

    def first(self, key: str) -> str:
        return self.values.get(key, [""])[0]

    def number(self, key: str) -> int | None:
        value = self.first(key).strip()
        return int(value) if re.fullmatch(r"[0-9]{1,15}", value) else None

    def column(self, key: str, label: str, required: bool = True) -> int:
        """The place of `label` among the columns that the line `key` names; -1 if absent."""
        labels = [text.strip() for text in self.first(key).split("\t")]
        if required and label not in labels:
            raise Malformed(f"its line #%{key} does not name the column {label}")
        return labels.index(label) if label in labels else -1

    @property
    def kind(self) -> str | None:
        if "pgf_format_version" in self.values or "header2" in self.values:
            return "pgf"
        if "clf_format_version" in self.values or "probe_id" in self.first("header0"):
            return "clf"
        return "mps" if b"probeset_list" in self.first_line.split() else None

    @property
    def chips(self) -> set[str]:
        names = self.values.get("chip_type", []) + self.values.get("lib_set_name", [])
        return {name.strip() for name in names}


def parse_library_header(data: bytes) -> LibraryHeader:
    start = bytes(data[:HEADER_BYTES])
    comments = _COMMENTS.match(start)
    end = comments.end() if comments else 0
    values: dict[str, list[str]] = {}
    for key, value in re.findall(r"#%(\w+)=([^\r\n]*)", start[:end].decode(errors="replace")):
        values.setdefault(key, []).append(value)
    return LibraryHeader(values, end, start[end:].partition(b"\n")[0])
