"""WGCNA's modules: soft threshold, topological overlap, one tree over all genes, and its cut."""
