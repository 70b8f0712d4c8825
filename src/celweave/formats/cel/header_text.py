"""The key=value header of versions 3 and 4, and the scanner's DatHeader line in it."""

import re
from datetime import datetime
from functools import cache

_CHIP = re.compile(r"(?<![^\s\x14])([^\s\x14]{1,200})\.1sq", re.IGNORECASE)
# The year 2000 is written " 0" by some scanners.
_DATE = re.compile(r"(\d\d?)/([ \d]?\d)/(\d{4}|[ \d]?\d) {1,3}(\d\d?):(\d\d):(\d\d)")
_NUMBER = re.compile(r"-?[0-9]{1,18}")


@cache
def _line(key: str) -> re.Pattern[bytes]:
    """The key comes first, and the check that it starts a line after: that is the faster order."""
    return re.compile(rb"%s=(?<![^\n]%s=)([^\r\n]*)" % (key.encode(), key.encode()))


def header_value(text: bytes, key: str) -> str:
    found = _line(key).search(text)
    return found[1].decode("latin-1").strip() if found else ""


def header_number(text: bytes, key: str) -> int | None:
    value = header_value(text, key)
    return int(value) if _NUMBER.fullmatch(value) else None


def chip_name(dat_header: str) -> str | None:
    names = _CHIP.findall(dat_header)
    return names[-1] if names else None


def scan_date(dat_header: str) -> str | None:
    dates = _DATE.findall(dat_header)
    if not dates:
        return None
    month, day, year, hour, minute, second = map(int, dates[-1])
    if year < 100:
        year += 1900 if year >= 90 else 2000
    try:
        return datetime(year, month, day, hour, minute, second).isoformat()
    except ValueError:
        return None
