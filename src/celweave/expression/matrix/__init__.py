"""From a matrix as its author gave it to log2 values that samples can be compared by."""
