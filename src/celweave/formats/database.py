"""Opens the SQLite files of Bioconductor's packages."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from celweave.formats.cursor import Cursor
from celweave.formats.malformed import Malformed


@contextmanager
def open_database(path: Path) -> Iterator[sqlite3.Connection]:
    _check_whole(path)
    address = f"{path.resolve().as_uri()}?mode=ro&immutable=1"  # takes no lock, writes nothing
    try:
        with closing(sqlite3.connect(address, uri=True)) as connection:
            connection.text_factory = lambda text: text.decode(errors="replace")
            yield connection
    except (sqlite3.Error, UnicodeDecodeError) as error:
        raise Malformed(f"the database is damaged or cut short ({error})") from None


def real_tables(connection: sqlite3.Connection) -> set[str]:
    """Without views and virtual tables, which could be made to run without end."""
    listed = connection.execute("SELECT name, sql FROM sqlite_master WHERE type = 'table'")
    return {name for name, sql in listed if str(sql).upper().startswith("CREATE TABLE")}


def _check_whole(path: Path) -> None:
    """SQLite would read the missing end of a last page as zeros."""
    with path.open("rb") as stream:
        start = stream.read(100)
    if not start.startswith(b"SQLite"):
        raise Malformed("the database is compressed", "Unpack it, or give the whole package.")
    (page_size,) = Cursor(start, ">", 16).fields("H")
    if path.stat().st_size % (page_size if page_size > 1 else 65_536):
        raise Malformed("the database is damaged or cut short: its last page is incomplete")
