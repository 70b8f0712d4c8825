"""CEL files: one scanned array each."""
