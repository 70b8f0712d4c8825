"""The grid on which a correlation matrix is computed and stored."""

TILE = 512

Tile = tuple[slice, slice]


def upper_tiles(genes: int, width: int = TILE) -> list[Tile]:
    """Rows and columns that cover the diagonal and all above it. `width` is in whole tiles."""
    return [
        (slice(top, min(top + TILE, genes)), slice(left, min(left + width, genes)))
        for top in range(0, genes, TILE)
        for left in range(top, genes, width)
    ]
