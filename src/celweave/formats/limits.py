"""Bounds on what input may claim, each above the largest real chip. docs/chips.md lists them."""

from celweave.formats.malformed import Malformed

MB = 2**20

# HTA 2.0 and Clariom D, the largest expression chips, have 2,572 x 2,680 = 6.9 million cells.
MAX_SIDE = 8_192
MAX_CELLS = 12_000_000
MAX_PROBES = 20_000_000  # a cell counts once for each probeset that it is in
MAX_PROBESETS = 4_000_000

MAX_HEADER_BYTES = 4 * MB
MAX_NESTING = 100  # of Command Console headers, and of R objects
MAX_BYTES_PER_CELL = 64  # a text CEL takes about 26, a binary one 10
MAX_CEL_BYTES = MAX_HEADER_BYTES + MAX_BYTES_PER_CELL * MAX_CELLS
MAX_LAYOUT_BYTES = 2_048 * MB
MAX_TABLE_BYTES = 2_048 * MB
MAX_DATABASE_BYTES = 8_192 * MB  # unpacked to disk, not to memory
MAX_ARCHIVE_MEMBERS = 200_000

MAX_EXPANSION = 200  # real files shrink 2 to 30 times
ALWAYS_EXPANDED = 16 * MB


def expansion_limit(packed_size: int) -> int:
    """The most that a compressed file of this size may hold without being taken for a bomb."""
    return max(ALWAYS_EXPANDED, MAX_EXPANSION * packed_size)


def check_grid_size(rows: int, cols: int) -> None:
    if not (0 < rows <= MAX_SIDE and 0 < cols <= MAX_SIDE and rows * cols <= MAX_CELLS):
        raise Malformed(
            f"its header claims {rows:,} rows and {cols:,} columns, and the limits are "
            f"1 to {MAX_SIDE:,} a side and {MAX_CELLS:,} cells"
        )


def check_count(count: int, limit: int, what: str) -> None:
    if not 0 <= count <= limit:
        raise Malformed(f"it claims {count:,} {what}, and the limit is {limit:,}")
