"""Chip layouts: which cells are the perfect-match probes of each probeset."""
