"""The jobs that belong to no stage."""
