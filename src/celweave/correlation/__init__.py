"""The correlation of all pairs of genes, and the pairs on which estimators disagree."""
