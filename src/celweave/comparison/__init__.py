"""The comparison of normalizations by variance and bias (Bolstad et al. 2003)."""
