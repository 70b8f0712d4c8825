"""From a file to the UTF-8 text of its table: gzip, encodings, workbooks, GEO's markers."""

import io
import re
import zipfile
from pathlib import Path

from bs4.dammit import UnicodeDammit

from celweave.errors import InputError
from celweave.formats.compressed import read_bytes
from celweave.formats.limits import MAX_TABLE_BYTES, expansion_limit
from celweave.formats.malformed import naming, refuse_placeholder
from celweave.formats.workbook import is_workbook, workbook_text

_ENCODINGS = ["utf-8", "windows-1252", "latin-1"]  # in order, unless there is a byte order mark
_SAVE_AS = "Save the table as tab-separated text, CSV or .xlsx."
_BESIDE_TABLE = re.compile(r"readme|licen[cs]e|__MACOSX|\.DS_Store|/$", re.IGNORECASE)
_ACCENTED_WORD = re.compile(r"[A-Za-z]{0,20}[^\0-\x7f][^\s,;\"]{0,20}")
_BEGIN = re.compile(rb"\n!(\w{1,30})_table_begin[^\n]*\n")


def read_utf8(path: Path, notes: list[str] | None = None) -> bytes:
    """The file as UTF-8, with its line ends as they were. Doubts are added to `notes`."""
    return _read_text(path, notes).encode()


def _read_text(path: Path, notes: list[str] | None) -> str:
    data = bytes(read_bytes(path, MAX_TABLE_BYTES))
    data = _unzipped(path, data) or data
    return workbook_text(path, data) if is_workbook(data) else decode(path, data, notes)


def _unzipped(path: Path, data: bytes) -> bytes | None:
    """The table in a zip file that is not a workbook, as the vendor's annotation comes."""
    if not data.startswith(b"PK"):
        return None
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
        if any(name.endswith((".xml", ".rels")) for name in archive.namelist()):
            return None
        files = [file for file in archive.infolist() if not _BESIDE_TABLE.search(file.filename)]
        max_size = min(expansion_limit(len(data)), MAX_TABLE_BYTES)
        if len(files) == 1 and files[0].file_size <= max_size:
            return archive.read(files[0])
    except Exception as error:  # each compression method has an exception class of its own
        cause = f"The workbook or zip file is damaged, cut short or encrypted ({error})"
        raise InputError(path, cause, "Save or download it again, without a password.") from None
    raise InputError(path, "It is not a workbook, nor a zip file of one table", "Unpack it.")


def decode(path: Path, data: bytes, notes: list[str] | None = None) -> str:
    with naming(path):
        refuse_placeholder(data[:1024])
    if data.startswith(b"%%MatrixMarket"):
        cause = "It is a sparse Matrix Market file, as single cells come"
        raise InputError(path, cause, "celweave takes bulk gene expression, as a table.")
    decoded = UnicodeDammit(data, user_encodings=_ENCODINGS)
    text = decoded.unicode_markup or ""
    if text.count("\0", 0, 4096) > 2 + len(text[:4096]) // 50:
        raise InputError(path, "This is not a text file", _SAVE_AS)
    is_guess = decoded.original_encoding in _ENCODINGS[1:]
    if is_guess and notes is not None and (word := _ACCENTED_WORD.search(text)):
        notes.append(
            f"{path.name} is not in UTF-8, and was read as Windows writes text. If {word[0]!r} is "
            "misspelt, as in text from an older Mac, save the file as UTF-8."
        )
    return text.replace("\0", "")


def unix_lines(data: bytes) -> bytes:
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data


def marked_table(path: Path, data: bytes) -> tuple[int, int] | None:
    """Where the first table of a GEO file starts and stops; None in any other file."""
    begin = _BEGIN.search(data) if data[:100].lstrip().startswith((b"!", b"^")) else None
    if begin is None:
        return None
    end = data.find(b"\n!%b_table_end" % begin[1], begin.end() - 1)
    if end < 0:
        cause = f"The file is cut short: it has no line !{begin[1].decode()}_table_end"
        raise InputError(path, cause, "Download it again.")
    return begin.end(), end + 1
