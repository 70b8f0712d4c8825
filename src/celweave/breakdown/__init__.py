"""How many outliers the biweight withstands, and at what cost (Owen 2010)."""
