"""Genes, modules and submodules against the traits of the sample sheet."""
