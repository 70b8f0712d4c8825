"""The stage's section of the report, and its figures."""
