"""The network: its genes, edges and modules."""
