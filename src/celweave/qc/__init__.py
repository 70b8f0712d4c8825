"""Quality control: which arrays are sound."""
