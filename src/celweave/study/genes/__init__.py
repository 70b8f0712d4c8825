"""Which gene each probeset measures, and which gene sets it is in."""
