"""The stage's jobs: each loads, computes and saves."""
