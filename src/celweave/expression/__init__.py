"""From CEL files to expression: background correction, normalization and median polish."""
