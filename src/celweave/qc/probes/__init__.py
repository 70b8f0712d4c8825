"""The part of quality control that needs probes, and so CEL files."""
