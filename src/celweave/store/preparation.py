"""The record of what was done to a matrix's values."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Preparation:
    scale: str  # as given: log, linear, counts or tpm
    genes_read: int
    genes_kept: int
    least: float = 0  # a gene was kept if it had this many reads, or TPM,
    in_samples: int = 0  # in this many samples
    size_factors: str = ""  # the genes that they rest on: those without zeros, or all
    formula: str = ""  # what each x became
    background: float | None = None  # what noise alone reaches, if negative values showed it
    quantiles: bool = False
    disagreement: float = 0  # SD of the samples' medians in log2, if their distributions differed
