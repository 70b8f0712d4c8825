"""The Python functions that span several stages."""
