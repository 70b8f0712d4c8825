"""Modules and submodules from a sparse graph of mutual neighbours, and the tests that they pass."""
